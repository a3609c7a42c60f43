import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import firn

CHILDREN = 4
EACH = 5000


def test_forked_children_share_nothing_with_their_parent(store):
    firn.create_sequence("orders", store=store)
    generator = firn.Generator(store=store)
    orders = firn.Sequence("orders", store=store)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    together = context.Barrier(CHILDREN + 1)

    def draw():
        return [generator.next() for _ in range(EACH)], orders.batch(EACH), firn.uuids(EACH, 4)

    def child():
        drawn = draw()
        together.wait(60)
        generator.close()
        orders.close()
        results.put(drawn)

    drawn = [draw()]
    children = [context.Process(target=child) for _ in range(CHILDREN)]
    for process in children:
        process.start()
    together.wait(60)
    drawn += [results.get(timeout=60) for _ in children]
    for process in children:
        process.join(60)
        assert process.exitcode == 0
    drawn.append(draw())

    for kind in zip(*drawn):
        assert len(set().union(*kind)) == (CHILDREN + 2) * EACH
    workers = [generator.decode(ids[0]).worker for ids, _, _ in drawn]
    assert len(set(workers)) == CHILDREN + 1
    assert workers[0] == workers[-1]


def test_an_error_crosses_a_pool():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        with pytest.raises(firn.Error) as caught:
            pool.apply_async(firn.decode, (1, "twiter")).get(60)
    assert caught.value.code == "invalid_argument"


def test_close_may_race_with_next(store):
    def draw_until_closed(generator, started):
        ids = [generator.next()]
        started.wait(60)
        with pytest.raises(firn.Error, match="^closed"):
            while True:
                ids.append(generator.next())
        return ids

    ids = []
    with ThreadPoolExecutor(3) as pool:
        for _ in range(10):
            generator = firn.Generator(store=store)
            started = threading.Barrier(4)
            draws = [pool.submit(draw_until_closed, generator, started) for _ in range(3)]
            started.wait(60)
            generator.close()
            for draw in draws:
                ids += draw.result(60)
    assert len(ids) == len(set(ids))


def test_the_interpreter_may_exit_under_a_daemon_thread(store):
    program = f"""
import contextlib, threading, firn
generator = firn.Generator(store={store!r})
running = threading.Event()
def draw():
    while True:
        with contextlib.suppress(firn.Error):
            generator.batch(10000)
        running.set()
threading.Thread(target=draw, daemon=True).start()
running.wait()
"""
    firn.Generator(store=store).close()  # Making a store is announced.
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (ran.returncode, ran.stderr) == (0, b"")
