"""The week-by-week table."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from coursesite.cache import Cache, Record, digest
from coursesite.errors import Location
from coursesite.fingerprints import of_tool
from coursesite.language import Words
from coursesite.reading.dates import When, day_of, moment, monday_of
from coursesite.reading.events import Deadline, Link, Meeting, Session
from coursesite.reading.inline import as_markdown
from coursesite.reading.markdown import Div, Node, generated, raw, rewrite, walk
from coursesite.reading.pages import Page
from coursesite.reading.schedule import Schedule
from coursesite.reading.weekly import Pattern
from coursesite.tools.templates import fill
from coursesite.visibility.audience import Edition

CALENDAR = "schedule.ics"


@dataclass(frozen=True)
class _Time:
    day: date
    text: str
    place: str


@dataclass(frozen=True)
class _Item:
    """A line under a meeting's title."""

    text: str
    kind: str = ""
    url: str = ""
    formats: list[Link] = field(default_factory=list)
    lab: str = ""


@dataclass(frozen=True)
class _Row:
    begins: datetime
    times: list[_Time]
    title: str
    kind: str
    items: list[_Item] = field(default_factory=list)


@dataclass(frozen=True)
class _Week:
    number: int
    first: date
    last: date
    is_current: bool
    rows: list[_Row]


@dataclass(frozen=True)
class _Feed:
    section: str
    file: str
    webcal: str
    """Empty while the site's address is unknown. A script then works it out."""


def with_timetable(nodes: list[Node], page: Page, edition: Edition, cache: Cache) -> list[Node]:
    """Fills `::: {#schedule}`. A home page without one gets the table at its end."""

    def is_place(node: Node) -> bool:
        return isinstance(node, Div) and "schedule" in (
            node.attributes.id,
            *node.attributes.classes,
        )

    def filled(node: Node) -> list[Node] | None:
        return [raw(_table(page, edition, cache), "html", node.where)] if is_place(node) else None

    if edition.course.schedule.is_empty:
        return nodes
    if page.stem == "index" and not any(map(is_place, walk(nodes))):
        words = edition.course.settings.words
        heading = f"## {as_markdown(words('Schedule'))} {{#schedule}}"
        nodes = nodes + generated(f"{heading}\n\n::: {{.schedule}}\n:::", Location(page.path))
    return rewrite(nodes, filled)


def feed_files(schedule: Schedule) -> dict[str, str]:
    """Section -> the path of its calendar. The empty section stands for all of them."""
    files = {"": CALENDAR}
    for section in schedule.sections:
        name = "-".join(re.findall(r"\w+", section.lower()))
        if not name or f"schedule-{name}.ics" in files.values():
            name += digest(section)[:6]
        files[section] = f"schedule-{name}.ics"
    return files


def title_of(meeting: Meeting, words: Words) -> str:
    if meeting.holiday:
        return words("No class: {title}", title=meeting.title)
    return meeting.title or words("Class")


def office_hours_title(pattern: Pattern, words: Words) -> str:
    if pattern.title:
        return words("Office hours: {title}", title=pattern.title)
    return words("Office hours")


def section_label(section: str, words: Words) -> str:
    """A name such as A or 002 needs a word before it, and 'Evening group' does not."""
    return words("Section {name}", name=section) if 0 < len(section) <= 3 else section


def _table(page: Page, edition: Edition, cache: Cache) -> str:
    settings, schedule = edition.course.settings, edition.course.schedule
    words = settings.words
    webcal = re.sub("^https?", "webcal", settings.url)
    feeds = [
        _Feed(section_label(section, words), page.to_root + path, webcal and webcal + path)
        for section, path in ((s, quote(file)) for s, file in feed_files(schedule).items())
    ]
    values = {
        "words": words,
        "course": settings.id,
        "zone": str(schedule.zone),
        "follows_clock": edition.follows_clock,
        "weekly": [_summary(p, p.title or words("Classes"), words) for p in schedule.weekly]
        + [_summary(p, office_hours_title(p, words), words) for p in schedule.office_hours],
        "weeks": _weeks(page, edition),
        "feeds": feeds[1:] + feeds[:1],
    }

    def write() -> Record[str]:
        return Record(fill(Path(__file__).with_name("timetable.html"), **values))

    return cache.remember(digest("timetable", of_tool("rendering"), values), write, str).data


