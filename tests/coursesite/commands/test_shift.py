import random
from datetime import UTC, date, datetime, timedelta

import pytest

from coursesite.commands.shift import shift, shifted
from coursesite.errors import CourseError
from coursesite.reading.old_dates import old_solutions
from coursesite.reading.schedule import parse_schedule
from support import course, make_course

pytestmark = pytest.mark.unit
SCHEDULE = """\
# Statistics for café owners
timezone:   America/Chicago
start: {0}
end: "{1}"
weekly:
    - {{days: Tue, time: 10:00-11:15, except: [{2}]}}

meetings:
    - date: {3} 10:00-11:15   # As on 2026-02-10.
      title: The crash of 1929-10-29
      pages: a.qmd
      release: &opens {0}T09:00
      due: Fri {4} 5pm
      solutions: week 3 Mon
    - {{date: {5}, until: {6}, title: Break, holiday: true, solutions: 9999-12-31, release: *opens}}
"""
SPRING = SCHEDULE.format(
    *("2027-02-08", "March 26th, 2027", "23/02/2027", "2027-02-09", "12 Feb 2027"),
    *("2027-03-15", "2027/3/19"),
)
# 30 weeks on. 21/09 can only be read one way, and summer time has begun.
AUTUMN = SCHEDULE.format(
    *("2027-09-06", "October 22nd, 2027", "21/09/2027", "2027-09-07", "10 Sep 2027"),
    *("2027-10-11", "2027/10/15"),
)


def read(text):
    return parse_schedule(text, "schedule.yml", ["a.qmd"])


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_days_change(tmp_path, mark, line_end):
    def saved(text):
        return (mark + text.replace("\n", line_end)).encode()

    make_course(tmp_path, {"schedule.yml": saved(SPRING), "a.qmd": "---\ndate: 2027-02-09\n---"})
    assert shift(tmp_path, "9 Sep 2027") == [
        "The term now starts in the week of Monday 2027-09-06: 30 weeks later.",
        "These days off moved too. Check them against the new calendar:",
        "  schedule.yml:15: Break, Mon 2027-10-11 to Fri 2027-10-15",
        "  schedule.yml:6: Tue 2027-09-21",
        "These dates did not move:",
        "  schedule.yml:9: 2026-02-10, in a comment",
        "  a.qmd: 2027-02-09, in the front matter",
    ]
    assert (tmp_path / "schedule.yml").read_bytes() == saved(AUTUMN)


def test_any_shift_keeps_weekdays_and_clock_times():
    rng, before = random.Random(4), read(SPRING)
    for _ in range(40):
        distance = timedelta(weeks=rng.randrange(-300, 300))
        after = read(shifted(SPRING, before, distance))
        assert [when for _, when in after.typed] == [when + distance for _, when in before.typed]
        assert after.days == [day + distance for day in before.days]


def test_the_command_moves_there_and_back(tmp_path):
    make_course(tmp_path, {"schedule.yml": SPRING, "a.qmd": ""})
    assert "30 weeks later" in course(tmp_path, "shift", "--to", "2027-09-12").stdout
    assert "30 weeks earlier" in shift(tmp_path, "2027-02-08")[0]
    assert read((tmp_path / "schedule.yml").read_text("utf-8")).days == read(SPRING).days


@pytest.mark.parametrize("to", ["03/04/2027", "9999-12-31", "soon"])
def test_a_bad_date_changes_nothing(tmp_path, to):
    make_course(tmp_path, {"schedule.yml": SPRING, "a.qmd": ""})
    with pytest.raises(CourseError):
        shift(tmp_path, to)
    assert (tmp_path / "schedule.yml").read_text("utf-8") == SPRING


@pytest.mark.parametrize(
    ("first", "solutions", "last", "today", "is_old"),
    [
        ("2027-02-09", "2027-02-16", "2027-05-04", "2027-04-30", False),
        ("2027-02-09", "2027-02-16", "2027-05-04", "2027-05-15", False),
        ("2027-02-09", "2027-02-16", "2027-05-04", "2028-02-01", True),
        ("2026-09-01", "2026-09-08", "2026-12-15", "2027-01-08", True),
        ("2027-02-09", "2027-12-01", "2027-05-04", "2027-12-01", False),
        # Half updated: the meetings but not the solutions, or only one meeting.
        ("2027-01-12", "2026-12-08", "2027-05-04", "2027-01-08", True),
        ("2027-02-09", "2027-02-16", "2028-02-08", "2028-02-01", True),
    ],
)
def test_solutions_that_are_out_by_an_earlier_terms_dates(first, solutions, last, today, is_old):
    schedule = read(
        f"timezone: UTC\nmeetings:\n- {{date: {first}, title: A, solutions: {solutions}}}\n"
        f"- {{date: {last}, title: B}}"
    )
    now = datetime.combine(date.fromisoformat(today), datetime.min.time(), UTC)
    assert [meeting.title for meeting in old_solutions(schedule, now)] == (["A"] if is_old else [])
