"""Finds and reads the schedule."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, tzinfo
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo, available_timezones

from coursesite.errors import CourseError, Location, Problems, did_you_mean
from coursesite.reading.dates import When, day_of, moment, monday_of
from coursesite.reading.events import Deadline, Meeting
from coursesite.reading.meetings import MeetingReader, days_off
from coursesite.reading.term import Term, items_in
from coursesite.reading.text import folded, read_text
from coursesite.reading.weekly import Classes, Pattern, read_pattern
from coursesite.reading.yaml_file import Value, parse_yaml

Item = TypeVar("Item")

FILE_NAMES = ("schedule.yml", "schedule.yaml")
KEYS = ("timezone", "start", "end", "weekly", "office-hours", "meetings", "deadlines")
MAX_PATTERNS = 200
# A file with anything like one of these keys is ours, so that a slip releases nothing.
_OUR_KEYS = ("timezone", "meetings", "weekly")


@dataclass(frozen=True)
class Schedule:
    file: str = ""
    """Empty when the course has no schedule of ours."""
    zone: tzinfo = UTC
    meetings: tuple[Meeting, ...] = ()
    """In order of date."""
    deadlines: tuple[Deadline, ...] = ()
    """The meetings' and those that stand alone, in order of date."""
    weekly: tuple[Pattern, ...] = ()
    office_hours: tuple[Pattern, ...] = ()
    holidays: frozenset[date] = frozenset()
    sections: tuple[str, ...] = ()
    start: date | None = None
    typed: tuple[tuple[Value, When], ...] = field(default=(), compare=False, repr=False)
    """Each date that the file spells out."""

    def meeting_of(self, page: str) -> Meeting | None:
        return self._by_page.get(page)

    @property
    def is_empty(self) -> bool:
        return not (self.meetings or self.deadlines or self.office_hours)

    @cached_property
    def days(self) -> list[date]:
        """Those with a meeting or a deadline, in order."""
        times = [session.when for meeting in self.meetings for session in meeting.sessions]
        return sorted(set(map(day_of, times + [due.when for due in self.deadlines])))

    @property
    def first_monday(self) -> date:
        """Of week 1."""
        if first := self.start or (self.meetings and self.meetings[0].when):
            return monday_of(first)
        return monday_of(min(day_of(when) for _, when in self.typed))

    @cached_property
    def _by_page(self) -> dict[str, Meeting]:
        return {page: meeting for meeting in self.meetings for page in meeting.pages}


def schedule_file(root: Path) -> str:
    """Ours is `_schedule.yml` in a course whose `schedule.yml` is for something else."""
    present = sorted(path.name for path in root.iterdir() if path.is_file())
    for prefix in ("_", ""):
        wanted = [prefix + name for name in FILE_NAMES]
        names = [name for name in present if folded(name) in wanted and _is_ours(root, name)]
        if len(names) > 1:
            raise CourseError(f"There is also {names[1]}. Keep one schedule.", Location(names[0]))
        if names:
            return names[0]
    return ""


def _is_ours(root: Path, name: str) -> bool:
    # By its words, not its structure, which a slip of indentation may have broken.
    keys = set(re.findall(r"([\w-]+)[\"']?\s*:", read_text(root, name).lower()))
    if {"pages", "date"} <= keys and keys & {"release", "solutions"}:
        return True
    document = parse_yaml(read_text(root, name), Location(name, 1))
    if not document.is_mapping:
        return not document.items()  # All of ours may have been commented out.
    return any(get_close_matches(key, _OUR_KEYS, cutoff=0.8) for key in document.mapping())


def read_schedule(root: Path, sources: list[str]) -> Schedule:
    """`sources` are the files that a meeting may name as pages."""
    name = schedule_file(root)
    return parse_schedule(read_text(root, name), name, sources) if name else Schedule()


def parse_schedule(text: str, name: str, sources: list[str]) -> Schedule:
    document = parse_yaml(text, Location(name, 1))
    top = document.mapping(KEYS)
    if "timezone" not in top:
        raise document.error("The time zone is missing. Add a line like timezone: America/Chicago")
    term = Term(_zone(top["timezone"]))
    if "start" in top:
        term.start = term.day(top["start"])
    if "end" in top:
        term.end = term.day(top["end"])
    if sum(len(items_in(top, key)) for key in ("weekly", "office-hours")) > MAX_PATTERNS:
        raise document.error(f"A schedule may have {MAX_PATTERNS} weekly patterns at most.")
    problems = Problems()

    def each(key: str, read: Callable[[Value], Item]) -> list[Item]:
        found = []
        for entry in items_in(top, key):
            with problems.noted():
                found.append(read(entry))
        return found

    weekly = each("weekly", lambda entry: read_pattern(entry, term, is_class=True))
    problems.stop_if_any()
    holidays = frozenset().union(*each("meetings", lambda entry: days_off(entry, term)))
    classes = Classes(weekly, holidays)
    reader = MeetingReader(term, classes, sources)
    meetings = [*each("meetings", reader.meeting), *classes.left_over()]
    deadlines = [due for meeting in meetings for due in meeting.deadlines]
    deadlines += each("deadlines", reader.deadline)
    office_hours = each("office-hours", lambda entry: read_pattern(entry, term, is_class=False))
    problems.stop_if_any()
    return Schedule(
        file=name,
        zone=term.zone,
        meetings=tuple(sorted(meetings, key=lambda meeting: moment(meeting.when, term.zone))),
        deadlines=tuple(sorted(deadlines, key=lambda due: moment(due.when, term.zone))),
        weekly=tuple(weekly),
        office_hours=tuple(office_hours),
        holidays=holidays,
        sections=tuple(term.sections),
        start=term.start,
        typed=tuple(term.typed),
    )


def _zone(value: Value) -> ZoneInfo:
    name = value.text().replace(" ", "_")
    # The nearest name, Etc/GMT+2, lies two hours west of Greenwich.
    if re.fullmatch(r"(utc|gmt)?_?[-+]_?0?[1-9][\d:]*", name, re.I):
        raise value.error("Name a place, such as Europe/Athens, so that summer time is followed.")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() in known:
        return ZoneInfo(known[name.lower()])
    hint = did_you_mean(name, known.values()) or " Use a name such as America/Chicago."
    raise value.error(f"Unknown time zone '{name}'.{hint}")