def _summary(pattern: Pattern, title: str, words: Words) -> tuple[str, str]:
    first = pattern.sessions[0]
    one_of_each = {session.when.weekday(): session.when for session in pattern.sessions}
    days = ", ".join(words.weekday(when) for _, when in sorted(one_of_each.items()))
    times = f"{days} {first.when:%H:%M}{_until(first, words)}"
    ends = (words.date(day_of(each.when), year=False) for each in (first, pattern.sessions[-1]))
    span = " \N{EN DASH} ".join(ends) if pattern.has_own_dates else ""
    return _joined(title, section_label(first.section, words)), _joined(times, first.room, span)


def _weeks(page: Page, edition: Edition) -> list[_Week]:
    schedule = edition.course.schedule
    words = edition.course.settings.words
    rows = [_meeting_row(meeting, page, edition) for meeting in schedule.meetings]
    for due in schedule.deadlines:
        times = [_time(Session(due.when, section=due.section), words)]
        title = words("Due: {title}", title=due.title)
        rows.append(_Row(moment(due.when, schedule.zone), times, title, "due"))
    rows.sort(key=lambda row: row.begins)
    this_week = monday_of(edition.now.astimezone(schedule.zone))
    return [
        _Week(
            number=(monday - schedule.first_monday).days // 7 + 1,
            first=monday,
            last=monday + timedelta(days=6),
            is_current=monday == this_week,
            rows=list(group),
        )
        for monday, group in groupby(rows, lambda row: monday_of(row.begins))
    ]


def _meeting_row(meeting: Meeting, home: Page, edition: Edition) -> _Row:
    words = edition.course.settings.words
    items: list[_Item] = []
    for page in (edition.by_path[path] for path in meeting.pages):
        if edition.shows(page):
            items.append(_page_item(page, home, words))
        elif arrival := edition.arrival(page):
            text = words("Materials available {date}", date=words.date(arrival))
            if _Item(text, "more") not in items:
                items.append(_Item(text, "more"))
    items += [_Item(link.title, url=link.url) for link in meeting.links]
    items += [_Item(_due_text(due, meeting, words), "due") for due in meeting.deadlines]
    return _Row(
        begins=moment(meeting.when, edition.course.schedule.zone),
        times=[_time(session, words) for session in meeting.sessions],
        title=title_of(meeting, words),
        kind="holiday" if meeting.holiday else "",
        items=items,
    )


def _page_item(page: Page, home: Page, words: Words) -> _Item:
    formats = [Link(words(label), home.to_root + quote(to)) for label, to in page.outputs.items()]
    return _Item(
        page.title,
        url=home.to_root + quote(page.output()),
        formats=formats if len(formats) > 1 else [],
        lab=page.path if page.is_lab else "",
    )


def _due_text(due: Deadline, meeting: Meeting, words: Words) -> str:
    when = _date(due.when, words)
    if due.title == meeting.title:
        text = words("Due {date}", date=when)
    else:
        text = words("{title}: due {date}", title=due.title, date=when)
    return _joined(text, section_label(due.section, words))


def _time(session: Session, words: Words) -> _Time:
    place = _joined(section_label(session.section, words), session.room)
    return _Time(day_of(session.when), _date(session.when, words) + _until(session, words), place)


def _until(session: Session, words: Words) -> str:
    if isinstance(session.end, datetime):
        return f"\N{EN DASH}{session.end:%H:%M}" if session.length else ""
    return f" \N{EN DASH} {_date(session.end, words)}" if session.end != session.when else ""


def _date(when: When, words: Words) -> str:
    return words.date(when, year=False, weekday=True)


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
