"""Passes the library's events to the logger "firn", and looks after what is open."""

import atexit
import contextlib
import logging
import os
import threading
import weakref
from typing import Protocol

from . import _native
from ._errors import Error
from ._snapshots import after_restore

_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)
_logger = logging.getLogger("firn")


class _Source(Protocol):
    def reopen(self) -> None: ...
    def close(self) -> None: ...


_sources: weakref.WeakSet[_Source] = weakref.WeakSet()
_pumps: dict[int, threading.Thread] = {}


def _log_events(timeout_ms: int) -> None:
    while event := _native.pull_event(timeout_ms):
        severity, message, alarm, raised, dropped = event
        if dropped:
            _logger.warning("%d events were dropped, since logging did not keep up", dropped)
        if alarm:
            message = f"alarm {alarm} {'raised' if raised else 'cleared'}: {message}"
        _logger.log(_LEVELS[severity], "%s", message, extra={"firn_alarm": alarm})


def _start_pump() -> None:
    pump = threading.Thread(target=_log_events, args=(-1,), name="firn-events", daemon=True)
    if _pumps.setdefault(os.getpid(), pump) is pump:
        pump.start()


def watch(source: _Source) -> None:
    _sources.add(source)
    _start_pump()


def _after_fork() -> None:
    _pumps.clear()
    if _sources:
        _start_pump()


@after_restore
def _reopen_all() -> None:
    _native.reopen_uuids()
    for source in list(_sources):
        # One that fails has forgotten what it held all the same, and tries again by itself.
        with contextlib.suppress(Error):
            source.reopen()


@atexit.register
def _close_all() -> None:
    for source in list(_sources):
        with contextlib.suppress(Error):
            source.close()
    _log_events(0)


os.register_at_fork(after_in_child=_after_fork)
