"""Applies edits.toml to the files of the libraries that it names."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from coursesite.errors import CourseError

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Edit:
    file: str
    replace: tuple[tuple[str, str], ...] = ()
    stand_in: str = ""


def edited(library: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """Every edit must apply, so that a moved pin cannot drop one in silence."""
    files = dict(files)
    table = tomllib.loads((_HERE / "edits.toml").read_text(encoding="utf-8"))
    for edit in msgspec.convert(table[library], list[Edit]):
        if edit.file not in files:
            raise _outdated(library, f"the file {edit.file}")
        for old, new in edit.replace:
            if old.encode() not in files[edit.file]:
                raise _outdated(library, f"{old!r} in {edit.file}")
            files[edit.file] = files[edit.file].replace(old.encode(), new.encode())
        if edit.stand_in:
            files[edit.file.replace("__init__", "_whole")] = files[edit.file]
            files[edit.file] = (_HERE / "browser/lighter" / edit.stand_in).read_bytes()
    return files


def _outdated(library: str, what: str) -> CourseError:
    return CourseError(
        f"The browser's runtime edits {what}, which this release of {library} lacks. "
        "Install the version that coursesite pins."
    )
