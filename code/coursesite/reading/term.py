"""Reads the values of a schedule that depend on its term: dates, lengths and sections."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo

from coursesite.errors import CourseError, did_you_mean
from coursesite.reading.dates import When, day_of, monday_of, parse_span, weekday_number
from coursesite.reading.yaml_file import Value

YEARS = range(1900, 2200)
MAX_TERM = timedelta(weeks=106)
Fields = dict[str, Value]
_IN_WEEK = re.compile(r"week\s+(\d{1,3})[\s,]+([a-z]+)\.?[\s,]*(.*)", re.I)


@dataclass
class Term:
    zone: tzinfo
    start: date | None = None
    end: date | None = None
    sections: list[str] = field(default_factory=list)
    typed: list[tuple[Value, When]] = field(default_factory=list)
    """Each date that the file spells out, for moving the term."""

    def span(self, value: Value, *, any_year: bool = False) -> tuple[When, timedelta | None]:
        if value.text().lower().startswith("week"):
            return self._in_week(value)
        when, length = parse_span(value.text(), self.zone, value.where)
        if when.year in YEARS:
            self.typed.append((value, when))
        elif not any_year:
            raise value.error(f"The year must be from {YEARS[0]} to {YEARS[-1]}, not {when.year}.")
        return when, length

    def when(self, value: Value, *, any_year: bool = False) -> When:
        when, length = self.span(value, any_year=any_year)
        if length:
            raise value.error(f"'{value.text()}' is a range, and one time belongs here.")
        return when

    def day(self, value: Value) -> date:
        if isinstance(when := self.when(value), datetime):
            raise value.error("A day belongs here, without a time.")
        return when

    def days(self, first: When, until: Value) -> list[date]:
        """From one day to another, both included."""
        length = self.day(until) - day_of(first)
        if not timedelta() <= length <= MAX_TERM:
            raise until.error(f"This must be from {day_of(first)} to two years after it.")
        return [day_of(first) + timedelta(days=count) for count in range(length.days + 1)]

    def section(self, typed: str, value: Value, *, new: bool = False) -> str:
        """As it was first spelt. With weekly patterns, only they can name a new one."""
        for name in self.sections:
            if name.casefold() == typed.casefold():
                return name
        if not new:
            known = f" The sections are {', '.join(self.sections)}." if self.sections else ""
            hint = did_you_mean(typed, self.sections) or known
            raise value.error(f"No class has the section '{typed}'.{hint}")
        self.sections.append(typed)
        return typed

    def section_in(self, fields: Fields, *, new: bool = False) -> str:
        value = fields.get("section")
        return self.section(value.text(), value, new=new) if value else ""

    def _in_week(self, value: Value) -> tuple[When, timedelta | None]:
        match = _IN_WEEK.fullmatch(value.text())
        if not match or (weekday := weekday_number(match[2])) is None:
            raise value.error("Write a day of the term as in 'week 3 Tue' or 'week 3 Tue 17:00'.")
        if not self.start:
            raise value.error("To count weeks, add a line like 'start: 2027-02-08' at the top.")
        day = monday_of(self.start) + timedelta(weeks=int(match[1]) - 1, days=weekday)
        return on_day(day, match[3], self.zone, value) if match[3] else (day, None)


def on_day(day: date, clock: str, zone: tzinfo, value: Value) -> tuple[datetime, timedelta | None]:
    try:
        when, length = parse_span(f"{day} {clock}", zone, None)
    except CourseError:
        when, length = day, None
    if not isinstance(when, datetime):
        raise value.error(f"'{clock}' is not a time. Write it as 10:00, or as 10:00-11:15.")
    return when, length


def length_of(fields: Fields, ranged: timedelta | None) -> timedelta | None:
    """From a range of times, or else from `minutes`."""
    if not (minutes := fields.get("minutes")):
        return ranged
    if not re.fullmatch(r"[1-9]\d{0,3}", minutes.text()):
        raise minutes.error("'minutes' takes a whole number, such as 75.")
    length = timedelta(minutes=int(minutes.text()))
    if ranged and ranged != length:
        raise minutes.error(f"The times give {ranged.seconds // 60} minutes. Remove this line.")
    return length


def text_in(fields: Fields, key: str, default: str = "") -> str:
    return fields[key].text() if key in fields else default


def items_in(fields: Fields, key: str) -> list[Value]:
    return fields[key].items() if key in fields else []


def require(entry: Value, fields: Fields, what: str, *keys: str) -> None:
    for key in keys:
        if key not in fields:
            raise entry.error(f"This {what} has no {key}. Add a line '{key}: …'.")
