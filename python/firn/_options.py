from __future__ import annotations

import os
from datetime import timedelta
from typing import Mapping, TypeAlias

from . import _native
from ._arguments import c_text

Path: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = Path | int | timedelta | None


def _as_text(value: Path | int | timedelta) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value)


def make_options(settings: Mapping[str, Setting]) -> _native.Options:
    """`from_environment` and `config` say where the settings that are not given come from."""
    given = {name: _as_text(value) for name, value in settings.items() if value is not None}
    config = given.pop("config", None)
    given.pop("from_environment", None)

    options = _native.options()
    for name, text in given.items():
        _native.set_option(options, c_text("a setting's name", name), c_text(name, text))
    if settings.get("from_environment") or config is not None:
        _native.read_environment(options, c_text("config", config or ""))
    return options
