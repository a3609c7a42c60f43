"""Lambda's SnapStart, by the real hooks' library. The test calls them as that runtime does."""

from outside import BUILD, ROOT, run

PROGRAM = """
import sys
import firn
from snapshot_restore_py import get_after_restore, register_after_restore

store, server = sys.argv[1:]
firn.create_sequence("orders", store=store)
orders = firn.Sequence("orders", store=store)
sources = [firn.Generator(store=store), firn.connect(server)]
never_opened = firn.Generator(store=store, lazy=True)
closed = firn.Generator(store=store)
closed.close()


@register_after_restore
def show():
    print(orders.next(), *(source.decode(source.next()).worker for source in sources))


show()
for hook, arguments, keywords in get_after_restore():
    hook(*arguments, **keywords)
assert not never_opened._is_open()
"""


def test_the_programs_own_hook_gets_nothing_from_before_the_snapshot(server, tmp_path):
    output = run(ROOT / "build/venv/bin/python", "-c", PROGRAM, f"sqlite:{tmp_path}/ids.db", server,
                 PYTHONPATH=BUILD / "python")
    before, after = ([int(word) for word in line.split()] for line in output.splitlines())
    assert before[0] == 1 and after[0] > 100
    assert before[1] != after[1] and before[2] != after[2]
