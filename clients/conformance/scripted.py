"""Servers that follow the protocol until a test gives them a script."""

import json
import re
import secrets
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from driver import PATIENCE, eventually
from layouts import TWITTER, Layout, now_ms

MAX_SKEW_MS = 10_000


@dataclass(frozen=True)
class Request:
    #: "claim", "renew", "release" or "next".
    kind: str
    server: str
    path: str
    headers: dict[str, str]
    body: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    #: 0 closes the connection without a word.
    status: int
    #: JSON, unless it is bytes.
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)

    def but(self, **members: object) -> "Reply":
        return Reply(self.status, {**self.body, **members})


LOST = Reply(0)
Script = Callable[[Request], Reply]


def problem(status: int, code: str, detail: str = "the script says so") -> Reply:
    return Reply(status, {"title": "Refused", "status": status, "code": code, "detail": detail},
                 {"Content-Type": "application/problem+json"})


UNAVAILABLE = problem(503, "store_unavailable")


@dataclass
class Claim:
    worker: int
    token: str
    start: int
    end: int = 0
    receipt: str = ""


class Fleet:
    """Any number of servers over one set of claims."""

    def __init__(self) -> None:
        self.layout: Layout = TWITTER
        #: What grants say. The windows are long, so that they end only when a test wants them to.
        self.reserve_ms = 100_000
        self.renew_after_ms = 600_000
        self.next_start = 0
        #: The numbers that claims get, in turn. They fall, so that ids would if nothing were done.
        self.workers = list(range(30, 0, -1))
        #: The servers' clock less the real one.
        self.clock_ms = 0
        self.script: Script = self.answer
        self.claims: list[Claim] = []
        self.requests: list[Request] = []
        self.stopping = threading.Event()
        self._numbers_given = 0
        self._listeners: list[_Listener] = []

    def start_server(self) -> str:
        listener = _Listener(self)
        self._listeners.append(listener)
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        return listener.url

    def stop(self) -> None:
        self.stopping.set()
        for listener in self._listeners:
            listener.stop()

    def on(self, kind: str, script: Script | Reply) -> None:
        """Scripts one kind of request, on top of what is scripted already."""
        others = self.script

        def choose(request: Request) -> Reply:
            if request.kind != kind:
                return others(request)
            return script if isinstance(script, Reply) else script(request)

        self.script = choose

    def behave(self) -> None:
        self.script = self.answer

    def hang(self, request: Request) -> Reply:
        self.stopping.wait(4 * PATIENCE)
        return LOST

    def seen(self, kind: str) -> list[Request]:
        return [request for request in self.requests if request.kind == kind]

    def await_more(self, kind: str, count: int) -> None:
        """A client sends one at a time, so it has then dealt with the replies to all but one."""
        wanted = len(self.seen(kind)) + count
        eventually(lambda: len(self.seen(kind)) >= wanted)

    def answer(self, request: Request) -> Reply:
        """What a real server would say."""
        if request.kind == "release":
            return Reply(204)
        if request.kind == "next":
            first = self._numbers_given + 1
            self._numbers_given += int(request.path.partition("count=")[2] or 1)
            return Reply(200, [str(number) for number in range(first, self._numbers_given + 1)])

        now = now_ms() + self.clock_ms
        skewed = abs(request.body.get("time_ms", now) - now) > MAX_SKEW_MS
        if request.kind == "renew":
            (claim,) = (each for each in self.claims if each.token == request.body["token"]
                        and request.path.endswith(f"/claims/{each.worker}/renew"))
            if claim.receipt not in (request.body["last_receipt"], request.body["receipt"]):
                return problem(409, "worker_taken", "a twin has renewed the claim")
            claim.receipt = request.body["receipt"]
        elif skewed:
            return problem(400, "clock_skewed")
        else:
            claim = Claim(self.workers[len(self.claims) % len(self.workers)],
                          secrets.token_hex(16), self.next_start)
            self.claims.append(claim)
        reach = now + self.reserve_ms + self.layout.tick_ms
        claim.end = max(claim.end, self.layout.position_at(reach))
        return Reply(200, {
            "nonce": request.body["nonce"], "worker": str(claim.worker),
            "worker_bits": str(self.layout.worker_bits(claim.worker)), "token": claim.token,
            "start": str(claim.start), "end": str(claim.end), "reserve_ms": self.reserve_ms,
            "renew_after_ms": self.renew_after_ms, "time_ms": now, "skewed": skewed,
            "layout": self.layout.json(),
            "added_later": [{"text": "\"}]\u00e9\\", "n": -1.5e3}, None]})

    def granted(self, id: int) -> bool:
        return any(claim.worker == self.layout.worker(id)
                   and claim.start <= self.layout.position(id) < claim.end for claim in self.claims)


class _Listener(ThreadingHTTPServer):
    def __init__(self, fleet: Fleet) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fleet = fleet
        self.url = f"http://127.0.0.1:{self.server_port}"

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # The client has given up on a reply, as it may.

    def do_POST(self) -> None:
        fleet = self.server.fleet
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        last_word = re.sub(r"\?.*", "", self.path).rpartition("/")[2]
        request = Request("claim" if last_word == "claims" else last_word, self.server.url,
                          self.path, {name.lower(): text for name, text in self.headers.items()},
                          json.loads(data or b"{}"))
        script = fleet.script
        fleet.requests.append(request)
        reply = LOST if fleet.stopping.is_set() else script(request)
        if reply.status == 0:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, text in {**(headers if reply.status != 204 else {}), **reply.headers}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
