"""Unique ids that never repeat.

    with firn.Generator(store="sqlite:/var/lib/app/firn.db") as generator:
        key = generator.next()
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from ._decoded import DecodedId
from ._default import configure, next_id
from ._errors import Error
from ._remote import Client, ClientStatus, RemoteSequence, connect

__version__ = "0.3.0"
__all__ = ["Client", "ClientStatus", "DecodedId", "Error", "RemoteSequence", "__version__",
           "configure", "connect", "next_id"]

if TYPE_CHECKING or find_spec("firn._native"):
    from ._generator import Generator
    from ._layout import Layout, decode
    from ._native import uuid4, uuid7
    from ._public_ids import PublicIds
    from ._sequence import Sequence, create_sequence
    from ._uuid import parse_uuid, typeid, ulid, uuids

    __all__ += ["Generator", "Layout", "PublicIds", "Sequence", "create_sequence", "decode",
                "parse_uuid", "typeid", "ulid", "uuid4", "uuid7", "uuids"]
else:
    def __getattr__(name: str) -> object:
        if name not in ("Generator", "Layout", "PublicIds", "Sequence", "create_sequence", "decode",
                        "parse_uuid", "typeid", "ulid", "uuid4", "uuid7", "uuids"):
            raise AttributeError(f"module 'firn' has no attribute {name!r}")
        raise ImportError(
            f"firn.{name} needs the native extension, which this copy of firn lacks: install firn "
            "with pip on Linux, or use firn.connect()")
