"""Fetches Python packages into the user's cache, from the registry that pip is set up for."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from coursesite.cache import digest
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.runtime.versions import ABI, PYTHON
from coursesite.tools.npm import downloads_folder
from coursesite.tools.processes import run

FOR_BROWSER = (
    f"--platform=pyemscripten_{ABI}_wasm32",
    f"--python-version={PYTHON}",
    "--ignore-requires-python",  # Older pips compare it with the Python that runs them.
)


def pip_packages(
    requirements: Sequence[str],
    options: Sequence[str],
    context: Context,
    where: Location | None = None,
) -> Path:
    """A folder into which pip has unpacked the wheels of `requirements`."""
    target = downloads_folder() / digest(requirements, options, sys.version_info[:2])[:24]
    listing, partial = target.with_suffix(".txt"), target.with_suffix(".partial")
    names = ", ".join(line.split(" --")[0] for line in requirements)
    with FileLock(f"{target}.lock"):
        if target.exists():
            return target
        context.say(f"Downloading {names}")
        shutil.rmtree(partial, ignore_errors=True)
        listing.write_text("\n".join(requirements), encoding="utf-8")
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", "--no-compile"]
        command += ["--only-binary=:all:", f"--target={partial}", f"--requirement={listing}"]
        result = run([*command, *options], stop=context.stop)
        if result.code:
            lines = result.log.splitlines()
            cause = " ".join([line for line in lines if line.startswith("ERROR")] or lines[-1:])
            raise CourseError(f"pip could not fetch {names}. {cause}", where)
        return partial.rename(target)
