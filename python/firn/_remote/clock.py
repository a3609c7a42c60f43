"""The clock rules. They decide how true an id's time is; uniqueness never depends on them."""

import sys
import time

from .._errors import Error
from .settings import Settings

if sys.platform == "linux":
    def steady() -> float:
        """Seconds on a clock that nobody can set, and that counts through a suspend."""
        return time.clock_gettime(time.CLOCK_BOOTTIME)
else:
    steady = time.monotonic


class TimeLine:
    """Judges the wall clock against the steady one. Times are Unix milliseconds."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._offset = self.offset_of(settings.wall_ns() // 1_000_000)
        self._latest = 0
        #: Whether the wall clock has jumped forward, and no server has vouched for it yet.
        self.suspect = False

    @staticmethod
    def offset_of(wall_ms: int) -> int:
        return wall_ms - int(steady() * 1000)

    def judge(self, wall_ms: int) -> int:
        """The time that ids carry."""
        offset = self.offset_of(wall_ms)
        jump = offset - self._offset
        self.suspect = jump > self._settings.forward_tolerance * 1000
        now = wall_ms - jump if self.suspect else wall_ms
        self.check_behind(self._latest - now)
        if not self.suspect:
            self._offset = offset
        self._latest = max(self._latest, now)
        return now

    def check_behind(self, behind_ms: int) -> None:
        tolerance = self._settings.rollback_tolerance
        if behind_ms > tolerance * 1000:
            raise Error("clock_moved_backwards",
                        f"the clock has moved back by {behind_ms / 1000:g} s, more than "
                        f"rollback_tolerance ({tolerance:g} s); ids resume when it has caught up",
                        behind_ms / 1000 - tolerance)

    def vouch(self, offset: int) -> None:
        """A server agreed with the wall clock when it had this offset."""
        self._offset = max(self._offset, offset)
