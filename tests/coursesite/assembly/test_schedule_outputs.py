from datetime import UTC, date, datetime

import pytest
from icalendar import Calendar
from lxml import html

from coursesite.assembly.calendar import calendars
from coursesite.assembly.revisions import with_revisions
from coursesite.build import Request, begin
from coursesite.rendering.project import configuration
from support import SETTINGS, make_course, prepared

pytestmark = pytest.mark.unit
SCHEDULE = """\
timezone: America/Chicago
meetings:
  - date: 2027-03-09 10:00
    minutes: 75
    title: "A; <b>&, c"
    pages: [lectures/a.qmd]
    due: 2027-03-16 17:00
  - {date: 2027-03-16, title: Break, holiday: true}
  - date: 2027-03-23
    title: B
    pages: [lectures/b.qmd]
    links: [{title: Book, url: "https://example.org/?a=1&b=2"}]
"""


TWO_SECTIONS = """\
timezone: America/Chicago
start: 2027-03-08
end: 2027-03-18
weekly:
  - {days: Mon, time: 10:00-11:15, room: Hall 2, section: A}
  - {days: Tue, time: 18:00-19:15, room: Annex, section: Evening group}
office-hours:
  - {title: Ada, days: Thu, time: 14:00-15:00, room: Room 12, except: 2027-03-11}
meetings:
  - date: 2027-03-08
    title: One
    pages: [lectures/a.qmd]
    due:
      - {title: Quiz, date: 2027-03-12 17:00}
      - {title: Essay, date: 2027-03-12 18:00, section: A}
deadlines:
  - {title: Project, date: 2027-04-02}
"""


def feeds(root, schedule, settings=""):
    """Builds the calendars over those of the last call."""
    pages = {"lectures/a.qmd": "", "lectures/b.qmd": ""}
    make_course(root, {"schedule.yml": schedule, "_quarto.yml": SETTINGS + settings, **pages})
    edition, context = begin(Request(root))
    files = with_revisions(calendars(edition, context.cache), root / "_site", context.cache)
    context.cache.export(files, root / "_site")
    parsed = {path: Calendar.from_ical(context.cache.read(blob)) for path, blob in files.items()}
    return {path: {str(e["summary"]): e for e in feed.events} for path, feed in parsed.items()}


def table_of(root, as_of):
    documents, _ = prepared(root, as_of=as_of)
    return html.fromstring(documents["index.qmd"].text.partition("{=html}")[2])


def views(root, schedule):
    events = feeds(root, schedule)["schedule.ics"]
    edition, _ = begin(Request(root))
    lectures = configuration(edition)["website"]["sidebar"]["contents"][1]["contents"]
    return events, table_of(root, "2027-03-21 23:30"), [entry["text"] for entry in lectures]


def test_feed_table_and_navigation(tmp_path):
    events, table, order = views(tmp_path, SCHEDULE)
    # Chicago is at UTC-6 until 14 March 2027, and at UTC-5 after.
    assert events["A; <b>&, c"].start == datetime(2027, 3, 9, 16, tzinfo=UTC)
    assert events["A; <b>&, c"].end == datetime(2027, 3, 9, 17, 15, tzinfo=UTC)
    assert events["Due: A; <b>&, c"].start == datetime(2027, 3, 16, 22, tzinfo=UTC)
    assert events["No class: Break"].start == date(2027, 3, 16)
    assert order == ["A", "B"]
    assert table.xpath("//b/text()") == ["A; <b>&, c", "B"]
    assert table.xpath("//tbody[@aria-current]//time/@datetime") == ["2027-03-16"] * 2
    links = {"lectures/a.html", "lectures/a-slides.html", "lectures/a.pdf", "schedule.ics"}
    assert set(table.xpath("//@href")) > links | {"https://example.org/?a=1&b=2"}


def test_moving_one_date_moves_everything_but_the_ids(tmp_path):
    before, _, _ = views(tmp_path, SCHEDULE)
    after, table, order = views(tmp_path, SCHEDULE.replace("2027-03-23", "2027-03-02"))
    assert after["B"].start == date(2027, 3, 2)
    assert order == ["B", "A"]
    assert table.xpath("//b/text()") == ["B", "A; <b>&, c"]
    assert {name: event["uid"] for name, event in after.items()} == {
        name: event["uid"] for name, event in before.items()
    }
    assert len({event["uid"] for event in after.values()}) == 4


def test_a_moved_event_counts_as_revised_and_no_other_does(tmp_path):
    history = [
        feeds(tmp_path, SCHEDULE.replace("2027-03-23", day))["schedule.ics"]
        for day in ("2027-03-23", "2027-03-24", "2027-03-24", "2027-03-23")
    ]
    assert [events["B"].sequence for events in history] == [0, 1, 1, 2]
    first, second, third, fourth = (events["B"].DTSTAMP for events in history)
    assert first < second == third < fourth
    assert len({events["No class: Break"].to_ical() for events in history}) == 1


def test_each_section_has_its_own_feed(tmp_path):
    found = feeds(tmp_path, TWO_SECTIONS)
    shared = {"Due: Quiz", "Due: Project", "Office hours: Ada"}
    first = {"One (Section A)", "Class (Section A)", "Due: Essay (Section A)"}
    second = {"One (Evening group)", "Class (Evening group)"}
    assert {path: set(events) for path, events in found.items()} == {
        "schedule.ics": shared | first | second,
        "schedule-a.ics": shared | first,
        "schedule-evening-group.ics": shared | second,
    }
    events = found["schedule.ics"]
    assert len({event.uid for event in events.values()}) == len(events)
    assert events["One (Section A)"].start == datetime(2027, 3, 8, 16, tzinfo=UTC)
    assert events["Class (Section A)"].start == datetime(2027, 3, 15, 15, tzinfo=UTC)
    assert events["Office hours: Ada"].end == datetime(2027, 3, 18, 20, tzinfo=UTC)
    assert events["One (Evening group)"]["location"] == "Annex"


def test_the_week_of_the_last_deadline_is_marked(tmp_path):
    feeds(tmp_path, TWO_SECTIONS)
    table = table_of(tmp_path, "2027-03-30")
    [week] = table.xpath("//tbody[@aria-current]")
    assert " ".join(week.text_content().split()) == "Week 4 This week Fri 2 Apr Due: Project"
    assert "Thu 14:00\N{EN DASH}15:00 · Room 12" in table.text_content()


def test_the_calendar_can_be_subscribed_to(tmp_path):
    feeds(tmp_path, SCHEDULE, "  url: https://example.org/stats\n")
    assert table_of(tmp_path, None).xpath("//ul[@class='course-feeds']//@href") == [
        "webcal://example.org/stats/schedule.ics",
        "https://calendar.google.com/calendar/r?cid=webcal%3A//example.org/stats/schedule.ics",
        "schedule.ics",
    ]
