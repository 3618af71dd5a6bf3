"""The schedule as ICS feeds: one for the whole course, and one for each section."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from coursesite.cache import Cache, Record, digest
from coursesite.fingerprints import of_tool
from coursesite.language import Words
from coursesite.reading.dates import When, monday_of
from coursesite.reading.events import Meeting, Session
from coursesite.rendering.timetable import (
    feed_files,
    office_hours_title,
    section_label,
    title_of,
)
from coursesite.visibility.audience import Edition

# The stamp of an event that was never revised. A fixed one keeps equal schedules equal.
_FIRST_STAMP = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class _Event:
    uid: str
    summary: str
    start: When
    end: When | None
    section: str
    room: str = ""
    description: str = ""


def calendars(edition: Edition, cache: Cache) -> dict[str, str]:
    """Path -> digest in the cache. `revisions.py` then marks what has changed."""
    settings, schedule = edition.course.settings, edition.course.schedule
    if schedule.is_empty:
        return {}
    events = [*_of_meetings(edition), *_of_deadlines(edition), *_of_office_hours(edition)]
    paths = feed_files(schedule)

    def write() -> Record[None]:
        files = {}
        for section, path in paths.items():
            wanted = [event for event in events if not section or event.section in ("", section)]
            title = _labelled(settings.title, section, settings.words)
            files[path] = cache.put(_feed(title, str(schedule.zone), wanted))
        return Record(None, files)

    facts = (events, paths, settings.title, settings.words, schedule.zone)
    return cache.remember(digest("calendar", of_tool("assembly"), *facts), write).files


def _feed(title: str, zone: str, events: list[_Event]) -> bytes:
    from icalendar import Calendar, Event

    feed = Calendar()
    feed.add("prodid", "-//coursesite//schedule//EN")
    feed.add("version", "2.0")
    feed.add("x-wr-calname", title)
    feed.add("x-wr-timezone", zone)
    # How often a subscriber should look again: in the standard's words, and in Outlook's.
    feed.add("refresh-interval", timedelta(hours=6), parameters={"value": "DURATION"})
    feed.add("x-published-ttl", "PT6H")
    for event in events:
        entry = Event()
        properties = {
            "uid": event.uid,
            "dtstamp": _FIRST_STAMP,
            "summary": event.summary,
            "dtstart": _in_utc(event.start),
            "dtend": event.end and _in_utc(event.end),
            "location": event.room,
            "description": event.description,
        }
        for name, value in properties.items():
            if value:
                entry.add(name, value)
        entry.add("sequence", 0)
        feed.add_component(entry)
    return bytes(feed.to_ical())


def _in_utc(when: When) -> When:
    """Every calendar reads UTC alike."""
    return when.astimezone(UTC) if isinstance(when, datetime) else when


def _of_meetings(edition: Edition) -> Iterator[_Event]:
    words = edition.course.settings.words
    for meeting in edition.course.schedule.meetings:
        for session in meeting.sessions:
            name = f"{meeting.id}, {session.section}" if session.section else meeting.id
            yield _of_session(session, name, title_of(meeting, words), edition, meeting)


def _of_office_hours(edition: Edition) -> Iterator[_Event]:
    schedule, words = edition.course.schedule, edition.course.settings.words
    seen: Counter[str] = Counter()
    for pattern in schedule.office_hours:
        held = set(pattern.held(schedule.holidays))
        for session in pattern.sessions:
            week = (monday_of(session.when) - schedule.first_monday).days // 7
            turn = f"office hours#{pattern.title}#{session.section}#{week}"
            seen[turn] += 1
            if session in held:
                title = office_hours_title(pattern, words)
                yield _of_session(session, f"{turn}#{seen[turn]}", title, edition, None)


def _of_session(
    session: Session, name: str, title: str, edition: Edition, meeting: Meeting | None
) -> _Event:
    end = session.end if isinstance(session.end, datetime) else session.end + timedelta(days=1)
    summary = _labelled(title, session.section, edition.course.settings.words)
    uid, about = _uid(name, edition), _description(meeting, edition)
    return _Event(uid, summary, session.when, end, session.section, session.room, about)


def _of_deadlines(edition: Edition) -> Iterator[_Event]:
    schedule, words = edition.course.schedule, edition.course.settings.words
    owners = {due: meeting for meeting in schedule.meetings for due in meeting.deadlines}
    for due in schedule.deadlines:
        yield _Event(
            uid=f"due-{_uid(due.id, edition)}",
            summary=_labelled(words("Due: {title}", title=due.title), due.section, words),
            start=due.when,
            end=None if isinstance(due.when, datetime) else due.when + timedelta(days=1),
            section=due.section,
            description=_description(owners.get(due), edition),
        )


def _uid(name: str, edition: Edition) -> str:
    return f"{digest(edition.course.settings.id, name)[:24]}@coursesite"


def _labelled(title: str, section: str, words: Words) -> str:
    return f"{title} ({section_label(section, words)})" if section else title


def _description(meeting: Meeting | None, edition: Edition) -> str:
    if not meeting:
        return ""
    url = edition.course.settings.url
    pages = filter(edition.shows, (edition.by_path[path] for path in meeting.pages))
    lines = [f"{page.title} {url and url + quote(page.output())}".strip() for page in pages]
    return "\n".join([*lines, *(f"{link.title} {link.url}" for link in meeting.links)])
