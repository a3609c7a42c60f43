"""Runs each page's `firn` and `curl` lines, and those that make their input, in order.

A line is only checked for known commands and flags if it would reach outside that directory: if it
names a network store, another host, an absolute path or a program that is not a plain filter.
"""

import contextlib
import functools
import os
import re

import pytest

from manual import PAGES, commands_in, page_name, shell_lines
from outside import FIRN, run, serving, setting_names

SERVER = "127.0.0.1:8080"
HARMLESS = {"firn", "curl", "cat", "cp", "cut", "echo", "grep", "head", "paste", "printf", "seq",
            "sort", "tail", "tee", "uniq", "wc"}


@functools.cache
def help_of(*path):
    text = run(FIRN, *path, "--help")
    commands = re.search(r"^Commands:\n(.*?)(\n\n|\Z)", text, re.M | re.S)
    return (re.findall(r"^  (\w+)", commands[1], re.M) if commands else [],
            set(re.findall(r"(?:^  |,)(--?[a-z][a-z-]*)", text, re.M)))


def check_usage(words):
    path = []
    for word in words[1:]:
        commands = help_of(*path)[0]
        if not commands or not word[:1].isalpha():
            break
        assert word in commands, f"no command {word}: {words}"
        path.append(word)
    known = help_of(*path)[1] | {"--" + name.replace("_", "-") for name in setting_names()}
    flags = {word.split("=")[0] for word in words if re.match(r"--?[a-z]", word)}
    assert flags <= known, words


def stays_here(line):
    commands = commands_in(line)
    rest = re.sub(rf"http://{SERVER}(?=[/ '\"]|$)", "SERVER", line.split(" #")[0])
    return (all(words[0] in HARMLESS for words in commands)
            and not re.search(r"://|(^|[ '\"=:<>])/\w|\.\./|[$`]", rest)
            and ("SERVER" in rest or not re.search(r"\bcurl\b|--url", rest)))


def run_page(lines, directory):
    environment = {"cwd": directory, "HOME": directory, "XDG_STATE_HOME": directory / "state",
                   "PATH": f"{FIRN.parent}:{os.environ['PATH']}"}
    with contextlib.ExitStack() as servers:
        address = None
        for line in lines:
            if not re.search(r"\b(firn|curl) |^cp |^(printf|tail) .* > \w", line):
                continue
            commands = commands_in(line)
            own = [words for words in commands if words[0] == "firn"]
            for words in own:
                check_usage(words)
            if not stays_here(line):
                continue
            if own and own[0][1:2] == ["serve"]:
                servers.close()
                address = servers.enter_context(serving(*own[0], **environment))
                continue
            if SERVER in line:
                address = address or servers.enter_context(serving(FIRN, "serve", **environment))
                line = re.sub(r"\bcurl ", "curl --fail ", line.replace(SERVER, address))
            run("bash", "-o", "pipefail", "-c", line, **environment)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_the_commands_work(page, tmp_path):
    run_page(shell_lines(page), tmp_path)


def test_lines_are_really_run(tmp_path):
    run_page(["firn next -n 3 | sort > ids", f"curl -o reply http://{SERVER}/v1/ids"], tmp_path)
    assert len((tmp_path / "ids").read_text().split()) == 3
    assert "idNumeric" in (tmp_path / "reply").read_text()


@pytest.mark.parametrize("line", [
    "firn decode nonsense | cat",
    "firn sequence craete a | unknown-filter",
    "firn next --cuont 3 | unknown-filter",
    f"curl http://{SERVER}/v1/nothing",
])
def test_a_wrong_line_is_caught(line, tmp_path):
    with pytest.raises(AssertionError):
        run_page([line], tmp_path)


@pytest.mark.parametrize("line", [
    "firn next --store etcd://127.0.0.1:2379",
    "FIRN_STORE=mysql://app@db/shop firn next",
    "firn next --store sqlite:/var/lib/firn/firn.db",
    "firn doctor --url ids.example:8080",
    "firn init --print-sql | psql",
    "curl ids.example/v1/ids",
])
def test_a_line_that_reaches_outside_is_not_run(line):
    assert not stays_here(line)
