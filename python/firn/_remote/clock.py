"""The clock rules, which tests/vectors/clocks.txt spells out."""

import sys
import time
from typing import NamedTuple

from .._errors import Error
from .settings import Settings

_LONGEST_PAUSE_MS = 5000

if sys.platform == "linux":
    def steady() -> float:
        """Seconds on a clock that nobody can set, and that counts through a suspend."""
        return time.clock_gettime(time.CLOCK_BOOTTIME)
else:
    steady = time.monotonic


class Reading(NamedTuple):
    """Both clocks, in milliseconds."""

    wall: int
    steady: int
    #: The wall clock less the steady one.
    offset: int

    def is_long_after(self, last: "Reading") -> bool:
        """Whether the process stood still for long enough to have been copied."""
        return max(self.wall - last.wall, abs(self.steady - last.steady)) > _LONGEST_PAUSE_MS


def read_clocks(settings: Settings) -> Reading:
    # The steady clock is read on both sides, so that a pause cannot look like a jump.
    before = int(settings.steady() * 1000)
    wall = settings.wall_ns() // 1_000_000
    return Reading(wall, int(settings.steady() * 1000), wall - before)


class TimeLine:
    """Judges the wall clock against the steady one. Times are Unix milliseconds."""

    def __init__(self, settings: Settings, first: Reading) -> None:
        self._settings = settings
        self._offset = first.offset
        self._latest = 0
        #: Whether the wall clock has jumped forward, and no server has vouched for it yet.
        self.suspect = False

    def judge(self, clocks: Reading) -> int:
        """The time that ids carry."""
        carried = clocks.steady + self._offset
        self.suspect = clocks.wall - carried > self._settings.forward_tolerance * 1000
        now = max(carried, self._latest) if self.suspect else clocks.wall
        self.check_behind(self._latest - now)
        if not self.suspect:
            self._offset = clocks.offset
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
