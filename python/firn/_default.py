"""The process's one generator, for a framework that needs a plain function."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING, Any

from ._errors import invalid
from ._remote import Client, connect

if TYPE_CHECKING:
    from ._generator import Generator

_settings: dict[str, Any] | None = None
_source: Generator | Client | None = None
_opening: dict[int, threading.Lock] = {}


def configure(**settings: Any) -> None:
    """Sets what next_id() opens at its first call.

    With `urls`, the settings are those of connect(). Otherwise they are those of Generator.
    """
    global _settings
    if _source is not None and settings != _settings:
        raise invalid("next_id() has been called already, under other settings")
    _settings = settings


def _open() -> Generator | Client:
    global _source
    # One lock for each process, since a child may inherit its parent's while it is held.
    with _opening.setdefault(os.getpid(), threading.Lock()):
        if _source is not None:
            return _source
        if _settings is None:
            raise invalid("firn is not configured: call firn.configure(store=…), or set FIRN in "
                          "Django's settings")
        if "urls" in _settings:
            _source = connect(**_settings)
        else:
            from . import Generator
            _source = Generator(**_settings)
        return _source


def next_id() -> int:
    """An id from the generator that configure() describes."""
    return (_source or _open()).next()
