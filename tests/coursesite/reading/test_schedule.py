import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from coursesite.errors import CourseError
from coursesite.reading.dates import has_come, parse_date, parse_span
from coursesite.reading.schedule import read_schedule
from support import write

pytestmark = pytest.mark.unit
CHICAGO = ZoneInfo("America/Chicago")
SOURCES = ["lectures/café one.qmd", "labs/two.qmd"]
CLEAN = """\
timezone: America/Chicago
meetings:
  - date: 2027-02-09
    title: One
    pages: [lectures/café one.qmd, labs/two.qmd]
    release: 2027-02-08 09:00
"""


def read(folder, text, name="schedule.yml"):
    return read_schedule(write(folder, {name: text.encode()}), SOURCES)


def test_any_day_in_any_clear_spelling():
    rng = random.Random(2)
    spellings = ["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%A, %d %b %Y", "%d-%b-%Y"]
    for _ in range(200):
        day = date(2026, 1, 1) + timedelta(days=rng.randrange(1500))
        text = day.strftime(rng.choice(spellings))
        assert parse_date(text, CHICAGO, None) == day
        clock = rng.choice([" 17:00", " 5pm", " 5:00 PM", " 17:00:00"])
        expected = datetime(day.year, day.month, day.day, 17, tzinfo=CHICAGO)
        assert parse_date(text + clock, CHICAGO, None) == expected


@pytest.mark.parametrize("text", ["25/03/2027", "03/25/2027", "25.3.2027", "2027-3-25"])
def test_numbers_that_allow_one_reading(text):
    assert parse_date(text, CHICAGO, None) == date(2027, 3, 25)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("timezone", "\ufeffTimezone"),
        ("America/Chicago", "america/chicago"),
        ("release:", "Release:"),
        ("    release: ", "\xa0\xa0\xa0\xa0release:\xa0"),
        ("lectures/café one.qmd", "./Lectures/Cafe\u0301 One.QMD"),
        ("labs/two.qmd", "labs\\two"),
        ("2027-02-08 09:00", "2027-02-08T15:00:00Z"),
        ("2027-02-08 09:00", "Feb 8, 2027 9am"),
    ],
)
def test_as_people_type_it(tmp_path, old, new):
    [meeting] = read(tmp_path, CLEAN.replace(old, new), "Schedule.yaml").meetings
    assert meeting.pages == tuple(SOURCES)
    assert meeting.release == datetime(2027, 2, 8, 9, tzinfo=CHICAGO)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("release", "relase", ":6: Unknown key 'relase'. Did you mean 'release'"),
        ("labs/two", "labs/tow", ":5: There is no page .* Did you mean 'labs/two.qmd'"),
        ("2027-02-09", "03/04/2027", ":3: .* ambiguous. Write 2027-03-04 .* or 2027-04-03"),
        ("2027-02-09", "Feb 9", ":3: .* full year"),
        ("2027-02-09", "9/2/27", ":3: .* full year"),
        ("2027-02-09", "2027-02-30", ":3: .* is not a date"),
        ("2027-02-09", "2027-13-02", ":3: .* is not a date"),
        ("2027-02-09", "Mon 9 Feb 2027", ":3: .* is a Tuesday"),
        ("One", "One\0", ":4: Remove the invisible character U.0000"),
        ("09:00", "09:00 EST", ":6: .* names a time zone. Leave it out"),
        ("2027-02-08 09:00", "", ":6: The value is missing"),
        ("Chicago", "Chicgo", ":1: .* Did you mean 'America/Chicago'"),
        ("title: One", "title: Week 1: One", ":4: .* needs quotes"),
        ("title: One", "title: One\n    title: Two", ":5: 'title' is given twice"),
        ("09:00\n", "09:00\n  - {date: 2027-02-09, title: One}", ":7: .* duplicate of line 3"),
        ("09:00\n", "09:00\n  - {date: 2027-02-10, title: B, pages: labs/two}", ":7: .* line 5"),
        ("title: One", "title: One\n    links: [javascript:alert(1)]", ":5: .* https://"),
        ("2027-02-09", "9999-12-31", ":3: The year must be from 1900 to 2199"),
        ("2027-02-09", "2027-02-09 11:00-1:15", ":3: .* ends before it begins"),
        ("2027-02-09", "2027-02-09T10:00-11:00", ":3: .* a time or in an offset"),
        ("2027-02-09", "2027-02-09 10:00-1120", ":3: .* neither a time nor a time zone"),
        ("2027-02-09", "2027-02-09 10:00-11:15\n    minutes: 50", ":4: The times give 75"),
        ("09:00", "09:00-10:00", ":6: .* is a range"),
        ("09:00", "09:00 CET+1", ":6: .* names a time zone"),
        ("2027-02-08 09:00", "9999-12-31 23:59 UTC-14", ":6: .* is not a date"),
        ("2027-02-08 09:00", "week 2 Mon", ":6: To count weeks, add"),
        ("America/Chicago", "UTC+2", ":1: Name a place"),
        ("timezone:", "timezon:", ":1: Unknown key 'timezon'"),
        ("timezone: America/Chicago\nmeetings:\n", "", ":1: Lines of the form"),
        ("meetings:", "meetings: &a [*a]\nother:", ":1: YAML may nest"),
    ],
)
def test_mistakes_get_their_line_and_a_fix(tmp_path, old, new, message):
    with pytest.raises(CourseError, match=f"schedule.yml{message}"):
        read(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("text", "start", "minutes"),
    [
        ("2027-02-09 10:00-11:15", "10:00", 75),
        ("2027-02-09T10:00-11:15", "10:00", 75),
        ("2027-02-09 04:00-06:00", "04:00", 120),
        ("Tue 9 Feb 2027, 10:00 \u2013 11:15", "10:00", 75),
        ("9 Feb 2027 10am to 11:15am", "10:00", 75),
        ("2-3:30pm, 9 Feb 2027", "14:00", 90),
        ("9 Feb 2027 11-1 PM", "11:00", 120),
        ("9 Feb 2027 11:30-12:20 p.m.", "11:30", 50),
        ("2027-02-09 10-12", "10:00", 120),
        ("2027-02-09 10.15-11.45", "10:15", 90),
        ("2027-02-09 22:00-01:00", "22:00", 180),
        ("2027-02-09 17:00-18:15 UTC+1", "10:00", 75),
        # These are offsets, and Chicago is six hours west.
        ("2027-02-09T10:00-06:00", "10:00", None),
        ("2027-02-09 10:00-06:00", "10:00", None),
        ("2027-02-09T10:00-05:00", "09:00", None),
        ("2027-02-09 10:00:00-05:00", "09:00", None),
        ("9 February 2027 18:00 UTC+2", "10:00", None),
        ("2027-02-09 13:00 GMT-3", "10:00", None),
        ("2027-02-09 21:30 (utc+05:30)", "10:00", None),
        ("2027-02-09 16:00 UTC", "10:00", None),
    ],
)
def test_ranges_and_offsets(text, start, minutes):
    expected = datetime.fromisoformat(f"2027-02-09 {start}").replace(tzinfo=CHICAGO)
    assert parse_span(text, CHICAGO, None) == (expected, minutes and timedelta(minutes=minutes))


