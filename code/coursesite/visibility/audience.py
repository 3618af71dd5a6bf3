"""Which pages, and whose solutions, a build shows."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from coursesite.reading.course import Course
from coursesite.reading.dates import has_come, spoken
from coursesite.reading.pages import Page


@dataclass(frozen=True)
class Edition:
    """The course as one audience sees it at one moment."""

    course: Course
    now: datetime
    staff: bool = False
    follows_clock: bool = True
    """False when `now` was chosen, and the site must stay as it is at that moment."""
    presenter: bool = False
    """The students' edition, but with speaker notes."""

    @property
    def shows_notes(self) -> bool:
        return self.staff or self.presenter

    @cached_property
    def pages(self) -> list[Page]:
        return [page for page in self.course.pages if self.shows(page)]

    @cached_property
    def by_path(self) -> dict[str, Page]:
        return {page.path: page for page in self.course.pages}

    def shows(self, page: Page) -> bool:
        return self.staff or not self.withheld(page)

    def withheld(self, page: Page) -> str:
        """Why students can't see a page; empty if they can."""
        if page.draft:
            return "draft"
        meeting = self.course.schedule.meeting_of(page.path)
        if meeting and meeting.release and not has_come(meeting.release, self.now):
            return f"available {spoken(meeting.release)}"
        return ""

    def shows_solutions(self, page: Page) -> bool:
        meeting = self.course.schedule.meeting_of(page.path)
        return self.staff or bool(
            meeting and meeting.solutions and has_come(meeting.solutions, self.now)
        )
