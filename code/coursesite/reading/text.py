"""Reads a source file as text."""

import unicodedata
from pathlib import Path

from coursesite.errors import CourseError, Location

MAX_SOURCE_MB = 20
MAX_NOTEBOOK_MB = 100  # Most of a notebook is its stored outputs.


def read_text(root: Path, path: str) -> str:
    file = root / path
    limit = MAX_NOTEBOOK_MB if path.lower().endswith(".ipynb") else MAX_SOURCE_MB
    try:
        if file.stat().st_size > limit * 2**20:
            raise CourseError(f"A source may be {limit} MB at most.", Location(path))
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CourseError(
            "This file is not UTF-8. Save it again with the encoding UTF-8.", Location(path, line)
        ) from None
    except OSError as error:
        raise CourseError(f"It can't be read: {error.strerror}.", Location(path)) from None


def folded(path: str) -> str:
    """A path as any file system might spell it: letter case, accents and slashes made alike."""
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
