"""Replaces a site's folder in one step, so that it is always whole."""

import os
import shutil
from pathlib import Path

from coursesite.cache import Cache, digest_file
from coursesite.errors import CourseError
from coursesite.fingerprints import files_under


def _spare(target: Path, root: Path, role: str) -> Path:
    return root / ".course" / f"{role}{target.name}"


def recover(target: Path, root: Path) -> None:
    """Undoes a replacement that was killed between its two renames."""
    if not target.exists() and _spare(target, root, "old").exists():
        _spare(target, root, "old").rename(target)


def replace_folder(files: dict[str, str], cache: Cache, target: Path, root: Path) -> bool:
    """Makes the folder hold just these files. False if it already did."""
    present = {
        path.relative_to(target).as_posix(): digest_file(path) for path in files_under(target)
    }
    if present == files:
        return False
    new, old = _spare(target, root, "new"), _spare(target, root, "old")
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    linked = set()
    for path in (path for path, blob in files.items() if present.get(path) == blob):
        (new / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(target / path, new / path)
        except OSError:
            break  # This file system has no links.
        linked.add(path)
    cache.export({path: blob for path, blob in files.items() if path not in linked}, new)
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        if target.exists():
            target.rename(old)
    except PermissionError:
        raise CourseError(
            f"{target.name}/ could not be replaced. On Windows that happens while a file in it is "
            "open: close the PDF reader, server or terminal that uses it, and build again."
        ) from None
    try:
        new.rename(target)
    finally:
        recover(target, root)
    shutil.rmtree(old, ignore_errors=True)
    return True
