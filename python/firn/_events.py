"""Passes the library's events to the logger "firn", and closes what is still open at exit."""

import atexit
import contextlib
import logging
import os
import threading
import weakref
from typing import Protocol

from . import _native
from ._errors import Error

_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)
_logger = logging.getLogger("firn")


class _Source(Protocol):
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


@atexit.register
def _close_all() -> None:
    for source in list(_sources):
        with contextlib.suppress(Error):
            source.close()
    _log_events(0)


os.register_at_fork(after_in_child=_after_fork)
