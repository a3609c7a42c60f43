"""The guide's Django model and SQLAlchemy table, on PostgreSQL, which is the store too."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from conftest import snippets
from outside import BUILD, FIRN, ROOT, clean_environment, eventually, run

PYTHON = ROOT / "build/venv/bin/python"


@pytest.fixture(scope="module")
def shop(postgres, tmp_path_factory):
    """The keywords for a command in a project that has been migrated."""
    directory = tmp_path_factory.mktemp("project")
    shutil.copytree(Path(__file__).parent / "shop", directory / "shop")
    (directory / "shop/__init__.py").touch()
    for name, word in ("models.py", "FirnField"), ("tables.py", "id_column"):
        (code,) = [code for code in snippets("python.md", "python") if word in code]
        (directory / "shop" / name).write_text(code)
    url = postgres.create("django")
    shop = {"cwd": directory, "DJANGO_SETTINGS_MODULE": "shop.settings", "SHOP_STORE": url,
            "SHOP_DATABASE_HOST": postgres.host,
            "SHOP_SQLALCHEMY_URL": url.replace("postgresql:", "postgresql+psycopg:"),
            "PYTHONPATH": f"{directory}:{BUILD}/python"}

    for command in ["makemigrations", "shop"], ["migrate"], ["makemigrations", "--check"]:
        run(PYTHON, "-m", "django", *command, **shop)
    run(PYTHON, "-m", "alembic", "init", "revisions", **shop)
    script = directory / "revisions/env.py"
    script.write_text(script.read_text().replace("target_metadata = None", f"""
from shop.tables import Base
target_metadata = Base.metadata
config.set_main_option("sqlalchemy.url", {shop["SHOP_SQLALCHEMY_URL"]!r})
""").replace("connection=connection,", "connection=connection, include_name=lambda name, *_: "
                                       "name in (None, 'parcels', 'id', 'item'),"))
    for command in ["revision", "--autogenerate"], ["upgrade", "head"], ["check"]:
        run(PYTHON, "-m", "alembic", *command, **shop)
    return shop


def test_migrations_make_plain_bigint_keys_and_take_no_worker_number(shop, postgres):
    migration = (shop["cwd"] / "shop/migrations/0001_initial.py").read_text()
    assert "firn.django.FirnField(default=firn.django.next_id" in migration
    assert postgres.query("django", """
        SELECT concat_ws(',', data_type, column_default, is_identity)
        FROM information_schema.columns
        WHERE table_name IN ('shop_order', 'parcels') AND column_name = 'id'
        """) == ["bigint,NO"] * 2
    assert run(FIRN, "workers", "list", "--json", "--store", shop["SHOP_STORE"]) == ""


@contextlib.contextmanager
def gunicorn(shop, *flags, **environment):
    """Gives the master, and a function that makes one request."""
    log = shop["cwd"] / "gunicorn.log"
    log.write_text("")
    variables = {name: value for name, value in shop.items() if name != "cwd"}
    with subprocess.Popen([PYTHON, "-m", "gunicorn", "shop.wsgi", "--workers=2", "--log-file", log,
                           "--bind=127.0.0.1:0", *flags], cwd=shop["cwd"], stderr=sys.stderr,
                          env=clean_environment(HOME=shop["cwd"], **variables, **environment)
                          ) as master:
        try:
            url = eventually(lambda: re.search(r"Listening at: (\S+)", log.read_text()))[1]

            def buy():
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                try:
                    with opener.open(f"{url}/buy", timeout=60) as reply:
                        return json.load(reply)
                except urllib.error.HTTPError as refusal:
                    assert refusal.code == 503, "a duplicate key gives 500"
                    return json.load(refusal)
                except OSError:  # Its worker was killed.
                    return {}

            yield master, buy
        finally:
            master.terminate()


@pytest.mark.parametrize("flags, at_import",
                         [((), ""), (("--preload",), ""), (("--preload",), "1")])
def test_gunicorn_through_reloads_and_kills(shop, postgres, flags, at_import):
    replies = []

    def ids_from_a_new_worker():
        known = {reply["pid"] for reply in replies}

        def attempt():
            if "ids" in (reply := buy()):
                replies.append(reply)
                return reply["pid"] not in known and reply["pid"]
        return eventually(attempt)

    postgres.query("django", "TRUNCATE shop_order, parcels")
    with gunicorn(shop, *flags, SHOP_ID_AT_IMPORT=at_import) as (master, buy):
        os.kill(ids_from_a_new_worker(), signal.SIGKILL)
        ids_from_a_new_worker()
        master.send_signal(signal.SIGHUP)
        ids_from_a_new_worker()
        ids_from_a_new_worker()
    ids = [str(id) for reply in replies for id in reply["ids"]]
    stored = postgres.query("django", "SELECT id FROM shop_order UNION ALL SELECT id FROM parcels")
    assert len(stored) == len(set(stored)) and len(ids) == len(set(ids))
    assert set(ids) <= set(stored)


@pytest.mark.parametrize("flags", [(), ("--preload",)])
def test_gunicorn_starts_behind_a_fence_and_serves_after_it(shop, flags):
    store = ["--store", shop["SHOP_STORE"]]
    run(FIRN, "init", *store)
    fence = int(time.time() * 1000) + 6000 - 1288834974657 << 22
    run(FIRN, "workers", "fence", *store, "--above", fence)
    with gunicorn(shop, *flags) as (master, buy):
        ids = eventually(lambda: buy().get("ids"))
        assert master.poll() is None
    assert min(ids) > fence
