"""Errors that an instructor can mend. They print without a traceback."""

import errno
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Location:
    """A place in the sources. `path` is relative to the course, with forward slashes."""

    path: str
    line: int | None = None
    cell: int | None = None

    def __str__(self) -> str:
        if self.cell:
            return f"{self.path}, cell {self.cell}, line {self.line}"
        return f"{self.path}:{self.line}" if self.line else self.path


class CourseError(Exception):
    def __init__(self, cause: str, where: Location | None = None) -> None:
        super().__init__(f"{where}: {cause}" if where else cause)


class Stopped(Exception):
    """The build's result is no longer wanted."""


class Problems:
    """Gathers errors, so that one run reports them all."""

    def __init__(self) -> None:
        self.found: list[CourseError] = []

    def add(self, cause: str, where: Location | None = None) -> None:
        self.found.append(CourseError(cause, where))

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except CourseError as error:
            self.found.append(error)

    def stop_if_any(self) -> None:
        if self.found:
            raise CourseError("\n".join(dict.fromkeys(map(str, self.found))))


def explained(error: CourseError | OSError) -> str:
    if not isinstance(error, OSError) or error.errno not in (errno.ENOSPC, errno.EDQUOT):
        return str(error)
    # A failed write seldom says where it was going.
    places = (Path.cwd(), Path(tempfile.gettempdir()), Path.home())
    path = error.filename2 or error.filename or min(places, key=lambda p: shutil.disk_usage(p).free)
    return f"The disk that holds {path} is full. Make room there, and try again."


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no choice is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""
