"""Steps of the client's wall clock."""

import pytest

from driver import Driver, Refused, eventually
from layouts import NARROW, TWITTER, now_ms
from scripted import Fleet

HOUR = 3_600_000


def test_a_small_step_back_is_ridden_out(client: Driver, fleet: Fleet, url: str) -> None:
    client.connect(url)
    client.next()
    client.shift_clock(-1500)
    client.next()
    client.batch(10_000)


def test_after_a_step_back_the_clock_can_catch_up(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.layout = NARROW
    client.connect(url, rollback_tolerance_ms=2 * HOUR)
    started = now_ms()
    first = client.next()
    client.shift_clock(-HOUR)
    last = client.batch(400)[-1]
    assert NARROW.time(last) - NARROW.time(first) <= now_ms() - started


def test_a_large_step_back_is_refused_until_it_is_undone(client: Driver, url: str) -> None:
    client.connect(url)
    client.next()
    client.shift_clock(-HOUR)
    assert client.refusal("next").code == "clock_moved_backwards"
    assert client.refusal("batch", 3).code == "clock_moved_backwards"
    assert not client.status().ready

    client.shift_clock(0)
    before = now_ms()
    assert before - 1 <= TWITTER.time(client.next()) <= now_ms()


def test_a_small_step_forward_is_taken(client: Driver, url: str) -> None:
    client.connect(url)
    client.next()
    client.shift_clock(8000)
    before = now_ms()
    assert TWITTER.time(client.next()) >= before + 8000 - 1


def test_a_jump_reaches_no_id(client: Driver, fleet: Fleet, url: str) -> None:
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


def test_a_jump_is_taken_once_a_server_agrees(client: Driver, fleet: Fleet, url: str) -> None:
    """As after a suspend. No renewal is due, so the client must ask."""
    client.connect(url)
    client.next()
    fleet.clock_ms = HOUR
    client.shift_clock(HOUR)
    eventually(lambda: TWITTER.time(client.next()) > now_ms() + HOUR / 2)


@pytest.mark.parametrize("skew", [-HOUR, HOUR])
def test_a_skewed_client_does_not_open(client: Driver, url: str, skew: int) -> None:
    client.shift_clock(skew)
    with pytest.raises(Refused, match="^clock_skewed"):
        client.connect(url, open_timeout_ms=600_000)
