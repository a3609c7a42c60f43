"""The arithmetic of ids, kept apart from any client's."""

import time
from dataclasses import dataclass


def now_ms() -> int:
    return time.time_ns() // 1_000_000


@dataclass(frozen=True)
class Layout:
    epoch_ms: int
    tick_ms: int
    #: The fields' names and bits, from high to low.
    bits: dict[str, int]

    def shift(self, name: str) -> int:
        names = list(self.bits)
        return sum(self.bits[lower] for lower in names[names.index(name) + 1:])

    def field(self, id: int, name: str) -> int:
        return (id >> self.shift(name)) & ((1 << self.bits[name]) - 1)

    def _worker_fields(self) -> list[str]:
        return [name for name in self.bits if name not in ("time", "sequence")]

    def worker(self, id: int) -> int:
        number = 0
        for name in self._worker_fields():
            number = number << self.bits[name] | self.field(id, name)
        return number

    def worker_bits(self, worker: int) -> int:
        placed = 0
        for name in reversed(self._worker_fields()):
            worker, low = divmod(worker, 1 << self.bits[name])
            placed |= low << self.shift(name)
        return placed

    def position(self, id: int) -> int:
        return self.field(id, "time") << self.bits["sequence"] | self.field(id, "sequence")

    def position_at(self, unix_ms: int) -> int:
        """The first of the tick that holds this time."""
        return ((unix_ms - self.epoch_ms) // self.tick_ms) << self.bits["sequence"]

    def time(self, id: int) -> int:
        return self.epoch_ms + self.field(id, "time") * self.tick_ms

    def json(self) -> dict[str, object]:
        fields = [{"name": name, "bits": bits, "shift": self.shift(name)}
                  for name, bits in self.bits.items()]
        return {"name": "", "epoch_ms": self.epoch_ms, "tick_ms": self.tick_ms, "fields": fields}


TWITTER = Layout(1288834974657, 1, {"time": 41, "datacenter": 5, "worker": 5, "sequence": 12})
SONYFLAKE = Layout(1409529600000, 10, {"time": 39, "sequence": 8, "worker": 16})
#: Its positions are too large for a double, and its worker number lies around the sequence.
WIDE = Layout(0, 1, {"time": 42, "rack": 2, "sequence": 17, "slot": 3})
#: Four ids a millisecond, so that any client fills its ticks.
NARROW = Layout(1288834974657, 1, {"time": 41, "worker": 10, "sequence": 2})


def one_long_tick(sequence_bits: int = 12) -> Layout:
    """The test takes place half way through tick 1,000, which lasts an hour."""
    hour = 3_600_000
    return Layout(now_ms() - 1000 * hour - hour // 2, hour,
                  {"time": 20, "worker": 10, "sequence": sequence_bits})
