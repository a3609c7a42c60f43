"""The process's one generator, for a framework that needs a plain function."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING, Any

from ._errors import invalid
from ._memory import InMemory
from ._remote import Client, connect

if TYPE_CHECKING:
    from ._generator import Generator

_settings: dict[str, Any] | None = None
_source: Generator | Client | InMemory | None = None
_opening: dict[int, threading.Lock] = {}


def configure(**settings: Any) -> None:
    """Sets what next_id() opens at its first call.

    With `urls`, the settings are those of connect(). Otherwise they are those of Generator.
    With `in_memory=True`, which is for tests, only `layout` counts.
    """
    global _settings
    if _source is not None and settings != _settings:
        raise invalid("next_id() has been called already, under other settings")
    _settings = settings


def _open() -> Generator | Client | InMemory:
    global _source
    # One lock for each process, since a child may inherit its parent's while it is held.
    with _opening.setdefault(os.getpid(), threading.Lock()):
        if _source is not None:
            return _source
        if _settings is None:
            raise invalid("firn is not configured: call firn.configure(store=…), or set FIRN in "
                          "Django's settings")
        settings = dict(_settings)
        if settings.pop("in_memory", False):
            _source = InMemory(settings.get("layout"))
        elif "urls" in settings:
            _source = connect(**settings)
        else:
            from . import Generator
            _source = Generator(**settings)
        return _source


def next_id() -> int:
    """An id from the generator that configure() describes."""
    return (_source or _open()).next()
