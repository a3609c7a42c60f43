"""One thread shows all of a process's issuers that it is running, however idle they are."""

import os
import threading
import time
import weakref

from .issuer import Issuer

_BETWEEN_BEATS = 0.5

# By process id, since a child has neither its parent's thread nor any use for its issuers.
_issuers: dict[int, list[weakref.ref[Issuer]]] = {}


def beat_for(issuer: Issuer) -> None:
    mine = [weakref.ref(issuer)]
    issuers = _issuers.setdefault(os.getpid(), mine)
    if issuers is mine:
        threading.Thread(target=_beat, args=(mine,), name="firn-heartbeat", daemon=True).start()
    else:
        issuers.extend(mine)


def _beat(issuers: list[weakref.ref[Issuer]]) -> None:
    while True:
        time.sleep(_BETWEEN_BEATS)
        for reference in issuers.copy():
            issuer = reference()
            if issuer is None or issuer.closed:
                issuers.remove(reference)
            else:
                issuer.beat()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_issuers.clear)
