"""What a server's reply to a claim or a renewal holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._decoded import DecodedId
from .._errors import invalid


class Field(NamedTuple):
    name: str
    bits: int
    shift: int

    def of(self, id: int) -> int:
        return (id >> self.shift) & ((1 << self.bits) - 1)


@dataclass(frozen=True)
class Geometry:
    """A layout. Two are equal if they give the same ids, whatever their worker fields are."""

    epoch_ms: int
    tick_ms: int
    time_shift: int
    sequence: Field
    fields: tuple[Field, ...] = field(compare=False)

    @classmethod
    def parse(cls, layout: Any) -> Geometry:
        fields = tuple(Field(str(each["name"]), int(each["bits"]), int(each["shift"]))
                       for each in layout["fields"])
        (sequence,) = (each for each in fields if each.name == "sequence")
        if int(layout["tick_ms"]) < 1 or not all(0 <= f.shift < f.shift + f.bits <= 64
                                                 for f in fields):
            raise ValueError("the layout is impossible")
        return cls(int(layout["epoch_ms"]), int(layout["tick_ms"]), fields[0].shift, sequence,
                   fields)

    def time_of(self, tick: int) -> int:
        return self.epoch_ms + tick * self.tick_ms

    @property
    def tick_count(self) -> int:
        """How many ticks give ids that fit a signed column."""
        return 1 << min(self.fields[0].bits, 63 - self.time_shift)

    @property
    def worker_mask(self) -> int:
        _, bits, shift = self.sequence
        return (1 << self.time_shift) - 1 & ~((1 << bits) - 1 << shift)

    def decode(self, id: int) -> DecodedId:
        bits = self.time_shift + self.fields[0].bits
        if not isinstance(id, int) or not 0 <= id < 1 << bits:
            raise invalid(f"an id of this layout is a whole number of {bits} bits, not {id!r}")
        worker = 0
        for each in self.fields[1:]:
            if each != self.sequence:
                worker = worker << each.bits | each.of(id)
        return DecodedId(id, self.time_of(id >> self.time_shift), worker, self.sequence.of(id),
                         {each.name: each.of(id) for each in self.fields[1:]})


@dataclass(frozen=True)
class Grant:
    worker: int
    worker_bits: int
    token: str = field(repr=False)
    start: int
    end: int
    renew_after_ms: int
    time_ms: int
    skewed: bool
    geometry: Geometry
    #: Of the last renewal that was granted, and of one that is still unanswered.
    last_receipt: str = ""
    receipt: str = ""

    def proof(self) -> dict[str, object]:
        """What tells the claim's holder from a copy of it."""
        unanswered = {"receipt": self.receipt} if self.receipt else {}
        return {"token": self.token, "last_receipt": self.last_receipt, **unanswered}

    @classmethod
    def parse(cls, body: Any, nonce: str, renewed: Grant | None) -> Grant:
        """Raises one of the built-in errors unless `body` answers the request with this nonce."""
        grant = cls(int(body["worker"]), int(body["worker_bits"]), str(body["token"]),
                    int(body["start"]), int(body["end"]), int(body["renew_after_ms"]),
                    int(body["time_ms"]), bool(body["skewed"]), Geometry.parse(body["layout"]))
        if body["nonce"] != nonce:
            raise ValueError("it answers another request; is a proxy caching?")
        if renewed and (grant.worker, grant.token) != (renewed.worker, renewed.token):
            raise ValueError("it is for another claim")
        if not 0 <= grant.start < grant.end or grant.end % (1 << grant.geometry.sequence.bits):
            raise ValueError("its window is empty, or ends inside a tick")
        if grant.worker_bits & ~grant.geometry.worker_mask:
            raise ValueError("its worker number does not fit its layout")
        return grant
