"""Keeps one process's issuer supplied with windows."""

from __future__ import annotations

import logging
import os
import secrets
import threading
from typing import Any

from .._errors import Error
from .clock import TimeLine, steady
from .grant import Grant
from .issuer import Issuer
from .servers import Failure, Server, Servers, pauses
from .settings import Settings

log = logging.getLogger("firn")

_LEAST_BETWEEN_RENEWALS = 0.05


class Keeper:
    """Claims and renews on a thread of its own, and releases on close."""

    def __init__(self, settings: Settings, parent: Keeper | None = None) -> None:
        self.pid = os.getpid()
        #: The keepers that take over from this one in forked children, by process id.
        self.successors: dict[int, Keeper] = {}
        self.servers = Servers(settings)
        self._wanted = threading.Event()
        self.issuer: Issuer = Issuer(settings, self._wanted.set, parent.issuer if parent else None)
        self._settings = settings
        self._born = steady()
        self._started = threading.Lock()
        self._stopped = threading.Event()
        self._settled = threading.Event()
        self._abandoned = False
        self._warned_of: set[str] = set()

    def start(self) -> None:
        """Only the first call does anything."""
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._run, name="firn-keeper", daemon=True).start()

    def wait_until_open(self, seconds: float) -> None:
        self._settled.wait(seconds)
        if problem := self.issuer.status().problem:
            raise problem

    def abandon(self) -> None:
        """Closes at the next renewal. It takes no lock, so the garbage collector may call it."""
        self._abandoned = True

    def close(self) -> None:
        held = self.issuer.stop()  # I3: first no thread can issue, and only then is it released.
        self._stopped.set()
        self._settled.set()
        self._wanted.set()
        if held:
            self._release(*held)
        self.servers.disconnect()

    def _run(self) -> None:
        pause = pauses()
        while not self._stopped.is_set():
            if self._abandoned:
                return self.close()
            self._wanted.clear()
            renewed = self.issuer.claim
            self._warn_while(self.issuer.clock_is_suspect, "jump",
                             "the clock jumped forward; ids keep to the old time line until a "
                             "server agrees")
            try:
                due = self.servers.ask_in_turn(
                    lambda server: self._ask_for_window(server, renewed),
                    lambda failure: renewed is not None and failure.status == 409)
            except Failure as failure:
                self.issuer.note(failure.error())
                if renewed and failure.status == 409:
                    self.issuer.drop_claim()
                    log.warning("lost worker %d, and claiming anew: %s", renewed.worker, failure)
                    continue
                if failure.lasting_everywhere:
                    self._settled.set()
                self._warn_while(True, "failure", f"cannot get a window of ids: {failure}")
                self._stopped.wait(next(pause))
                continue
            self._settled.set()
            self._warn_while(False, "failure", "")
            pause = pauses()
            if not self._stopped.wait(_LEAST_BETWEEN_RENEWALS):
                self._wanted.wait(min(due - steady(), 3600))
        self.servers.disconnect()

    def _ask_for_window(self, server: Server, renewed: Grant | None) -> float:
        """Gives the time at which the next renewal is due."""
        if self._stopped.is_set():
            return 0
        sent_at = steady()
        wall_ms = self._settings.wall_ns() // 1_000_000
        clock_offset = TimeLine.offset_of(wall_ms)
        # It grows with the uptime, so that a crash loop holds few numbers.
        reserve = self._settings.reserve or min(max(4 * (sent_at - self._born), 10), 300)
        nonce = secrets.token_hex(8)
        body: dict[str, object] = {
            "nonce": nonce, "time_ms": wall_ms, "reserve_ms": round(reserve * 1000)}
        if renewed:
            path = f"/claims/{renewed.worker}/renew"
            body.update(token=renewed.token, end=str(renewed.end))
        else:
            path = "/claims"
            body.update(host=self._settings.host_name, pid=self.pid)

        def parse(reply: Any) -> Grant:
            return Grant.parse(reply, nonce, renewed)

        try:
            grant = server.post(path, body, parse)
        except Failure as failure:
            self.issuer.note(failure.error())
            raise
        if self.issuer.geometry not in (None, grant.geometry):
            raise Failure("a server has granted a window in another layout than the first one's: "
                          "check that all servers serve the same namespace", 400, "layout_mismatch")
        if self.issuer.accept(grant, clock_offset):
            self._report(grant, renewed is None, wall_ms)
        elif not renewed:
            self._release(grant, grant.start)
        return sent_at + grant.renew_after_ms / 1000

    def _release(self, claim: Grant, position: int) -> None:
        deadline = steady() + self._settings.timeout
        body: dict[str, object] = {"token": claim.token, "position": str(position)}
        try:
            self.servers.ask_in_turn(lambda server: server.post(
                f"/claims/{claim.worker}/release", body, lambda reply: None, deadline))
        except Failure as failure:
            log.warning("worker %d was not released, and comes free when its window ends: %s",
                        claim.worker, failure)

    def _report(self, grant: Grant, is_new: bool, wall_ms: int) -> None:
        if is_new:
            log.info("claimed worker %d", grant.worker)
        self._warn_while(grant.skewed, "skew",
                         f"this host's clock is {(wall_ms - grant.time_ms) / 1000:+g} s from the "
                         "server's: check time synchronisation on both")

    def _warn_while(self, holds: bool, topic: str, message: str) -> None:
        """Once for each time that the condition arises."""
        if not holds:
            self._warned_of.discard(topic)
        elif topic not in self._warned_of:
            self._warned_of.add(topic)
            log.warning("%s", message)

    def check_open(self) -> None:
        if self.issuer.closed:
            raise Error("closed", "the client is closed")
