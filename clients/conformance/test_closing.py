"""Closing and forking."""

import pytest

from driver import Driver, eventually
from layouts import TWITTER, one_long_tick
from scripted import LOST, Fleet, Reply, Request


def test_closing_releases_what_was_not_used(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.layout = one_long_tick()
    client.connect(url)
    client.batch(10)
    last = client.next()
    client.close()
    (release,) = fleet.seen("release")
    assert int(release.body["position"]) == fleet.layout.position(last) + 1

    for command in (["next"], ["batch", "2"], ["sequence", "orders", "1"]):
        assert client.refusal(*command).code == "closed"
    assert not client.status().ready
    client.close()
    assert [request.kind for request in fleet.requests] == ["claim", "release"]


def test_threads_stop_before_the_release(client: Driver, fleet: Fleet, url: str) -> None:
    """The release is answered only when the driver says that every thread has been refused."""
    stopped_first = []

    def once_they_have_stopped(request: Request) -> Reply:
        stopped_first.append(client.logs("racers stopped", times=len(fleet.seen("release"))))
        return Reply(204)

    fleet.on("release", once_they_have_stopped)
    for _ in range(3):
        client.connect(url)
        (highest,) = client.take("race", 4)
        assert stopped_first.pop()
        assert TWITTER.position(highest) < int(fleet.seen("release")[-1].body["position"])


def test_a_lost_release_is_sent_to_the_next_server(client: Driver, fleet: Fleet) -> None:
    def first_server_fails(request: Request) -> Reply:
        return LOST if request.server == fleet.seen("release")[0].server else Reply(204)

    fleet.on("release", first_server_fails)
    client.connect(fleet.start_server(), fleet.start_server())
    client.next()
    client.close()
    releases = fleet.seen("release")
    assert len({each.server for each in releases}) == 2
    assert len({each.body["position"] for each in releases}) == 1


def test_closing_does_not_hang_or_fail(client: Driver, fleet: Fleet, url: str) -> None:
    fleet.renew_after_ms = 50
    fleet.on("renew", fleet.hang)
    fleet.on("release", fleet.hang)
    client.connect(url, timeout_ms=200, request_timeout_ms=600_000)
    eventually(lambda: fleet.seen("renew"))
    client.close()
    assert client.refusal("next").code == "closed"


def test_an_open_client_lets_the_process_end(driver_command: str, url: str) -> None:
    driver = Driver(driver_command)
    try:
        driver.connect(url)
    finally:
        driver.stop()


@pytest.fixture
def forking(client: Driver) -> Driver:
    if "fork" not in client.ask("features"):
        pytest.skip("this language does not fork")
    return client


def test_a_child_claims_for_itself(forking: Driver, fleet: Fleet, url: str) -> None:
    forking.connect(url)
    before = forking.next()
    ids = [int(word) for word in forking.ask("fork", 100)]
    assert len(ids) == 100 and before < ids[0]
    assert {TWITTER.worker(id) for id in ids} == {fleet.workers[1]}
    assert [each.body["token"] for each in fleet.seen("release")] == [fleet.claims[1].token]
    assert TWITTER.worker(forking.next()) == fleet.workers[0]


def test_a_child_leaves_its_parents_claim_alone(forking: Driver, fleet: Fleet, url: str) -> None:
    forking.connect(url)
    forking.next()
    forking.ask("fork", 0)
    assert [request.kind for request in fleet.requests] == ["claim"]
