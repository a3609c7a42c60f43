"""A model field that takes its ids from firn. The setting FIRN is a dict for firn.configure()."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models

from . import _default

if TYPE_CHECKING:
    _BigIntegerField = models.BigIntegerField[int, int]
else:
    _BigIntegerField = models.BigIntegerField


def next_id() -> int:
    """A function of a module, which is what a migration can name."""
    if _default._source is None and hasattr(settings, "FIRN"):
        _default.configure(**settings.FIRN)
    return _default.next_id()


class FirnField(_BigIntegerField):
    """A BIGINT that gets a new id when its object is made: `id = FirnField(primary_key=True)`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"default": next_id, "editable": False, **options})

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, {"editable": self.editable, **options}
