import re

from conftest import conforms, snippets, with_tools
from outside import ROOT, run


def test_its_own_tests_pass_under_the_race_detector():
    assert "ok" in with_tools("debian_go go test -race .", cwd=ROOT / "clients/go")


def test_it_conforms(go_driver):
    conforms(go_driver)


def test_gorm(server, postgres):
    assert "ok" in with_tools("debian_go go test -count=1 .", cwd=ROOT / "tests/clients/gorm",
                              SERVER=server, DATABASE_URL=postgres.create("gorm"))
    tested = (ROOT / "tests/clients/gorm/gorm_test.go").read_text()
    assert snippets("go.md", "go")[1].strip() in tested


def test_the_guide_works_from_the_package(server, tmp_path):
    run(ROOT / "scripts/package", "--output", tmp_path, "go")
    (tmp_path / "main.go").write_text(
        snippets("go.md", "go")[0].replace("http://127.0.0.1:8080", server))
    install = snippets("go.md", "sh")[0].split("\n", 1)[1].replace("build/", "./")
    output = with_tools(f"debian_go bash -ec 'go mod init shop\n{install}CGO_ENABLED=0 go run .'",
                        cwd=tmp_path, GOPROXY="off")
    assert re.fullmatch(r"\d{19} 20\d\d-.* UTC\n\[\d+\]\n", output), output

    (tmp_path / "plugin.go").write_text('package main\nimport _ "firn.internal/firn/firngorm"\n')
    with_tools(f"debian_go bash -ec '{snippets('go.md', 'sh')[1]}go vet .'", cwd=tmp_path)
