"""The things that a page's results can depend on, and their present state.

A file's name is its path from the course's root, or its whole path if it lies outside.
"""

import os
from datetime import UTC, date, datetime
from enum import StrEnum
from pathlib import Path

from coursesite.cache import digest, digest_file
from coursesite.context import Context
from coursesite.reading.course import NOT_SOURCES, list_files
from coursesite.reading.pages import SUFFIXES

# A file's state is the digest of its content, or one of these.
MISSING, FOLDER, PRESENT = "missing", "folder", "present"
WHOLE_COURSE = "*"
"""In place of a folder's name: every file of the course but its pages."""
DATABASE_LOG = "-wal"
"""Ends the name of the file in which SQLite may hold its latest changes."""
WRITTEN_BY_HAND = (*SUFFIXES, ".py", ".yml", ".yaml", ".bib", ".scss", ".css", ".lua")


class Condition(StrEnum):
    """What is no file. The value is the reason to run again."""

    PACKAGES = "the installed packages changed"
    DATE = "it reads the date"
    NETWORK = "it reads from the network"
    OUTSIDE = "it runs compiled code, and may name files outside the course"
    PROGRAM = "it starts a program, which may read anything"


def state_of(root: Path, name: str) -> str:
    path = root / name
    # Unlike Path's, these take a name that is too long or unreadable for a missing one.
    if os.path.isfile(path):  # noqa: PTH113
        return digest_file(path) or PRESENT
    return FOLDER if os.path.isdir(path) else MISSING  # noqa: PTH112


def members_of(root: Path, scope: str) -> dict[str, str]:
    """What a look at a folder finds: the names in it, or for the whole course their content."""
    if scope == WHOLE_COURSE:
        return {name: state_of(root, name) for name in list_files(root) if is_within(name, scope)}
    try:
        entries = [entry.name for entry in (root / scope).iterdir()]
    except OSError:
        return {}
    ours = (*NOT_SOURCES, ".course", ".quarto")
    return {(Path(scope) / entry).as_posix(): PRESENT for entry in entries if entry not in ours}


def is_within(name: str, scope: str) -> bool:
    if scope != WHOLE_COURSE:
        return Path(name).parent.as_posix() == scope
    unlisted = any(part.startswith(".") or part in NOT_SOURCES for part in name.split("/"))
    return not (unlisted or is_outside(name) or name.lower().endswith(SUFFIXES))


def is_outside(name: str) -> bool:
    return Path(name).is_absolute()


def state_of_condition(condition: Condition, context: Context) -> str:
    if condition is Condition.PACKAGES:
        return context.packages
    if condition is Condition.DATE:
        return f"{date.today()} {datetime.now(UTC).date()}"
    return context.session


def state_of_variable(name: str) -> str:
    """A digest, since the value may be a secret."""
    return digest(kernel_variables().get(name))


def kernel_variables() -> dict[str, str]:
    # The same order of sets and of sums on every run and machine; pages share the cores.
    return {
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }
