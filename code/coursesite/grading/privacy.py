"""Keeps submissions and marks out of the site and out of git."""

import re
from collections.abc import Iterator
from pathlib import Path

from coursesite.cache import write_whole
from coursesite.errors import CourseError
from coursesite.grading.gradebook import GRADES
from coursesite.reading.course import Course

_WHY = b"Students' work or marks are in this folder. Nothing in it is published.\n"


def refuse_for_marks(folder: Path, course: Course) -> None:
    _refuse_shared(folder, course)
    is_used = folder.is_dir() and any(folder.iterdir()) and not (folder / ".private").exists()
    if is_used and _is_exposed(folder, course) and not (folder / GRADES).exists():
        raise CourseError(f"{folder} has other files, which would be hidden too. Choose a new one.")


def protect_submissions(source: Path, course: Course) -> None:
    if source.is_file():
        # Its folder may be shared, so git is told of the file alone, and not in a tracked file.
        for top in _repositories(source):
            name = re.sub(r"[][*?\\ ]", r"\\\g<0>", source.relative_to(top).as_posix())
            _ignore(top / ".git/info", f"/{name}", "exclude")
    elif _is_exposed(source, course):
        _refuse_shared(source, course)
        if not any(source.rglob("*.ipynb")):
            raise CourseError(f"There is no notebook in {source}.")
        keep_private(source)


def keep_private(folder: Path) -> None:
    write_whole(folder / ".private", _WHY)
    _ignore(folder, "*")


def _refuse_shared(folder: Path, course: Course) -> None:
    """Hiding the folder must not hide a part of the course."""
    pages = (course.root / page.path for page in course.pages if page.path.endswith("md"))
    if course.root.is_relative_to(folder) or any(page.is_relative_to(folder) for page in pages):
        raise CourseError(f"{folder} has pages of the course. Choose a folder for this alone.")
    if (folder / ".git").exists():
        raise CourseError(f"{folder} is a git repository. Choose a folder for this alone.")
    if any(folder.is_relative_to(course.root / name) for name in ("_site", "_staff")):
        raise CourseError(f"{folder} is part of the built site. Choose another folder.")


def _is_exposed(path: Path, course: Course) -> bool:
    return path.is_relative_to(course.root) or any(_repositories(path))


def _repositories(path: Path) -> Iterator[Path]:
    return (folder for folder in path.parents if (folder / ".git").is_dir())


def _ignore(folder: Path, pattern: str, name: str = ".gitignore") -> None:
    lines = (folder / name).read_bytes().splitlines() if (folder / name).exists() else []
    if pattern.encode() not in lines:
        write_whole(folder / name, b"\n".join([*lines, pattern.encode(), b""]))
