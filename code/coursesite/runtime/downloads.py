"""Fetches packages into the user's cache, from the registries that the user has set up."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock

from coursesite.cache import digest
from coursesite.errors import CourseError, Location
from coursesite.tools.npm import Pins, downloads_folder

Say = Callable[[str], None]
FOR_BROWSER = (
    "--platform=pyemscripten_2026_0_wasm32",
    "--python-version=3.14",
    "--ignore-requires-python",  # Older pips compare it with the Python that runs them.
)


def npm_packages(label: str, versions: dict[str, str], pinned: str, say: Say) -> dict[str, bytes]:
    return Pins(label, versions, pinned).files(say)


def pip_packages(
    requirements: Sequence[str], options: Sequence[str], say: Say, where: Location | None = None
) -> Path:
    """A folder into which pip has unpacked the wheels of `requirements`."""
    target = downloads_folder() / digest(requirements, options, sys.version_info[:2])[:24]
    listing, partial = target.with_suffix(".txt"), target.with_suffix(".partial")
    names = ", ".join(line.split(" --")[0] for line in requirements)
    with FileLock(f"{target}.lock"):
        if target.exists():
            return target
        say(f"Downloading {names}")
        shutil.rmtree(partial, ignore_errors=True)
        listing.write_text("\n".join(requirements), encoding="utf-8")
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", "--no-compile"]
        command += ["--only-binary=:all:", f"--target={partial}", f"--requirement={listing}"]
        result = subprocess.run([*command, *options], capture_output=True, text=True)
        if result.returncode:
            causes = [line for line in result.stderr.splitlines() if line.startswith("ERROR")]
            cause = " ".join(causes or result.stderr.splitlines()[-1:])
            raise CourseError(f"pip could not fetch {names}. {cause}", where)
        return partial.rename(target)