def test_any_range_within_a_day():
    rng = random.Random(3)
    for _ in range(300):
        start, end = (
            datetime(2027, 2, 9, tzinfo=CHICAGO) + timedelta(minutes=5 * step)
            for step in sorted(rng.sample(range(288), 2))
        )
        day, clock = rng.choice(["%Y-%m-%d", "%d %b %Y"]), rng.choice(["%H:%M", "%I:%M %p"])
        text = f"{start:{day} {clock}}{rng.choice(['-', ' - ', ' to '])}{end:{clock}}"
        assert parse_span(text, CHICAGO, None) == (start, end - start), text


def test_the_year_9999_never_comes(tmp_path):
    [meeting] = read(tmp_path, CLEAN.replace("2027-02-08 09:00", "9999-12-31 23:59")).meetings
    assert not has_come(meeting.release, datetime(9000, 1, 1, tzinfo=UTC))


@pytest.mark.parametrize("foreign", ["- week: 1\n  date: Jan 12\n", "weeks:\n  - title: One\n"])
def test_a_schedule_made_for_something_else_is_left_alone(tmp_path, foreign):
    schedule = read(tmp_path, foreign)
    assert (schedule.file, schedule.is_empty) == ("", True)
    schedule = read(tmp_path, CLEAN, "_schedule.yml")
    assert (schedule.file, len(schedule.meetings)) == ("_schedule.yml", 1)


def test_a_schedule_that_is_all_commented_out_releases_nothing(tmp_path):
    with pytest.raises(CourseError, match="time zone is missing"):
        read(tmp_path, "".join(f"# {line}\n" for line in CLEAN.splitlines()))
