"""AWS Lambda's hook for a process that is restored from a snapshot."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec


def after_restore(hook: Callable[[], None]) -> Callable[[], None]:
    """Hooks run in the order of import, so firn's come before those of the code that uses it."""
    if find_spec("snapshot_restore_py"):
        import_module("snapshot_restore_py").register_after_restore(hook)
    return hook
