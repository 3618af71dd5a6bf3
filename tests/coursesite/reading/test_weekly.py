from datetime import datetime

import pytest

from coursesite.errors import CourseError
from coursesite.reading.schedule import parse_schedule

pytestmark = pytest.mark.unit
# 8 March 2027 is a Monday, and clocks go forward on the 14th.
TERM = """\
timezone: America/Chicago
start: 2027-03-08
end: 2027-03-25
weekly:
  - {days: Mon and Wed, time: 10:00-11:15, room: Hall 2, section: A, except: 2027-03-24}
  - {days: [Tuesdays, Thurs], time: 2pm, minutes: 50, room: Annex, section: B}
meetings:
  - {date: 2027-03-08, title: One, pages: a.qmd, due: week 2 Fri 17:00}
  - {date: week 1 Thu, title: Two, room: Library}
  - {date: 2027-03-15, until: 2027-03-16, title: Break, holiday: true}
  - {date: {a: 2027-03-17, B: 2027-03-23}, title: Three}
  - {date: 2027-03-22 19:00-21:00, title: Exam}
"""


def read(text):
    return parse_schedule(text, "schedule.yml", ["a.qmd"])


def described(session):
    if not isinstance(session.when, datetime):
        return f"{session.when:%d} to {session.end:%d}"
    return f"{session.when:%d %H:%M}-{session.end:%H:%M} {session.section} {session.room}".strip()


def test_patterns_give_meetings_their_times_and_fill_the_rest():
    schedule = read(TERM)
    assert [(each.title, *map(described, each.sessions)) for each in schedule.meetings] == [
        ("One", "08 10:00-11:15 A Hall 2", "09 14:00-14:50 B Annex"),
        ("Two", "10 10:00-11:15 A Library", "11 14:00-14:50 B Library"),
        ("Break", "15 to 16"),
        ("Three", "17 10:00-11:15 A Hall 2", "23 14:00-14:50 B Annex"),
        ("", "18 14:00-14:50 B Annex"),
        ("", "22 10:00-11:15 A Hall 2"),
        ("Exam", "22 19:00-21:00"),
        ("", "25 14:00-14:50 B Annex"),
    ]
    assert schedule.deadlines[0].when.isoformat() == "2027-03-19T17:00:00-05:00"


def test_taking_a_meeting_out_moves_no_other():
    without = read(TERM.replace("  - {date: 2027-03-08", "# - {date: 2027-03-08"))
    assert without.meeting_of("a.qmd") is None
    assert [m.sessions for m in without.meetings] == [m.sessions for m in read(TERM).meetings]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Mon and Wed", "Mon-Wed", ":5: 'Mon-Wed' is not a weekday"),
        ("Mon and Wed", "T", ":5: 'T' is not a weekday"),
        ("except: 2027-03-24", "except: 2027-03-23", ":5: .* not meet on Tuesday 2027-03-23"),
        ("time: 2pm, ", "", ":6: This pattern has no time"),
        ("2pm", "after lunch", ":6: 'after lunch' is not a time"),
        ("end: 2027-03-25\n", "", ":4: Add the term's 'start:' and 'end:'"),
        ("end: 2027-03-25", "end: 2026-03-25", ":5: None of its days"),
        ("end: 2027-03-25", "end: 2127-03-25", ":5: .* two years is the most"),
        ("title: Exam", "title: Exam, section: C", ":12: No class has the section 'C'"),
        ("until: 2027-03-16", "until: 2027-03-14", ":10: This must be from 2027-03-15"),
        (", holiday: true", "", ":10: Only a holiday takes 'until'"),
        ("holiday: true", "holiday: true, section: A", ":10: A holiday is for everyone"),
        ("week 1 Thu", "week 1", ":9: Write a day of the term"),
        ("meetings:", "deadlines: [2027-03-30]\nmeetings:", ":7: This deadline has no title"),
    ],
)
def test_mistakes_get_their_line_and_a_fix(old, new, message):
    with pytest.raises(CourseError, match=f"schedule.yml{message}"):
        read(TERM.replace(old, new))
