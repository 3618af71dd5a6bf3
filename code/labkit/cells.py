"""What passes between the build, the page, the notebook and the marker. It all travels as JSON."""

from dataclasses import dataclass, field
from typing import Any

Namespace = dict[str, Any]
Values = dict[str, Any]
"""A checked expression -> its value, as `values.encode` writes it."""


@dataclass(frozen=True)
class Key:
    """All that is known of an exercise's solution outside the build: values, and no code."""

    expected: Values
    tolerance: float | None = None
    mistakes: list[Values] = field(default_factory=list)


@dataclass(frozen=True)
class Cell:
    """A given cell, with `code`, or an exercise, with a `number`."""

    id: str
    code: str = ""
    notebook_only: bool = False
    number: int = 0
    forms: dict[str, str] = field(default_factory=dict)
    """Each checked expression -> what sort of value it must be."""
    key: Key | None = None
    """None in an assignment, until its solutions are released."""
    own: list[str] = field(default_factory=list)
    """Checked names that later cells get from her answer, as no right value is stored for them."""


@dataclass(frozen=True)
class Lab:
    cells: list[Cell]
    modules: list[str] = field(default_factory=list)
    """The course's own top-level modules."""
    words: dict[str, str] = field(default_factory=dict)

    def position(self, cell_id: str) -> int:
        return [cell.id for cell in self.cells].index(cell_id)


@dataclass(frozen=True)
class Verdict:
    passed: bool
    message: str = ""
    mistake: int | None = None


@dataclass(frozen=True)
class Error:
    cause: str
    text: str
    """The cause, after the lines of her code that led to it."""
    line: int | None = None


@dataclass(frozen=True)
class Outcome:
    error: Error | None = None
    verdict: Verdict | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Task:
    """A step for the build to prove. `code` is a given cell's, or an exercise's solution."""

    id: str
    code: str
    number: int = 0
    checks: list[str] = field(default_factory=list)
    tolerance: float | None = None
    starter: str = ""
    mistakes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Play:
    """A step of the solved lab, played in one namespace for its assertions and inline values."""

    code: str
    inline: bool = False
    key: Key | None = None
    may_fail: bool = False


@dataclass(frozen=True)
class Fault:
    part: str | int
    """The index of a mistake or a step, or else "code", "starter" or "exercise"."""
    cause: str
    line: int | None = None


@dataclass(frozen=True)
class Proved:
    fault: Fault | None = None
    cell: Cell | None = None
    values: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Attempt:
    """One exercise of a submission, to be run. `cells` end with it, and it has no key."""

    cells: list[Cell]
    code: list[str]
    """Her notebook's cells for this exercise."""
    answers: dict[str, str]


@dataclass(frozen=True)
class Attempted:
    values: Values | None = None
    error: Error | None = None


def with_key(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"key": fields["key"] and Key(**fields["key"])}


def with_cells(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"cells": [Cell(**with_key(each)) for each in fields["cells"]]}


def read_lab(fields: dict[str, Any]) -> Lab:
    return Lab(**with_cells(fields))
