"""Real servers on one store: the embedded one, unless the settings name another."""

import json
import os
import re
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from driver import PATIENCE, eventually

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Cluster:
    TOKEN = "conformance-bearer"

    def __init__(self, firn: str, directory: Path, **settings: str) -> None:
        self._firn = firn
        self._environment = {"PATH": os.environ["PATH"], "FIRN_CONFIG": os.devnull} | {
            f"FIRN_{name.upper()}": value for name, value in settings.items()}
        self._directory = directory
        self._logs: list[Path] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        self._by_url: dict[str, subprocess.Popen[bytes]] = {}

    def run(self, *arguments: str) -> str:
        return subprocess.run([self._firn, *arguments, "--state-dir", self._directory], text=True,
                              env=self._environment, stdout=subprocess.PIPE, check=True).stdout

    def start_node(self) -> str:
        log = self._directory / f"node{len(self._logs)}.log"
        self._logs.append(log)
        with log.open("w") as file:
            process = subprocess.Popen(
                [self._firn, "serve", "--listen", "127.0.0.1:0", "--threads", "1", "--reserve",
                 "5m", "--state-dir", self._directory],
                env={**self._environment, "FIRN_TOKEN": self.TOKEN}, stderr=file)
        self._processes.append(process)

        def address() -> str | None:
            assert process.poll() is None, log.read_text()
            found = re.search(r"listening on \S*(127\.0\.0\.1:\d+)", log.read_text())
            return found[1] if found else None

        url = f"http://{eventually(address)}"
        self._by_url[url] = process
        eventually(lambda: bool(self.get(url, "/v1/status")["ready"]))
        return url

    def get(self, url: str, path: str) -> Any:
        request = urllib.request.Request(url + path,
                                         headers={"Authorization": f"Bearer {self.TOKEN}"})
        with _direct.open(request, timeout=PATIENCE) as reply:
            return json.load(reply)

    def post(self, url: str, path: str, body: object) -> tuple[int, bytes]:
        request = urllib.request.Request(url + path, json.dumps(body).encode(), {
            "Authorization": f"Bearer {self.TOKEN}", "Content-Type": "application/json"})
        try:
            with _direct.open(request, timeout=PATIENCE) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def workers(self) -> list[Any]:
        return [json.loads(line) for line in self.run("workers", "list", "--json").splitlines()]

    def worker(self, number: int | None) -> Any:
        return next(row for row in self.workers() if int(row["worker"]) == number)

    def logs(self) -> str:
        return "".join(log.read_text() for log in self._logs)

    def kill(self, url: str) -> None:
        self._by_url[url].kill()
        self._by_url[url].wait()

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
