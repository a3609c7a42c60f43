"""Ids in JSON, where they are written as strings since JavaScript rounds such numbers."""

import re

PATTERN = r"^(0|[1-9][0-9]{0,18})$"


def read_id(value: object) -> int:
    """Takes either form. A float is refused, since it has been rounded already."""
    if isinstance(value, str) and re.fullmatch(PATTERN, value):
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value < 2**63:
        raise ValueError("an id is a whole number below 2^63, or its digits in a string")
    return value
