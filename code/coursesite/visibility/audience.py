"""Which pages, and whose solutions, a build shows."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from coursesite.reading.course import Course
from coursesite.reading.dates import has_come
from coursesite.reading.notebook import is_handed_in
from coursesite.reading.pages import Page
from coursesite.visibility.names import named_like_solution


@dataclass(frozen=True)
class _Hold:
    reason: str
    remedy: str = ""
    until: datetime | None = None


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
        return self.staff or page.path not in self._holds

    def withheld(self, page: Page) -> str:
        """Why students can't see a page; empty if they can."""
        return self._holds[page.path].reason if page.path in self._holds else ""

    def arrival(self, page: Page) -> datetime | None:
        """When students get a page that is withheld. None if no date will release it."""
        return self._holds[page.path].until if page.path in self._holds else None

    def shows_solutions(self, page: Page) -> bool:
        meeting = self.course.schedule.meeting_of(page.path)
        return self.staff or bool(
            meeting and meeting.solutions and has_come(meeting.solutions, self.now)
        )

    def notices(self) -> list[str]:
        """A line for each page that this edition withholds."""
        holds = {} if self.staff else self._holds
        return [f"hide    {path}: {hold.reason}{hold.remedy}" for path, hold in holds.items()]

    @cached_property
    def _holds(self) -> dict[str, _Hold]:
        releases = any(meeting.release for meeting in self.course.schedule.meetings)
        holds = ((page.path, self._hold(page, releases)) for page in self.course.pages)
        return {path: hold for path, hold in holds if hold}

    def _hold(self, page: Page, has_releases: bool) -> _Hold | None:
        if page.draft:
            return _Hold("draft")
        if is_handed_in(self.course.root, page.path):
            return _Hold("a student's copy of a lab")
        meeting = self.course.schedule.meeting_of(page.path)
        dates = [meeting.release] if meeting and meeting.release else []
        if not page.public and named_like_solution(page.path):
            if not (meeting and meeting.solutions):
                remedy = (
                    ". List it in a meeting with a 'solutions' date, or give it 'public: true'."
                )
                return _Hold("named like solutions", remedy)
            dates.append(meeting.solutions)
        if has_releases and not (meeting or page.public) and page.section in ("lectures", "labs"):
            return _Hold("in no meeting", ". List it in the schedule, or give it 'public: true'.")
        if not (ahead := [date for date in dates if not has_come(date, self.now)]):
            return None
        words, until = self.course.settings.words, max(ahead)
        return _Hold(words("available {date}", date=words.date(until)), until=until)
