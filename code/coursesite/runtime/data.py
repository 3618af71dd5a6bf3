"""Reads the data files that a program declares. Whoever opens the site can read them too."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.reading.paths import is_private

MAX_BYTES = 20_000_000


def inside_path(name: str, where: Location) -> PurePosixPath:
    """A path that stays below the folder that it starts from, on any system."""
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.parts or ".." in path.parts or PureWindowsPath(name).anchor:
        raise CourseError(f"'{name}' must be a relative path without '..'.", where)
    return path


def read_data(declared: Sequence[str], root: Path, where: Location) -> dict[str, bytes]:
    paths = {inside_path(name, where).as_posix() for name in declared}
    files = {path: _checked(path, root.resolve(), where) for path in sorted(paths)}
    if (size := sum(file.stat().st_size for file in files.values())) > MAX_BYTES:
        raise CourseError(
            f"The declared data come to {size / 1e6:.0f} MB, and every student would download "
            f"them. The limit is {MAX_BYTES / 1e6:.0f} MB: save the rows and columns that you use.",
            where,
        )
    return {path: file.read_bytes() for path, file in files.items()}


def _checked(path: str, root: Path, where: Location) -> Path:
    file = (root / path).resolve()
    if not file.is_relative_to(root):
        raise CourseError(f"The data file '{path}' is a link that leaves the course.", where)
    real = file.relative_to(root)
    if any(part.startswith((".", "_")) for part in real.parts):
        raise CourseError(f"'{path}' is private, as its path has a name with . or _ first.", where)
    if is_private(real.as_posix()):
        raise CourseError(f"'{path}' is a source of the site and may hold hidden text.", where)
    if not file.is_file():
        nearby = (other.relative_to(root).as_posix() for other in file.parent.glob("*"))
        hint = " Name each file in it." if file.is_dir() else did_you_mean(path, nearby)
        raise CourseError(f"'{path}' is not a file of the course.{hint}", where)
    return file
