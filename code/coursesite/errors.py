"""Errors that an instructor can mend. They print without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches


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


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no choice is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""
