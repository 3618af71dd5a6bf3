"""What a run does to files, written down as it happens.

A file on disk, so that forked workers add to it and so that it outlives a killed kernel.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import msgspec


class Action(StrEnum):
    READ = "read"
    GLANCE = "glance"
    """Asked about, or only named."""
    REPLACE = "replace"
    UPDATE = "update"
    """Opened in a way that may read it and may change it."""
    MAKE_FOLDER = "make folder"
    SURVEY = "survey"
    POINT_OUTSIDE = "point outside"
    """The code may make the name of a file outside the course."""
    VARIABLE = "variable"
    CONDITION = "condition"


@dataclass(frozen=True)
class Entry:
    action: Action
    name: str
    state: str = ""
    """Of the file, just before."""
    modified: int = 0
    """The file's time stamp, which shows a write that leaves the content the same."""
    time: int = 0
    members: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Journal:
    folder: Path

    def add(self, entry: Entry) -> None:
        with (self.folder / "journal").open("ab", buffering=0) as file:
            file.write(msgspec.json.encode(entry) + b"\n")

    def entries(self) -> list[Entry]:
        (self.folder / "journal").touch()
        *whole, _cut_short = (self.folder / "journal").read_bytes().split(b"\n")
        return [msgspec.json.decode(line, type=Entry) for line in whole]

    def copy_of(self, state: str) -> Path:
        """Where a file's content is put before the run changes it."""
        return self.folder / f"before-{state}"


def time_stamp(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
