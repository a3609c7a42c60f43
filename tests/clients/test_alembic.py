"""Alembic drops the tables that its models do not name, so firn's must be out of its sight."""

import pytest

from outside import FIRN, ROOT, run

PYTHON = ROOT / "build/venv/bin/python"


@pytest.mark.parametrize("database, query", [("alembic", ""), ("prisma", "&schema=public")])
def test_autogenerate_leaves_the_store_alone(postgres, tmp_path, database, query):
    url = postgres.create(database)
    run(FIRN, "sequence", "create", "orders", "--store", url + query)
    assert run(FIRN, "sequence", "next", "orders", "--store", url + query).split() == ["1"]
    postgres.query(database, "CREATE TABLE stranger (id int)")

    run(PYTHON, "-m", "alembic", "init", "revisions", cwd=tmp_path)
    script = tmp_path / "revisions/env.py"
    script.write_text(script.read_text().replace("target_metadata = None", f"""
from sqlalchemy import MetaData
target_metadata = MetaData()
config.set_main_option("sqlalchemy.url", {url.replace("postgresql:", "postgresql+psycopg:")!r})
"""))
    for command in ["revision", "--autogenerate"], ["upgrade", "head"]:
        run(PYTHON, "-m", "alembic", *command, cwd=tmp_path)

    assert postgres.query(database, "SELECT to_regclass('stranger') IS NULL") == ["t"]
    assert run(FIRN, "sequence", "next", "orders", "--store", url + query).split() == ["2"]
