import json
import re
import select
import shutil
import socket

import pytest

from conftest import conforms, snippets
from outside import FIRN, ROOT, assert_ids, run, serving

TOOLS = ROOT / "clients/node/node_modules"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project outside the checkout that has installed the package."""
    directory = tmp_path_factory.mktemp("shop")
    package = run(ROOT / "scripts/package", "--output", directory, "node").strip()
    (directory / "package.json").write_text("{}")
    run("npm", "install", "--offline", package, cwd=directory)
    assert [path.name for path in directory.glob("node_modules/[!.]*")] == ["firn"]
    for name in "drizzle-orm", "drizzle-kit", "pg", "@sinonjs":
        (directory / "node_modules" / name).symlink_to(TOOLS / name)
    return directory


def node(project, program, url, name="program.mjs", **environment):
    (project / name).write_text(program.replace("http://127.0.0.1:8080", url))
    return run("node", name, url, cwd=project, **environment)


def test_it_conforms(node_driver):
    conforms(node_driver)


def test_the_guide_works_and_the_process_ends_by_itself(project, server):
    output = node(project, snippets("node.md", "js")[0], server)
    assert re.fullmatch(r"\d{19}n\n\d{19}\n20\d\d-.*Z\n\[ '\d+' \]\n", output), output


def test_require_and_import_share_one_copy_and_have_types(project, server):
    assert node(project, """
        const { FirnError } = require('firn');
        import('firn').then((firn) => firn.connect('ids:8080'))
          .catch((error) => console.log(error instanceof FirnError, error.code));
        """, server, "program.cjs") == "true invalid_argument\n"
    for name in "typed.mts", "typed.cts":
        (project / name).write_text("""
            import { connect } from 'firn';
            export const id: Promise<bigint> = connect('').then((ids) => ids.next());
            // @ts-expect-error
            connect('').then((ids) => ids.decode(1));""")
    run(TOOLS / ".bin/tsc", "--noEmit", "--strict", "--module", "node16", "--target", "es2022",
        "--skipLibCheck", "typed.mts", "typed.cts", cwd=project)


def test_a_blocked_event_loop_outlasts_its_reserve_and_frees_its_number_at_exit(project, tmp_path):
    with serving(FIRN, "serve", "--state-dir", tmp_path) as address:
        first, last, worker = node(project, """
            import { connect } from 'firn';
            const ids = await connect(process.argv[2], { reserveMs: 1000, timeoutMs: 60_000 });
            const first = ids.decode(ids.next());
            let last = ids.next();
            while (ids.decode(last).time - first.time < 2500) last = ids.take(100).at(-1);
            console.log(first.time.getTime(), ids.decode(last).time.getTime(), `${first.worker}`);
            """, f"http://{address}").split()
        listed = run(FIRN, "workers", "list", "--json", "--state-dir", tmp_path)
        rows = map(json.loads, listed.splitlines())
        assert [row["state"] for row in rows if str(row["worker"]) == worker] == ["free"]
    assert int(last) - int(first) >= 2500


def test_each_worker_thread_issues_its_own_ids(project, server):
    ids = node(project, """
        import { once } from 'node:events';
        import { isMainThread, parentPort, Worker } from 'node:worker_threads';
        import { connect } from 'firn';
        const ids = await connect('http://127.0.0.1:8080');
        const start = () => once(new Worker(new URL(import.meta.url)), 'message');
        const others = isMainThread ? [start(), start()] : [];
        const taken = [ids.take(20_000), await Promise.all(others)].flat(3);
        if (isMainThread) console.log(taken.join('\\n'));
        else parentPort.postMessage(taken);
        """, server).split()
    assert len(set(ids)) == 60_000


def test_drizzle_kit_opens_nothing_and_rows_go_into_json_whole(project, server, postgres):
    url, schema = postgres.create("drizzle"), snippets("node.md", "js")[1]
    with socket.create_server(("127.0.0.1", 0)) as unused:
        (project / "schema.ts").write_text(schema.replace("8080", str(unused.getsockname()[1])))
        run(TOOLS / ".bin/drizzle-kit", "generate", "--dialect=postgresql", "--schema=schema.ts",
            cwd=project)
        assert select.select([unused], [], [], 0)[0] == []
    (migration,) = project.glob("drizzle/*.sql")
    postgres.query("drizzle", migration.read_text())

    output = node(project, schema + """
        import { relations } from 'drizzle-orm';
        import { drizzle } from 'drizzle-orm/node-postgres';
        const links = relations(orders, ({ one }) => ({
          same: one(orders, { fields: [orders.id], references: [orders.id] }) }));
        const database = drizzle(process.env.DATABASE_URL, { schema: { orders, links } });
        const items = [{ item: 'skis' }, { item: 'poles' }];
        console.log(JSON.stringify(await database.insert(orders).values(items).returning()));
        await database.query.orders.findMany({ with: { same: true } })
          .catch((error) => console.log(error.message));
        await database.$client.end();""", server, DATABASE_URL=url).splitlines()
    ids = [row["id"] for row in json.loads(output[0])]
    assert_ids("\n".join(ids), 2)
    assert ids == postgres.query("drizzle", "SELECT id FROM orders ORDER BY id")
    assert "use a join" in output[1]


def test_a_bundle_needs_no_other_file(project, server, tmp_path):
    (project / "bundled.js").write_text("""
        import { lazy } from 'firn';
        const [never, ids] = [lazy(process.argv[2]), lazy(process.argv[2])];
        never.close().then(() => console.log(ids.decode(1n).sequence, never.status().problem.code));
        """)
    run(TOOLS / ".bin/esbuild", "bundled.js", "--bundle", "--minify", "--platform=node",
        f"--outfile={tmp_path}/bundle.js", cwd=project)
    assert run("node", "bundle.js", server, cwd=tmp_path) == "1n closed\n"


def test_in_memory_ids_rise_under_fake_timers(project, server):
    assert node(project, """
        import FakeTimers from '@sinonjs/fake-timers';
        import { inMemory } from 'firn';
        const clock = FakeTimers.install({ now: new Date('2020-01-01') });
        const ids = inMemory();
        const taken = ids.take(10_000);
        clock.setSystemTime(0);
        taken.push(await ids.nextAsync());
        const numbers = [await ids.sequence('orders', 2), await ids.sequence('orders')];
        clock.uninstall();
        console.log(taken.every((id, i) => i === 0 || id > taken[i - 1]),
          ids.decode(taken[0]).time.toISOString(), `${numbers}`);
        """, server) == "true 2020-01-01T00:00:00.000Z 1,2,3\n"


def test_the_example(project, server):
    shutil.copy(ROOT / "examples/node/ids.mjs", project)
    assert_ids(run("node", "ids.mjs", server, 2500, cwd=project), 2500)
