from __future__ import annotations

import threading
from datetime import datetime, timezone

_TWITTER_EPOCH_MS = 1288834974657


class InMemory:
    """For tests: ids that rise whatever the clock does, and are unique only within this object."""

    def __init__(self, layout: str | None = None) -> None:
        self._layout = None
        if layout is not None:
            from . import Layout
            self._layout = Layout(layout)
        self._lock = threading.Lock()
        self._last = 0

    def next(self) -> int:
        now = datetime.now(timezone.utc)
        if self._layout:
            lowest = self._layout.bounds(now, now)[0]
        else:
            lowest = int(now.timestamp() * 1000) - _TWITTER_EPOCH_MS << 22
        with self._lock:
            self._last = max(self._last + 1, lowest)
            return self._last
