"""Moves a term by whole weeks. Only the days in the schedule's text change."""

import re
from collections.abc import Iterator
from datetime import date, timedelta, tzinfo
from itertools import accumulate, product
from pathlib import Path

from coursesite.cache import write_whole
from coursesite.errors import CourseError
from coursesite.reading.course import read_course
from coursesite.reading.dates import day_of, monday_of, parse_date, parse_span
from coursesite.reading.pages import Page
from coursesite.reading.schedule import Schedule, parse_schedule
from coursesite.reading.term import YEARS
from coursesite.reading.yaml_file import Value

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_GAP = r"([\s,./-]+(?:of\s+)?)"
_PART = r"(\d{1,4}(?:st|nd|rd|th)?|[a-z]{3,9})"
_SPELT_DAY = re.compile(rf"(?<![\w:])(?={_PART}{_GAP}{_PART}{_GAP}{_PART}(?![\d:]))", re.I)


def shift(root: Path, to: str) -> list[str]:
    """Rewrites the schedule, and gives what to tell the instructor."""
    course = read_course(root)
    schedule = course.schedule
    if schedule.is_empty:
        raise CourseError("This course has no schedule to move.")
    target = day_of(parse_date(to, schedule.zone, None))
    if target.year not in YEARS[1:-3]:
        raise CourseError(f"A term can't start in the year {target.year}.")
    distance = monday_of(target) - schedule.first_monday
    week = f"the week of Monday {monday_of(target)}"
    if not distance:
        return [f"The term already starts in {week}."]

    # As bytes, so that line ends and a byte order mark stay.
    before = (root / schedule.file).read_bytes().decode()
    after = shifted(before, schedule, distance)
    moved = parse_schedule(after.lstrip("\ufeff"), schedule.file, [p.path for p in course.pages])
    write_whole((root / schedule.file).resolve(), after.encode())
    count = abs(distance.days) // 7
    report = [
        f"The term now starts in {week}: {count} week{'' if count == 1 else 's'} "
        + ("later." if distance.days > 0 else "earlier.")
    ]
    if days_off := list(_days_off(moved)):
        report += ["These days off moved too. Check them against the new calendar:", *days_off]
    if stayed := list(_not_moved(after, schedule.file, course.pages)):
        report += ["These dates did not move:", *stayed]
    return report


def shifted(text: str, schedule: Schedule, distance: timedelta) -> str:
    # The marks of the YAML count a CRLF as one sign, so places go by line and column.
    lines = re.split("(?<=[\n\x85\u2028\u2029])|(?<=\r)(?!\n)", text.removeprefix("\ufeff"))
    starts = list(accumulate(map(len, lines), initial=int(text.startswith("\ufeff"))))
    places = {}
    for value, _ in schedule.typed:
        first, last = value.node.start_mark, value.node.end_mark
        places[starts[first.line] + first.column, starts[last.line] + last.column] = value
    for (start, end), value in sorted(places.items(), reverse=True):
        old, new = _respelt(value, schedule.zone, distance)
        if old not in text[start:end]:
            raise value.error("Nothing was moved. Write this date on one line, as in 2027-02-09.")
        text = text[:start] + text[start:end].replace(old, new, 1) + text[end:]
    return text


def _respelt(value: Value, zone: tzinfo, distance: timedelta) -> tuple[str, str]:
    """The day as it is typed, and the new one: spelt alike, unless that could mean two days."""
    for match in _SPELT_DAY.finditer(value.text()):
        old = "".join(match.groups())
        if day := _day_in(old, zone):
            spellings = (*_alike(match.groups(), day, day + distance), str(day + distance))
            return old, next(new for new in spellings if _day_in(new, zone) == day + distance)
    raise value.error("Nothing was moved. Write this date as in 2027-02-09.")


def _day_in(text: str, zone: tzinfo) -> date | None:
    try:
        return day_of(parse_span(text, zone, None)[0])
    except CourseError:
        return None


def _alike(parts: tuple[str, ...], old: date, new: date) -> Iterator[str]:
    """Each way to write `new` that gives these parts for `old`."""
    was, now = _forms(old), _forms(new)
    # 12 Feb becomes 5 Mar, but 12/25 becomes 01/15.
    forms = sorted(was, reverse=any(part.isalpha() for part in parts))
    options = [
        [now[form] for form in forms if was[form].lower() == part.lower()] or [part]
        for part in parts
    ]
    return map("".join, product(*options))


def _forms(day: date) -> dict[str, str]:
    ending = "th" if day.day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return {form: f"{day:{form}}" for form in ("%Y", "%m", "%d", "%b", "%B")} | {
        "month": str(day.month),
        "day": str(day.day),
        "ordinal": f"{day.day}{ending}",
    }


def _days_off(schedule: Schedule) -> Iterator[str]:
    for meeting in schedule.meetings:
        if meeting.holiday:
            days = dict.fromkeys(map(day_of, (meeting.when, meeting.sessions[0].end)))
            span = " to ".join(f"{day:%a} {day}" for day in days)
            yield f"  {meeting.where}: {meeting.title}, {span}"
    for pattern in (*schedule.weekly, *schedule.office_hours):
        yield from (f"  {where}: {day:%a} {day}" for day, where in pattern.exceptions.items())


def _not_moved(text: str, name: str, pages: tuple[Page, ...]) -> Iterator[str]:
    for number, line in enumerate(text.splitlines(), 1):
        if days := _ISO_DAY.findall("".join(re.findall(r"(?:^|\s)#.*", line))):
            yield f"  {name}:{number}: {days[0]}, in a comment"
    for page in pages:
        if re.search(r"\d{4}", str(page.front.get("date", ""))):
            yield f"  {page.path}: {page.front['date']}, in the front matter"
