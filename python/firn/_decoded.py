from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class DecodedId:
    id: int
    unix_ms: int
    #: The worker number: all fields but time and sequence, together.
    worker: int
    sequence: int
    #: Every field but time, by the layout's name for it.
    fields: dict[str, int]

    @property
    def time(self) -> datetime:
        """The start of the id's tick, in UTC."""
        return UNIX_EPOCH + timedelta(milliseconds=self.unix_ms)
