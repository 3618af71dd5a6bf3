"""What a schedule is made of."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from coursesite.errors import Location
from coursesite.reading.dates import When

USUAL_LENGTH = timedelta(hours=1)


@dataclass(frozen=True)
class Link:
    title: str
    url: str


@dataclass(frozen=True)
class Session:
    """One time at which people meet."""

    when: When
    length: timedelta | None = None
    room: str = ""
    section: str = ""
    """Empty when it is for everyone."""

    @property
    def end(self) -> When:
        """The last day, when there is no time."""
        length = self.length or USUAL_LENGTH
        if isinstance(self.when, datetime):
            return (self.when.astimezone(UTC) + length).astimezone(self.when.tzinfo)
        return self.when + timedelta(days=max(length.days - 1, 0))


@dataclass(frozen=True)
class Deadline:
    id: str
    title: str
    when: When
    section: str = ""


@dataclass(frozen=True)
class Meeting:
    id: str
    """Stays the same when the date moves."""
    title: str
    """Empty for a class that only a weekly pattern gives."""
    sessions: tuple[Session, ...]
    """One for each section that it has, in order of time."""
    where: Location
    pages: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    deadlines: tuple[Deadline, ...] = ()
    release: datetime | None = None
    solutions: datetime | None = None
    holiday: bool = False

    @property
    def when(self) -> When:
        return self.sessions[0].when
