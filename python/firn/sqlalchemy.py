"""A column that takes its ids from firn. Call firn.configure() before the first insert."""

from typing import Any

from sqlalchemy import BigInteger
from sqlalchemy.orm import MappedColumn, mapped_column

from ._default import next_id


def id_column(**options: Any) -> MappedColumn[int]:
    """A BIGINT primary key with no database sequence: `id: Mapped[int] = id_column()`."""
    usual = {"primary_key": True, "autoincrement": False, "insert_default": next_id}
    return mapped_column(BigInteger, **{**usual, **options})
