"""Unique ids that never repeat.

    with firn.Generator(store="sqlite:/var/lib/app/firn.db") as generator:
        key = generator.next()
"""

from ._decoded import DecodedId
from ._errors import Error
from ._generator import Generator
from ._layout import Layout, decode
from ._native import version as __version__
from ._remote import Client, ClientStatus, RemoteSequence, connect
from ._sequence import Sequence, create_sequence
from ._uuid import uuid4, uuid7, uuids

__all__ = [
    "Client",
    "ClientStatus",
    "DecodedId",
    "Error",
    "Generator",
    "Layout",
    "RemoteSequence",
    "Sequence",
    "__version__",
    "connect",
    "create_sequence",
    "decode",
    "uuid4",
    "uuid7",
    "uuids",
]
