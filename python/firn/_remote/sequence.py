from __future__ import annotations

import builtins
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote

from .clock import steady
from .keeper import Keeper
from .servers import Failure, pauses
from .settings import check_count

T = TypeVar("T")


def _is_final(failure: Failure) -> bool:
    return failure.code in ("unknown_sequence", "sequence_exhausted", "invalid_argument")


class RemoteSequence:
    """Small, dense numbers that never repeat. Each call asks a server."""

    def __init__(self, name: str, keeper: Callable[[], Keeper], timeout: float) -> None:
        self._path = "/sequences/" + quote(name, safe="")
        self._keeper = keeper
        self._timeout = timeout

    def next(self) -> int:
        return self.range(1)[0]

    def range(self, count: int) -> builtins.range:
        """`count` consecutive numbers."""
        def parse(reply: Any) -> builtins.range:
            numbers = range(int(reply["first"]), int(reply["last"]) + 1)
            if len(numbers) != count:
                raise ValueError(f"it has {len(numbers)} numbers, not {count}")
            return numbers

        check_count(count, 1, 1_000_000)
        return self._ask(f"/range?count={count}", parse)

    def next_text(self) -> str:
        """By the sequence's pattern, or else in decimal."""
        return self.texts(1)[0]

    def texts(self, count: int) -> list[str]:
        def parse(reply: Any) -> list[str]:
            if not isinstance(reply, list) or len(reply) != count:
                raise ValueError(f"it is not a list of {count}")
            return reply

        check_count(count, 1, 10_000)
        return self._ask(f"/next?count={count}", parse)

    def _ask(self, route: str, parse: Callable[[Any], T]) -> T:
        keeper = self._keeper()
        deadline = steady() + self._timeout
        waits = pauses()
        while True:
            keeper.check_open()
            try:
                return keeper.servers.ask_in_turn(
                    lambda server: server.post(self._path + route, {}, parse, deadline), _is_final)
            except Failure as failure:
                pause = next(waits)
                if _is_final(failure) or failure.lasting_everywhere or steady() + pause > deadline:
                    raise failure.error() from None
            time.sleep(pause)
