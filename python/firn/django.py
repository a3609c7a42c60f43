"""A model field that takes its ids from firn. The setting FIRN is a dict for firn.configure()."""

from __future__ import annotations

import sys
from contextvars import ContextVar
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core import checks, mail
from django.db import models

from . import _default, _django_migrations

if TYPE_CHECKING:
    _BigIntegerField = models.BigIntegerField[int, int]
else:
    _BigIntegerField = models.BigIntegerField

_checking = ContextVar("checking", default=False)


def _under_test() -> bool:
    # The outbox alone would not do, since people set up a test environment in a shell too.
    return hasattr(mail, "outbox") and (sys.argv[1:2] == ["test"] or "pytest_django" in sys.modules)


def next_id() -> int:
    """A function of a module, which is what a migration can name."""
    if _default._source is None and hasattr(settings, "FIRN"):
        _default.configure(**{"in_memory": _under_test(), **settings.FIRN})
    return _default.next_id()


class FirnField(_BigIntegerField):
    """A BIGINT that gets a new id when its object is made: `id = FirnField(primary_key=True)`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"default": next_id, "editable": False, **options})

    def contribute_to_class(self, *arguments: Any, **options: Any) -> None:
        super().contribute_to_class(*arguments, **options)
        if find_spec("rest_framework"):
            import_module("firn.rest_framework")

    def get_default(self) -> Any:
        # The system checks make an instance of the user model, and must not need the store.
        return None if _checking.get() else super().get_default()

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, {"editable": self.editable, **options}


def _run_checks(*arguments: Any, **options: Any) -> Any:
    mark = _checking.set(True)
    try:
        return checks.registry.run_checks(*arguments, **options)
    finally:
        _checking.reset(mark)


checks.run_checks = _run_checks
_django_migrations.install(next_id)
