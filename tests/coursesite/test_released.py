"""What users wrote for the release 8d26dbd still works. Never edit the files in released/."""

import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from icalendar import Calendar

from coursesite.assembly.calendar import calendars
from coursesite.build import Request, begin
from support import SETTINGS, built, files_of, make_course

RELEASED = Path(__file__).with_name("released")


@pytest.mark.unit
def test_a_schedule_keeps_its_events_and_their_ids(tmp_path):
    schedule = (RELEASED / "schedule.yml").read_text("utf-8")
    pages = {word.strip("[],"): "" for word in schedule.split() if ".qmd" in word}
    settings = SETTINGS + "  id: causal-inference\n"
    make_course(tmp_path, {"_quarto.yml": settings, "schedule.yml": schedule, **pages})
    edition, context = begin(Request(tmp_path))
    feed = context.cache.read(calendars(edition, context.cache)["schedule.ics"])
    events = {event.uid: event for event in Calendar.from_ical(feed).events}
    assert len(events) == 9
    # The ids are those in the feed that the release wrote.
    first = events["2b7ef01033ef2263d739d0f1@coursesite"]
    assert first.summary == "Weighting and regression"
    assert (first.start, first.end) == tuple(
        datetime(2027, 2, 9, *clock, tzinfo=UTC) for clock in ((16, 0), (17, 15))
    )
    due = events["due-2b7ef01033ef2263d739d0f1@coursesite"]
    assert due.start == datetime(2027, 2, 16, 23, tzinfo=UTC)
    assert date(2027, 3, 2) in [event.start for event in events.values()]


@pytest.mark.slow
def test_a_whole_course_builds(tmp_path):
    root = shutil.copytree(RELEASED / "course", tmp_path / "course")
    built(root)
    site = files_of(root / "_site")
    lecture = {f"lectures/first-lecture{end}" for end in (".html", "-slides.html", ".pdf")}
    lab = {"labs/first-lab.html", "labs/first-lab.ipynb"}
    assert site.keys() > {"syllabus.html", "schedule.ics", *lecture, *lab}
    assert b"Averages settle down" in site["index.html"]
    assert b"<course-widget" in site["lectures/first-lecture.html"]
    assert b"lab-exercise" in site["labs/first-lab.html"]
