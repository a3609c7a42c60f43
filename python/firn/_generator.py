from __future__ import annotations

from ctypes import c_char_p, c_int64, c_size_t

from ._decoded import DecodedId
from ._layout import decode_with
from ._native import Handle, check, in_range, lib
from ._options import Setting, make_options


class Generator:
    """Issues ids that rise strictly and that no other generator of the namespace ever issues.

    Takes firn's settings by name. Any threads may share it, and a forked child claims a worker
    number of its own. Keep one for the life of the process.
    """

    def __init__(self, **settings: Setting) -> None:
        self._handle = Handle("generator", lib.firn_generator_open, make_options(settings))
        self._handle.close_at_exit(lib.firn_generator_close)

    def next(self) -> int:
        """Waits, to `timeout`, when this tick's ids are used up or the window has run out."""
        id = c_int64()
        check(lib.firn_next(self._handle, id))
        return id.value

    def try_next(self) -> int:
        """Never waits: where next() would, this raises an Error with a retry_after."""
        id = c_int64()
        check(lib.firn_try_next(self._handle, id))
        return id.value

    def batch(self, count: int) -> list[int]:
        ids = (c_int64 * in_range("count", count))()
        check(lib.firn_fill(self._handle, ids, count))
        return ids[:]

    def decode(self, id: int) -> DecodedId:
        """By this generator's layout."""
        return decode_with(lib.firn_generator_layout(self._handle), id)

    def check_ready(self) -> None:
        """Raises the reason if ids cannot be issued now. Does not contact the store."""
        check(lib.firn_generator_ready(self._handle))

    def alarms(self) -> list[str]:
        """The names of the alarms that are raised now."""
        names = (c_char_p * 32)()
        count = c_size_t()
        check(lib.firn_generator_alarms(self._handle, names, len(names), count))
        return [name.decode() for name in names[: count.value] if name]

    def reopen(self) -> None:
        """For a process restored from a snapshot: forgets the window and claims anew."""
        check(lib.firn_generator_reopen(self._handle))

    def close(self) -> None:
        """Frees the worker number. Later calls, from any thread, raise `closed`."""
        check(lib.firn_generator_close(self._handle))

    def __enter__(self) -> Generator:
        return self

    def __exit__(self, *exception: object) -> None:
        # A failed release loses nothing, and must not hide the block's own exception.
        lib.firn_generator_close(self._handle)
