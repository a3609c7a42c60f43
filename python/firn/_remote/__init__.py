"""A client of the claims protocol (docs/claims.md), in pure Python."""

from .client import Client, connect
from .issuer import ClientStatus
from .sequence import RemoteSequence

__all__ = ["Client", "ClientStatus", "RemoteSequence", "connect"]
