from __future__ import annotations

import json
from datetime import datetime, timedelta

from . import _native
from ._arguments import Uncopyable, c_text, in_range
from ._decoded import UNIX_EPOCH, DecodedId
from ._errors import invalid


def decode_with(layout: _native.Layout | _native.Issuer, id: int) -> DecodedId:
    worker, text = _native.decode(layout, in_range("an id", id, 2**64 - 1))
    parts = json.loads(text)
    fields = {name: value for name, value in parts.items() if name not in ("id", "time", "unix_ms")}
    return DecodedId(id, parts["unix_ms"], worker, parts["sequence"], fields)


def _unix_ms(time: datetime) -> int:
    if time.utcoffset() is None:
        raise invalid(f"{time} has no time zone: give it one, such as tzinfo=timezone.utc")
    return (time - UNIX_EPOCH) // timedelta(milliseconds=1)


class Layout(Uncopyable):
    """How an id's bits are divided: a name, or fields from high to low."""

    def __init__(self, layout: str = "twitter") -> None:
        self._handle = _native.parse_layout(c_text("the layout", layout))

    def decode(self, id: int) -> DecodedId:
        return decode_with(self._handle, id)

    def bounds(self, start: datetime, end: datetime) -> tuple[int, int]:
        """The lowest and highest id of a time span; all four ends are included."""
        return _native.bounds(self._handle, _unix_ms(start), _unix_ms(end))


def decode(id: int, layout: str = "twitter") -> DecodedId:
    return Layout(layout).decode(id)
