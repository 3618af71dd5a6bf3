"""Reads a number as people type it. labs/web/numbers.js does the same for the page."""

import math
import re

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.ASCII)
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def to_number(text: str) -> float | None:
    """Takes 0.5, .5, 0,5, −0.5, 1,000, 5e-1, 1/2 and 50%."""
    plain = re.sub("[−–]", "-", "".join(text.split()))
    digits = plain.removesuffix("%")
    parts = digits.replace(",", "" if _GROUPED.fullmatch(digits) else ".").split("/")
    if len(parts) > 2 or not all(map(_PLAIN.fullmatch, parts)):
        return None
    top, bottom, *_ = *map(float, parts), 1.0
    number = top / bottom / (1 if digits == plain else 100) if bottom else math.inf
    return number if math.isfinite(number) else None
