"""Numbers of a sequence, which come from a server on every call."""

import pytest

from driver import Driver, Refused
from scripted import LOST, UNAVAILABLE, Fleet, Reply, Request, problem


def test_nothing_is_kept_for_later(client: Driver, fleet: Fleet, url: str) -> None:
    client.connect(url, namespace="billing")
    assert client.ask("sequence", "orders", 3) == ["1", "2", "3"]
    assert client.ask("sequence", "orders", 2) == ["4", "5"]
    assert fleet.seen("next")[0].path == "/v1/namespaces/billing/sequences/orders/next?count=3"


def test_values_stay_text(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.on("next", Reply(200, ["INV-2026/0001", "9007199254740993"]))
    client.connect(url)
    assert client.ask("sequence", "invoices", 2) == ["INV-2026/0001", "9007199254740993"]


def test_a_name_cannot_change_the_route(client: Driver, fleet: Fleet, url: str) -> None:
    client.connect(url)
    client.send("sequence", "a/b?c", 2)
    try:
        client.receive()
    except Refused as refused:
        assert refused.code == "invalid_argument" and fleet.seen("next") == []
    else:
        assert fleet.requests[-1].path.lower() == "/v1/sequences/a%2fb%3fc/next?count=2"


def test_failures_are_tried_again(client: Driver, fleet: Fleet) -> None:
    failures = [LOST, UNAVAILABLE, Reply(200, b"[")]

    def fail_at_first(request: Request) -> Reply:
        return failures.pop() if failures else fleet.answer(request)

    fleet.on("next", fail_at_first)
    client.connect(fleet.start_server(), fleet.start_server())
    assert client.ask("sequence", "orders", 1) == ["1"]


def test_trying_ends_at_the_timeout(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.on("next", UNAVAILABLE)
    client.connect(url, timeout_ms=100)
    assert client.refusal("sequence", "orders", 1).code == "store_unavailable"


@pytest.mark.parametrize("status, code", [(404, "unknown_sequence"), (409, "sequence_exhausted")])
def test_some_errors_are_final(client: Driver, fleet: Fleet, status: int, code: str) -> None:
    fleet.on("next", problem(status, code))
    client.connect(fleet.start_server(), fleet.start_server())
    assert client.refusal("sequence", "orders", 1).code == code
    assert len(fleet.seen("next")) == 1 and client.status().ready
