"""A process that may have been copied: pauses, reopening, and the receipts that show a twin."""

import time
from collections.abc import Callable

import pytest

from driver import Driver, eventually
from layouts import NARROW, TWITTER
from scripted import LOST, UNAVAILABLE, Fleet, Reply, Request

#: A little more than a client takes in stride, in seconds.
PAUSE = 5.3

SIGNS: dict[str, Callable[[Driver], object]] = {
    "a pause": lambda client: client.shift_clock(6000, 6000),
    "reopen": lambda client: client.ask("reopen"),
}
each_sign = pytest.mark.parametrize("sign", SIGNS.values(), ids=SIGNS)


@each_sign
def test_no_id_comes_from_the_old_window(client: Driver, fleet: Fleet, url: str,
                                         sign: Callable[[Driver], object]) -> None:
    client.connect(url, timeout_ms=100)
    client.next()
    fleet.on("claim", UNAVAILABLE)
    sign(client)
    assert client.refusal("next").code == "store_unavailable"
    assert not client.status().ready

    fleet.behave()
    assert TWITTER.worker(eventually(client.try_next)) != fleet.claims[0].worker
    client.close()
    assert [each.body["token"] for each in fleet.seen("release")] == [fleet.claims[-1].token]


@each_sign
def test_closing_does_not_release_the_old_window(client: Driver, fleet: Fleet, url: str,
                                                 sign: Callable[[Driver], object]) -> None:
    client.connect(url)
    client.next()
    sign(client)
    client.close()
    assert fleet.claims[0].token not in [each.body["token"] for each in fleet.seen("release")]


@each_sign
def test_a_grant_that_was_on_its_way_is_dropped(client: Driver, fleet: Fleet, url: str,
                                                sign: Callable[[Driver], object]) -> None:
    """Every copy may get that reply."""
    def hold_the_second(request: Request) -> Reply:
        reply = fleet.answer(request)
        eventually(lambda: len(fleet.claims) != 2 or bool(signed))
        return reply

    signed: list[object] = []
    client.connect(url)
    fleet.on("claim", hold_the_second)
    client.ask("reopen")
    eventually(lambda: len(fleet.claims) == 2)
    signed.append(sign(client))
    assert TWITTER.worker(client.next()) not in fleet.workers[:2]
    assert fleet.seen("release") == []


def test_the_reserve_starts_small_again(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.renew_after_ms = 50
    client.connect(url)
    client.pass_time(80_000)
    fleet.await_more("renew", 2)
    assert fleet.seen("renew")[-1].body["reserve_ms"] == 300_000
    fleet.clock_ms = 90_000
    client.shift_clock(90_000, 90_000)
    client.next()
    assert 10_000 <= fleet.seen("claim")[-1].body["reserve_ms"] < 60_000


def test_only_a_process_that_stands_still_is_paused(client: Driver, fleet: Fleet, url: str,
                                                    driver_command: str) -> None:
    """While one is stopped in mid-call, another idles and its only request hangs."""
    fleet.renew_after_ms = 50
    fleet.on("renew", fleet.hang)
    client.connect(url, request_timeout_ms=600_000)
    first = client.next()

    elsewhere, stopped = Fleet(), Driver(driver_command)
    try:
        elsewhere.layout = NARROW
        stopped.connect(elsewhere.start_server(), timeout_ms=4000)
        before = stopped.next()
        stopped.send("batch", 4000)  # A second's worth.
        time.sleep(0.1)
        stopped.pause(PAUSE)
        assert len(stopped.receive()) == 4000
        assert NARROW.worker(stopped.next()) != NARROW.worker(before)
        assert elsewhere.seen("release") == []
    finally:
        stopped.kill()
        elsewhere.stop()

    assert TWITTER.worker(client.next()) == TWITTER.worker(first)


def test_receipts_form_a_chain(client: Driver, fleet: Fleet, url: str) -> None:
    def lose_the_second_reply(request: Request) -> Reply:
        reply = fleet.answer(request)
        return LOST if len(fleet.seen("renew")) == 2 else reply

    fleet.renew_after_ms = 50
    fleet.on("renew", lose_the_second_reply)
    client.connect(url)
    eventually(lambda: len(fleet.seen("renew")) >= 4)
    sent = [(each.body["last_receipt"], each.body["receipt"]) for each in fleet.seen("renew")]
    a, b, _, c = (receipt for _, receipt in sent[:4])
    assert sent[:4] == [("", a), (a, b), (a, b), (b, c)]
    assert len({a, b, c}) == 3 and 16 <= len(a) <= 64 and len(fleet.claims) == 1


def test_a_release_has_the_last_receipt(client: Driver, fleet: Fleet, url: str) -> None:
    client.connect(url)
    client.close()
    assert fleet.seen("release")[0].body["last_receipt"] == ""
    assert "receipt" not in fleet.seen("release")[0].body


def test_a_release_has_an_unanswered_receipt(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.renew_after_ms = 50
    fleet.on("renew", lambda request: fleet.answer(request) if len(fleet.seen("renew")) == 1
             else UNAVAILABLE)
    client.connect(url)
    eventually(lambda: len(fleet.seen("renew")) >= 2)
    client.close()
    release, (first, second, *_) = fleet.seen("release")[0], fleet.seen("renew")
    assert release.body["last_receipt"] == first.body["receipt"]
    assert release.body["receipt"] == second.body["receipt"]


def test_the_twin_that_renews_second_claims_anew(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.renew_after_ms = 50
    client.connect(url)

    def a_twin_was_first(request: Request) -> Reply:
        fleet.claims[0].receipt = "the twin's"
        return fleet.answer(request)

    fleet.on("renew", a_twin_was_first)
    eventually(lambda: any(each.body["token"] != fleet.claims[0].token
                           for each in fleet.seen("renew")))
    assert TWITTER.worker(client.next()) == fleet.claims[1].worker and len(fleet.claims) == 2
