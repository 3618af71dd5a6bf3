"""Dates and times as people type them. Whatever could mean two things is refused."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from coursesite.errors import CourseError, Location
from coursesite.language import Words

When = date | datetime
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_ADVICE = "Write it as 2027-02-09, or with a time as 2027-02-09 17:00."
_CLOCK = r"(\d{1,2})(?:[:.h](\d\d))?\s*([ap]\.?m\.?)?"
_RANGE = re.compile(
    rf"(?:^|(?<=[\s,T])){_CLOCK}\s*(?:-|\u2013|\u2014|to)\s*{_CLOCK}(?![\w:./-])", re.I
)
_NAMED_OFFSET = re.compile(r"\(?(?:UTC|GMT)\s*([-+\u2212])\s*(\d{1,2})(?::?(\d\d))?\)?", re.I)
# A range that passes midnight and is longer than this is a slip, as in 11:00-1:15.
_LONGEST_NIGHT = timedelta(hours=8)


def parse_date(text: str, zone: tzinfo, where: Location | None) -> When:
    """A day, or a moment in `zone` when the text has a time."""
    when, length = parse_span(text, zone, where)
    if length:
        raise CourseError(f"'{text}' is a range, and one time belongs here.", where)
    return when


def parse_span(text: str, zone: tzinfo, where: Location | None) -> tuple[When, timedelta | None]:
    """Also the length, when the text has a range such as 10:00-11:15."""
    try:
        rest, typed_zone = _without_offset(text)
        rest, length = _without_range(rest, zone)
        when = _iso(rest) or _parse_spelling(rest)
        if not isinstance(when, datetime):
            return when, None
        if not when.tzinfo:
            when = when.replace(tzinfo=typed_zone or zone)
        elif (when.utcoffset() or timedelta()) % timedelta(minutes=15):
            raise _Unclear("ends in something that is neither a time nor a time zone.")
        return when.astimezone(zone), length
    except _Unclear as fault:
        raise CourseError(f"'{text}' {fault}", where) from None
    except (ValueError, OverflowError, Warning):
        raise CourseError(f"'{text}' is not a date. {_ADVICE}", where) from None


def moment(when: When, zone: tzinfo) -> datetime:
    """A day begins at midnight."""
    return when if isinstance(when, datetime) else datetime.combine(when, time(), zone)


def day_of(when: When) -> date:
    return when.date() if isinstance(when, datetime) else when


def monday_of(when: When) -> date:
    return day_of(when) - timedelta(days=when.weekday())


def has_come(when: datetime, now: datetime) -> bool:
    # Python compares two times of one zone by the wall clock, and can't convert the year 9999.
    return when.timestamp() <= now.timestamp()


def spoken(when: When) -> str:
    """In English, for messages to the instructor."""
    return Words().date(when)


def weekday_number(name: str) -> int | None:
    """Monday is 0. Any beginning of two letters or more will do, and so will a plural."""
    typed = name.lower().rstrip(".").replace("days", "day")
    days = (number for number, day in enumerate(WEEKDAYS) if day.startswith(typed))
    return next(days, None) if len(typed) > 1 else None


class _Unclear(Exception):
    """The rest of a sentence that begins with the text."""


def _without_offset(text: str) -> tuple[str, tzinfo | None]:
    """UTC+2 is two hours east. dateutil, like POSIX, would take it for west."""
    if not (match := _NAMED_OFFSET.search(text)):
        return text, None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return text.replace(match[0], "").strip(), timezone(offset if match[1] == "+" else -offset)


def _without_range(text: str, zone: tzinfo) -> tuple[str, timedelta | None]:
    """Leaves the range's start in the text."""
    # Bare numbers, as in "9-2 2027", are a range only at the end.
    ranges = (m for m in _RANGE.finditer(text) if any(m.group(2, 3, 5, 6)) or m.end() == len(text))
    if not (match := next(ranges, None)):
        return text, None
    end = _since_midnight(*match.group(4, 5, 6))
    start = _since_midnight(match[1], match[2], match[3] or match[6])
    if match[6] and not match[3] and start > end:  # As in 11-1pm.
        start = (start + timedelta(hours=12)) % timedelta(days=1)
    length = (end - start) % timedelta(days=1)
    is_range = bool(length) and (start < end or length <= _LONGEST_NIGHT)

    # In 2027-02-09T10:00-06:00 the dash begins an offset.
    if isinstance(as_iso := _iso(text), datetime):
        has_t = "T" in text
        is_local = as_iso.utcoffset() == as_iso.replace(tzinfo=zone).utcoffset()
        if (has_t and is_local) or (not is_range and (has_t or is_local)):
            return text, None
        if has_t and end <= timedelta(hours=12) and not end % timedelta(minutes=30):
            raise _Unclear("may end in a time or in an offset. Write 'to' or 'UTC-' for the dash.")
    if not is_range:
        raise _Unclear("ends before it begins. Use the 24-hour clock, as in 11:00-13:15.")
    clock = f"{datetime.min + start:%H:%M}"
    return f"{text[: match.start()]}{clock} {text[match.end() :]}".strip(), length


def _since_midnight(hour: str, minute: str | None, half: str | None) -> timedelta:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > 24 * 60:
        raise ValueError(hour)
    if half and hours <= 12:
        hours = hours % 12 + (12 if half[0] in "pP" else 0)
    return timedelta(hours=hours, minutes=minutes)


def _iso(text: str) -> When | None:
    if re.match(r"\d{4}-\d\d-\d\d($|[ T]\d\d:)", text):
        with suppress(ValueError):
            return date.fromisoformat(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    return None


def _parse_spelling(text: str) -> When:
    from dateutil import parser

    def read(default: datetime, dayfirst: bool = False) -> datetime:
        with warnings.catch_warnings(action="error"):
            return parser.parse(text, default=default, dayfirst=dayfirst)

    if re.search(r"\d\s*([ap]m\s+)?(?![AP]M\b|UTC\b)[A-Z]{2,5}([-+][\d:]+)?$", text):
        raise _Unclear("names a time zone. Leave it out, since 'timezone' sets it, or write UTC+2.")
    # Whatever the text leaves out comes from the default, so two defaults reveal it.
    first, second = read(datetime(2000, 1, 1)), read(datetime(2004, 3, 15, 1))
    swapped = read(datetime(2000, 1, 1), dayfirst=not re.match(r"\D*\d{4}", text))
    if first.date() != second.date() or str(first.year) not in text:
        raise _Unclear(f"needs a day, a month and a full year. {_ADVICE}")
    if first != swapped:
        raise _Unclear(
            f"is ambiguous. Write {first.date()} for {spoken(first.date())}, "
            f"or {swapped.date()} for {spoken(swapped.date())}."
        )
    named = [day for day in WEEKDAYS if re.search(rf"\b{day[:3]}", text, re.I)]
    if named and named != [WEEKDAYS[first.weekday()]]:
        raise _Unclear(f"names the wrong day: {first.date()} is a {first:%A}.")
    return first if first.hour == second.hour else first.date()
