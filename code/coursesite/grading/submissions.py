"""Finds who handed in what: in a folder, or in the zip that Canvas or Moodle exports."""

import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from coursesite.errors import CourseError

_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?P<late>LATE_|late_)?(?P<id>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<file>\d+)_.+|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>[^_]+)_(?P<id>\d+)_assignsubmission_")
_HIDDEN = re.compile(r"\.[^.]|__MACOSX$")
_COPY = re.compile(r"(.+?) ?\(\d+\)")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    time: tuple[float, ...]
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Student:
    name: str
    canvas: str = ""
    moodle: str = ""
    """Her number there."""


@dataclass
class Submission:
    student: Student
    files: list[File] = field(default_factory=list)
    """The latest is first."""
    late: bool = False


@contextmanager
def opened(source: Path, but: Path, lab: str) -> Iterator[list[Submission]]:
    """Files in the folder `but` are not submissions. `lab` is the stem of the assignment's file."""
    if source.is_dir():
        paths = (p for p in sorted(source.rglob("*")) if p.is_file() and not p.is_relative_to(but))
        yield _by_student([_on_disk(path, source) for path in paths], lab)
    elif source.suffix.lower() == ".ipynb" and source.is_file():
        yield _by_student([_on_disk(source, source.parent)], lab)
    elif zipfile.is_zipfile(source):
        try:
            archive = zipfile.ZipFile(source)
        except zipfile.BadZipFile as error:
            raise CourseError(f"{source} is damaged ({error}). Download it again.") from None
        with archive:
            files = [
                File(PurePosixPath(entry.filename), entry.date_time, partial(archive.open, entry))
                for entry in archive.infolist()
                if not entry.is_dir()
            ]
            yield _by_student(files, lab)
    elif source.exists():
        raise CourseError(f"{source} is neither a folder nor a whole zip file.")
    else:
        raise CourseError(f"There is no folder or file {source}.")


def _on_disk(path: Path, folder: Path) -> File:
    name = PurePosixPath(path.relative_to(folder).as_posix())
    return File(name, (path.stat().st_mtime,), lambda: path.open("rb"))


def _by_student(files: list[File], lab: str) -> list[Submission]:
    files = [f for f in files if not any(map(_HIDDEN.match, f.path.parts))]
    files = [f for f in files if f"{lab}-files" not in f.path.parts]  # What a notebook unpacks.
    notebooks = [file for file in files if file.path.suffix.lower() == ".ipynb"] or files
    is_canvas = all(_CANVAS.fullmatch(file.path.name) for file in notebooks)
    stems = {file.path.stem for file in files}
    found: dict[str, Submission] = {}
    for file in sorted(files, key=lambda each: _age(each, is_canvas), reverse=True):
        canvas = _CANVAS.fullmatch(file.path.name) if is_canvas else None
        if moodle := next(filter(None, map(_MOODLE.match, file.path.parts)), None):
            student = Student(_normal(moodle["name"]), moodle=moodle["id"])
        elif canvas:
            student = Student(_normal(canvas["name"] or canvas["id"]), canvas=canvas["id"])
        else:
            student = Student(_normal(_plain_name(file.path, stems, lab)))
        key = student.canvas or student.moodle or f"name {student.name}"
        submission = found.setdefault(key, Submission(student))
        submission.files.append(file)
        submission.late |= bool(canvas and canvas["late"])
    return sorted(found.values(), key=lambda each: (each.student.name, each.student.canvas))


def _age(file: File, is_canvas: bool) -> tuple[float, ...]:
    """Canvas numbers its uploads, and gives them all the time of the export."""
    canvas = _CANVAS.fullmatch(file.path.name) if is_canvas else None
    return (int(canvas["file"] or 0),) if canvas else (*file.time, len(file.path.name))


def _plain_name(path: PurePosixPath, stems: set[str], lab: str) -> str:
    copy = _COPY.fullmatch(path.stem)
    stem = copy[1] if copy and copy[1] in stems else path.stem
    # A file that still has the name it was downloaded with is named by its folder.
    folders = [name for name in path.parent.parts if name != lab]
    is_unnamed = re.fullmatch(rf"{re.escape(lab)}(-my-work)?( ?\(\d+\))?", stem)
    return folders[-1] if is_unnamed and folders else stem


def _normal(name: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in name)
    return unicodedata.normalize("NFC", printable).strip() or "?"
