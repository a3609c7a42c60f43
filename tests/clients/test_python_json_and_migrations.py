"""Django with its REST framework, and FastAPI: JSON, migrations, system checks and tests."""

import json
import shutil
from pathlib import Path

import pytest

from conftest import snippets
from outside import BUILD, ROOT, run

PYTHON = ROOT / "build/venv/bin/python"


@pytest.fixture
def ledger(tmp_path):
    """Runs a command of Django's in a project whose store is a file that is not there yet."""
    shutil.copytree(Path(__file__).parent / "ledger", tmp_path / "ledger")

    def django(*command, database=None):
        database = database or {"ENGINE": "django.db.backends.sqlite3", "NAME": "ledger.db"}
        return run(PYTHON, "-m", "django", *command, cwd=tmp_path, PYTHONPATH=BUILD / "python",
                   DJANGO_SETTINGS_MODULE="ledger.settings", LEDGER_DATABASE=json.dumps(database),
                   LEDGER_STORE=f"sqlite:{tmp_path}/store.db")

    django("makemigrations", "ledger")
    return django


def test_checks_migrations_and_the_projects_tests_leave_the_store_alone(ledger, tmp_path):
    ledger("check")
    ledger("migrate")
    assert "Found 3 test(s)" in ledger("test")
    assert not (tmp_path / "store.db").exists()
    ledger("shell", "-c", "from django.test.utils import setup_test_environment as up; up()\n"
                          "from ledger.models import Order; Order.objects.create()")
    assert (tmp_path / "store.db").exists(), "a shell writes to the real database"


@pytest.mark.parametrize("engine", ["sqlite3", "postgresql"])
def test_a_migration_gives_each_row_its_own_id(ledger, postgres, tmp_path, engine):
    database = None
    if engine == "postgresql":
        postgres.create("ledger")
        database = {"ENGINE": "django.db.backends.postgresql", "NAME": "ledger", "USER": "postgres",
                    "HOST": postgres.host}
    models = tmp_path / "ledger/models.py"
    original = models.read_text()

    def migrate(*fields):
        models.write_text(original.replace("    pass", "\n".join(f"    {each}" for each in fields)))
        ledger("makemigrations", "--no-input", database=database)
        ledger("migrate", database=database)

    def shell(code):
        return ledger("shell", "--verbosity=0", "-c", f"from ledger.models import *\n{code}",
                      database=database)

    parent = "parent = models.ForeignKey('self', models.CASCADE, null=True)"
    migrate(parent, "late = FirnField(null=True)")
    shell("Shelf.objects.bulk_create(Shelf(late=None if i else 7, parent_id=1)"
          " for i in range(2500))")
    migrate(parent, "late = FirnField()", "plain = FirnField()", "optional = FirnField(null=True)",
            "single = FirnField(unique=True, db_column='other')")
    ids = json.loads(shell("print([id for row in Shelf.objects.order_by('id').values_list("
                           "'late', 'plain', 'optional', 'single') for id in row])"))
    assert ids[0] == 7 and len(set(ids)) == 10_000 and min(ids[1:]) > 2**53


def test_fastapi_writes_strings_and_reads_either_form():
    (guide,) = [code for code in snippets("python.md", "python") if "pydantic" in code]
    run(PYTHON, "-c", guide + """
from fastapi import FastAPI
from fastapi.testclient import TestClient

app = FastAPI()


@app.put("/baskets/{id}")
def echo(id: Id, basket: Basket) -> Basket:
    assert id == basket.id == basket.model_dump()["id"] == 2**63 - 1
    return basket


client, top = TestClient(app), 2**63 - 1
for form in str, int:
    reply = client.put(f"/baskets/{top}", json={"id": form(top), "products": [form(top)]})
    assert reply.json() == {"id": str(top), "products": [str(top)]}, reply.text
for bad in 1.05e18, "1e18", True, top + 1, -1:
    assert client.put(f"/baskets/{top}", json={"id": bad, "products": []}).status_code == 422
described = app.openapi()
fields = described["components"]["schemas"]["Basket"]["properties"]
(parameter,) = described["paths"]["/baskets/{id}"]["put"]["parameters"]
for schema in fields["id"], fields["products"]["items"], parameter["schema"]:
    assert schema["type"] == "string"
""", PYTHONPATH=BUILD / "python")
