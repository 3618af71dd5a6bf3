"""What Shiny asks of orjson to send a data frame, on the standard library."""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any


def dumps(value: object, default: Callable[[Any], object]) -> str:
    def plain(item: object) -> object:
        # As in orjson, a subclass such as pandas' Timestamp is left to `default`.
        if isinstance(item, date | time) and type(item) in (date, datetime, time):
            return item.isoformat()
        return default(item)

    return json.dumps(value, default=plain)


def loads(text: str) -> Any:
    """NaN and infinities, which JSON lacks, become null."""
    return json.loads(text, parse_constant=lambda _: None)
