"""Finds solutions that are out only because their dates belong to an earlier term."""

from datetime import date, datetime, timedelta
from itertools import pairwise

from coursesite.reading.dates import day_of, has_come, spoken
from coursesite.reading.events import Meeting
from coursesite.reading.schedule import Schedule

_GRACE = timedelta(days=14)
_BETWEEN_TERMS = timedelta(days=150)


def old_solutions(schedule: Schedule, now: datetime) -> list[Meeting]:
    """Those whose date lies in a term that is over, or weeks before their own meeting."""
    over = _end_of_past_terms(schedule, now.astimezone(schedule.zone).date())
    return [
        meeting
        for meeting in schedule.meetings
        if meeting.solutions
        and has_come(meeting.solutions, now)
        and (
            meeting.solutions.date() <= over
            or day_of(meeting.when) - meeting.solutions.date() > _GRACE
        )
    ]


def about_old_solutions(schedule: Schedule, now: datetime) -> str:
    """A message, or nothing when there are none."""
    meetings = old_solutions(schedule, now)
    if not (dates := [meeting.solutions.date() for meeting in meetings if meeting.solutions]):
        return ""
    which = f"'{meetings[0].title}'"
    if len(meetings) > 1:
        which += f" and {len(meetings) - 1} more"
    return (
        f"{meetings[0].where}: The solutions of {which} are out by dates that seem to be from an "
        f"earlier term (the last is {spoken(max(dates))}). For a new term, run: "
        "course shift --to DATE"
    )


def _end_of_past_terms(schedule: Schedule, today: date) -> date:
    """A term is a run of dates without a long gap. A schedule that is half updated has two."""
    solutions = (meeting.solutions.date() for meeting in schedule.meetings if meeting.solutions)
    days = [*sorted({*schedule.days, *solutions}), date.max]
    ends = (day for day, following in pairwise(days) if following - day > _BETWEEN_TERMS)
    return max((day for day in ends if today - day > _GRACE), default=date.min)
