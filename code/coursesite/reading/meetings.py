"""Reads the meetings and deadlines of a schedule."""

import posixpath
import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta

from coursesite.errors import Location, did_you_mean
from coursesite.reading.dates import day_of, moment
from coursesite.reading.events import Deadline, Link, Meeting, Session
from coursesite.reading.term import Fields, Term, items_in, length_of, require, text_in
from coursesite.reading.text import folded
from coursesite.reading.weekly import Classes
from coursesite.reading.yaml_file import Value

KEYS = (
    *("date", "title", "pages", "links", "due", "release", "solutions", "holiday", "until"),
    *("minutes", "room", "section", "id"),
)


def days_off(entry: Value, term: Term) -> list[date]:
    """The days on which a meeting, if it is a holiday, cancels what is weekly."""
    fields = entry.mapping(KEYS)
    if not _is_holiday(fields) or "date" not in fields:
        return []
    if "section" in fields or fields["date"].is_mapping:
        raise entry.error("A holiday is for everyone. Use 'except' in one section's pattern.")
    first, _ = term.span(fields["date"])
    return term.days(first, fields["until"]) if "until" in fields else [day_of(first)]


def _is_holiday(fields: Fields) -> bool:
    return "holiday" in fields and fields["holiday"].flag()


class MeetingReader:
    def __init__(self, term: Term, classes: Classes, sources: list[str]) -> None:
        self.term = term
        self.classes = classes
        self.sources = sources
        self.by_spelling = {folded(posixpath.splitext(path)[0]): path for path in sources}
        self.by_spelling |= {folded(path): path for path in sources}
        self.seen: dict[object, Location] = {}
        self.names: Counter[str] = Counter()
        self.names_sections = not term.sections

    def meeting(self, entry: Value) -> Meeting:
        fields = entry.mapping(KEYS)
        require(entry, fields, "meeting", "date", "title")
        title, sessions = fields["title"].text(), self._sessions(fields)
        twin = (sessions[0].when, sessions[0].section, title)
        self._once(twin, entry, "This meeting", "Remove one, or mend its date.")
        self.names[title] += 1
        identifier = f"{title}#{self.names[title]}"
        if "id" in fields:
            identifier = fields["id"].text()
            self._once(("id", identifier), fields["id"], "This id", "Give each its own.")
        return Meeting(
            id=identifier,
            title=title,
            sessions=sessions,
            where=entry.where,
            pages=tuple(map(self._page, items_in(fields, "pages"))),
            links=tuple(map(_link, items_in(fields, "links"))),
            deadlines=tuple(self.deadline(due, identifier, title) for due in _dues(fields)),
            release=self._moment(fields.get("release")),
            solutions=self._moment(fields.get("solutions")),
            holiday=_is_holiday(fields),
        )

    def deadline(self, entry: Value, meeting_id: str = "", title: str = "") -> Deadline:
        """One of a meeting's, which gives it a title, or else one that stands alone."""
        fields = (
            entry.mapping(("date", "title", "section")) if entry.is_mapping else {"date": entry}
        )
        require(entry, fields, "deadline", *(["date"] if title else ["date", "title"]))
        section = self.term.section_in(fields, new=self.names_sections)
        name = meeting_id + text_in(fields, "title") + section
        self.names[f"due {name}"] += 1
        count = self.names[f"due {name}"]
        identifier = name if count == 1 else f"{name}#{count}"
        when = self.term.when(fields["date"])
        return Deadline(identifier, text_in(fields, "title", title), when, section)

    def _sessions(self, fields: Fields) -> tuple[Session, ...]:
        typed = fields["date"]
        if "until" in fields and not _is_holiday(fields):
            raise fields["until"].error("Only a holiday takes 'until'. Add 'holiday: true'.")
        if not typed.is_mapping:
            dates = {self.term.section_in(fields, new=self.names_sections): typed}
        elif "section" in fields or not typed.mapping():
            raise typed.error("Give either one date and a 'section', or a date for each section.")
        else:
            names = (Value(key, typed.start).text() for key, _ in typed.node.value)
            dates = {
                self.term.section(name, value, new=self.names_sections): value
                for name, value in zip(names, typed.mapping().values(), strict=True)
            }
        sessions = [each for pair in dates.items() for each in self._sessions_at(*pair, fields)]
        return tuple(sorted(sessions, key=lambda session: moment(session.when, self.term.zone)))

    def _sessions_at(self, section: str, value: Value, fields: Fields) -> list[Session]:
        when, ranged = self.term.span(value)
        if "until" in fields:
            days = self.term.days(when, fields["until"])
            return [Session(days[0], timedelta(days=len(days)))]
        weekly = [] if _is_holiday(fields) else self.classes.take(when, section)
        return [
            replace(
                session,
                length=length_of(fields, ranged) or session.length,
                room=text_in(fields, "room", session.room),
            )
            for session in weekly or [Session(when, section=section)]
        ]

    def _moment(self, value: Value | None) -> datetime | None:
        return moment(self.term.when(value, any_year=True), self.term.zone) if value else None

    def _page(self, value: Value) -> str:
        typed = value.text()
        if "://" in typed:
            raise value.error("An outside address belongs under 'links', not 'pages'.")
        spelling = posixpath.normpath(folded(typed)).lstrip("/")
        page = typed if typed in self.sources else self.by_spelling.get(spelling)
        if page is None:
            raise value.error(f"There is no page '{typed}'.{did_you_mean(typed, self.sources)}")
        self._once(page, value, f"'{page}'", "A page belongs to one meeting; remove one of them.")
        return page

    def _once(self, key: object, value: Value, what: str, fix: str) -> None:
        if key in self.seen:
            raise value.error(f"{what} is a duplicate of line {self.seen[key].line}. {fix}")
        self.seen[key] = value.where


def _dues(fields: Fields) -> list[Value]:
    # An empty `due:` stays in, to be reported.
    return (fields["due"].items() or [fields["due"]]) if "due" in fields else []


def _link(value: Value) -> Link:
    fields = value.mapping(("title", "url")) if value.is_mapping else {"url": value}
    if "url" not in fields:
        raise value.error("This link has no address. Add a line 'url: https://…'.")
    url = fields["url"].text()
    if not re.fullmatch(r"(https?://|mailto:)\S+", url, re.I):
        raise fields["url"].error(f"'{url}' must begin with https:// and hold no spaces.")
    return Link(text_in(fields, "title", url), url)
