"""The clock rules: the shared vectors, and what needs a clock that runs."""

import time
from pathlib import Path

import pytest

from driver import Driver, Refused, eventually
from layouts import NARROW, TWITTER, Layout, now_ms
from scripted import Fleet

HOUR = 3_600_000
VECTORS = Path(__file__).parents[2] / "tests/vectors/clocks.txt"
CASES = VECTORS.read_text().strip().split("\n\n")[1:]


@pytest.mark.parametrize("case", CASES, ids=[case.split("\n")[0].split(":")[0] for case in CASES])
def test_the_vectors(client: Driver, fleet: Fleet, url: str, case: str) -> None:
    heading, *lines = case.split("\n")
    pairs = (word.split("=") for word in heading.partition(":")[2].split())
    settings = {name: int(value) for name, value in pairs}
    zero, began = now_ms(), time.monotonic()
    fleet.layout = layout = Layout(zero + settings.pop("epoch", -24 * HOUR), 1, {
        "time": settings.pop("time_bits", 41), "worker": 10,
        "sequence": settings.pop("sequence_bits", 12)})
    client.ask("clock", zero, 0, 0, 0)
    client.connect(url, **settings)
    worker = client.status().worker

    for line in lines:
        wall, steady, server, call, gives, claim = line.split()
        name, _, number = call.partition("=")
        fleet.clock_ms = int(server)
        client.ask("clock", zero + int(wall), steady, 0, number if name == "stalled" else 0)
        try:
            id = client.batch(int(number))[-1] if name == "batch" else client.next()
        except Refused as refused:
            assert refused.code == gives, line
            continue
        if gives != "-":
            leeway = (time.monotonic() - began) * 1000 + 2 if gives.endswith("~") else 0
            assert abs(layout.time(id) - zero - int(gives.rstrip("~"))) <= leeway, line
        assert claim in ("-", "same" if layout.worker(id) == worker else "new"), line
        worker = layout.worker(id)


def test_after_a_step_back_the_clock_can_catch_up(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.layout = NARROW
    client.connect(url, rollback_tolerance_ms=2 * HOUR)
    started = now_ms()
    first = client.next()
    client.shift_clock(-HOUR)
    last = client.batch(400)[-1]
    assert NARROW.time(last) - NARROW.time(first) <= now_ms() - started


def test_a_client_whose_clock_is_far_back_is_not_ready(client: Driver, url: str) -> None:
    client.connect(url)
    client.next()
    client.shift_clock(-HOUR)
    assert not client.status().ready


def test_renewals_carry_a_suspect_time(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.renew_after_ms = 50
    client.connect(url)
    client.next()
    client.shift_clock(HOUR)
    client.next()
    fleet.await_more("renew", 3)
    assert abs(TWITTER.time(client.next()) - now_ms()) < HOUR / 10
    assert fleet.seen("renew")[-1].body["time_ms"] > now_ms() + HOUR / 2

    client.shift_clock(0)
    assert abs(TWITTER.time(eventually(client.try_next)) - now_ms()) < HOUR / 10


def test_a_server_is_asked_about_a_jump(client: Driver, fleet: Fleet, url: str) -> None:
    """No renewal is due, and the jump is too short to end the claim."""
    client.connect(url, forward_tolerance_ms=100)
    client.next()
    fleet.clock_ms = 3000
    client.shift_clock(3000)
    eventually(lambda: TWITTER.time(client.next()) > now_ms() + 2000)


@pytest.mark.parametrize("skew", [-HOUR, HOUR])
def test_a_skewed_client_does_not_open(client: Driver, url: str, skew: int) -> None:
    client.shift_clock(skew)
    with pytest.raises(Refused, match="^clock_skewed"):
        client.connect(url, open_timeout_ms=600_000)
