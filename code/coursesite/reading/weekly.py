"""Classes and office hours that come round every week."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from coursesite.errors import Location
from coursesite.reading.dates import When, day_of, monday_of, weekday_number
from coursesite.reading.events import Meeting, Session
from coursesite.reading.term import (
    MAX_TERM,
    Term,
    items_in,
    length_of,
    on_day,
    require,
    text_in,
)
from coursesite.reading.yaml_file import Value

KEYS = ("days", "time", "minutes", "room", "section", "title", "start", "end", "except")


@dataclass(frozen=True)
class Pattern:
    title: str
    sessions: tuple[Session, ...]
    """From its start to its end, exceptions included. There is at least one."""
    exceptions: dict[date, Location]
    where: Location
    has_own_dates: bool

    def held(self, holidays: Collection[date]) -> list[Session]:
        off = {*self.exceptions, *holidays}
        return [session for session in self.sessions if day_of(session.when) not in off]


def read_pattern(entry: Value, term: Term, *, is_class: bool) -> Pattern:
    fields = entry.mapping(KEYS)
    require(entry, fields, "pattern", "days", "time")
    start = term.day(fields["start"]) if "start" in fields else term.start
    end = term.day(fields["end"]) if "end" in fields else term.end
    if not start or not end:
        raise entry.error("Add the term's 'start:' and 'end:' dates at the top of the file.")
    if end - start > MAX_TERM:
        raise entry.error(f"It runs from {start} to {end}, and two years is the most.")
    weekdays = _weekdays(fields["days"])
    every_day = (start + timedelta(days=count) for count in range((end - start).days + 1))
    days = [day for day in every_day if day.weekday() in weekdays]
    if not days:
        raise entry.error(f"None of its days falls from {start} to {end}.")

    exceptions = {}
    for value in items_in(fields, "except"):
        if (day := term.day(value)) not in days:
            raise value.error(f"This pattern does not meet on {day:%A} {day}.")
        exceptions[day] = value.where
    room, section = text_in(fields, "room"), term.section_in(fields, new=is_class)
    times = (on_day(day, fields["time"].text(), term.zone, fields["time"]) for day in days)
    sessions = (Session(when, length_of(fields, length), room, section) for when, length in times)
    has_own_dates = (start, end) != (term.start, term.end)
    return Pattern(
        text_in(fields, "title"), tuple(sessions), exceptions, entry.where, has_own_dates
    )


def _weekdays(value: Value) -> set[int]:
    found = set()
    for item in value.items():
        for name in re.split(r"\s+and\s+|[\s,/&]+", item.text()):
            if (number := weekday_number(name)) is None:
                raise item.error(f"'{name}' is not a weekday. List each one, as in [Tue, Thu].")
            found.add(number)
    return found


@dataclass(frozen=True)
class _Turn:
    """The first, second or later class of a week. Sections do the same work at the same turn."""

    title: str
    monday: date
    number: int


class Classes:
    """Gives meetings their times and rooms, and makes meetings of the classes that are left."""

    def __init__(self, patterns: list[Pattern], holidays: Collection[date]) -> None:
        self.patterns = patterns
        self.held = {session for pattern in patterns for session in pattern.held(holidays)}
        self.taken: set[Session] = set()
        weeks = defaultdict(list)
        for pattern in patterns:
            for session in pattern.sessions:
                weeks[pattern.title, session.section, monday_of(session.when)].append(session)
        self.turns: dict[_Turn, list[Session]] = defaultdict(list)
        self.turn_of: dict[Session, _Turn] = {}
        for (title, _, monday), sessions in weeks.items():
            for number, session in enumerate(sorted(sessions, key=lambda each: each.when)):
                self.turn_of[session] = _Turn(title, monday, number)
                self.turns[self.turn_of[session]].append(session)

    def take(self, when: When, section: str) -> list[Session]:
        """The class at that time or on that day. Without `section`, also the other sections'."""
        found = [
            session
            for session in self.turn_of
            if session in self.held
            and when == (session.when if isinstance(when, datetime) else day_of(session.when))
            and section in ("", session.section)
        ]
        if not found:
            return []
        first = min(found, key=lambda session: session in self.taken)
        alike = [first] if section else self.turns[self.turn_of[first]]
        sessions = [session for session in alike if session in self.held]
        self.taken.update(sessions)
        return sessions

    def left_over(self) -> Iterator[Meeting]:
        if not self.patterns:
            return
        first = min(turn.monday for turn in self.turns)
        free = self.held - self.taken
        for turn, sessions in self.turns.items():
            if left := sorted(filter(free.__contains__, sessions), key=lambda each: each.when):
                name = f"{turn.title}#week {(turn.monday - first).days // 7}#{turn.number}"
                yield Meeting(name, turn.title, tuple(left), self.patterns[0].where)
