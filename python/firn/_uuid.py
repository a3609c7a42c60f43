from typing import Literal
from uuid import UUID

from ._arguments import c_text, in_range
from ._errors import invalid
from ._native import format_uuid, read_uuid, uuid4, uuid7


def uuids(count: int, version: Literal[4, 7] = 7) -> list[UUID]:
    if version not in (4, 7):
        raise invalid(f"the version must be 7 or 4, not {version!r}")
    make = uuid7 if version == 7 else uuid4
    return [make() for _ in range(in_range("count", count))]


def ulid(uuid: UUID | None = None) -> str:
    """`uuid` as a ULID, or a new one."""
    return format_uuid((uuid or uuid7()).bytes, "ulid", b"")


def typeid(prefix: str, uuid: UUID | None = None) -> str:
    """`uuid` as a TypeID, or a new one."""
    return format_uuid((uuid or uuid7()).bytes, "typeid", c_text("the prefix", prefix))


def parse_uuid(text: str, prefix: str | None = None) -> UUID:
    """Reads a UUID, a ULID or a TypeID. With `prefix`, only a TypeID that has it."""
    return read_uuid(c_text("the text", text), prefix)
