import ctypes
import json
from datetime import datetime, timedelta

from ._decoded import UNIX_EPOCH, DecodedId
from ._errors import invalid
from ._native import TEXT_SIZE, Decoded, Handle, c_text, check, in_range, lib


def decode_with(layout: Handle | int, id: int) -> DecodedId:
    in_range("an id", id, 2**64 - 1)
    parts = Decoded()
    check(lib.firn_decode(layout, id, parts))
    text = ctypes.create_string_buffer(TEXT_SIZE)
    check(lib.firn_decode_json(layout, id, text, TEXT_SIZE))
    fields = {
        name: int(value)
        for name, value in json.loads(text.value).items()
        if name not in ("id", "time", "unix_ms")
    }
    return DecodedId(id, parts.unix_ms, parts.worker, parts.sequence, fields)


def _unix_ms(time: datetime) -> int:
    if time.utcoffset() is None:
        raise invalid(f"{time} has no time zone: give it one, such as tzinfo=timezone.utc")
    return (time - UNIX_EPOCH) // timedelta(milliseconds=1)


class Layout:
    """How an id's bits are divided: a name, or fields from high to low."""

    def __init__(self, layout: str = "twitter") -> None:
        self._handle = Handle("layout", lib.firn_layout_parse, c_text("the layout", layout))

    def decode(self, id: int) -> DecodedId:
        return decode_with(self._handle, id)

    def bounds(self, start: datetime, end: datetime) -> tuple[int, int]:
        """The lowest and highest id of a time span; all four ends are included."""
        lowest, highest = ctypes.c_int64(), ctypes.c_int64()
        check(lib.firn_bounds(self._handle, _unix_ms(start), _unix_ms(end), lowest, highest))
        return lowest.value, highest.value


def decode(id: int, layout: str = "twitter") -> DecodedId:
    return Layout(layout).decode(id)
