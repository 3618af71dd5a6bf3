"""Pyodide's own distribution, which has the compiled packages that PyPI lacks for the browser."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock

from coursesite.cache import Record, digest, digest_bytes, digest_file, write_whole
from coursesite.context import Context
from coursesite.errors import CourseError
from coursesite.runtime.distributions import canonical
from coursesite.runtime.pyodide import pyodide_files
from coursesite.runtime.versions import DISTRIBUTION
from coursesite.tools.npm import downloads_folder

VARIABLE = "COURSE_PYODIDE_PACKAGES"
"""A folder that holds the distribution's files, or the address of a mirror."""
OFFICIAL = f"https://cdn.jsdelivr.net/pyodide/v{DISTRIBUTION.versions['pyodide']}/full/"
_SECONDS_OF_SILENCE = 60


@dataclass(frozen=True)
class Wheel:
    """An entry of pyodide-lock.json. A shared library is a plain zip, and has no imports."""

    name: str
    version: str
    file_name: str
    sha256: str
    imports: tuple[str, ...]
    depends: tuple[str, ...]


@dataclass(frozen=True)
class _Lock:
    packages: dict[str, Wheel]


def official_wheels(context: Context) -> dict[str, Wheel]:
    """By canonical name."""

    def read() -> Record[dict[str, Wheel]]:
        text = pyodide_files(DISTRIBUTION, context)["pyodide-lock.json"]
        wheels = msgspec.json.decode(text, type=_Lock).packages
        return Record({canonical(n): w for n, w in wheels.items() if not n.endswith("-tests")})

    return context.cache.remember(digest("wheels", DISTRIBUTION), read, dict[str, Wheel]).data


def download(wheel: Wheel, context: Context) -> Path:
    """The checked file, in the user's cache."""
    path = downloads_folder() / "pyodide" / wheel.sha256[:16] / wheel.file_name
    with FileLock(downloads_folder() / f"{wheel.sha256}.lock"):
        if digest_file(path) != wheel.sha256:
            write_whole(path, _fetch(wheel, context))
    return path


def _fetch(wheel: Wheel, context: Context) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    source = os.environ.get(VARIABLE) or OFFICIAL
    base = source if "://" in source else (context.root / Path(source).expanduser()).as_uri()
    address = f"{base.rstrip('/')}/{wheel.file_name}"
    context.say(f"Downloading {wheel.name} {wheel.version} for the browser")
    content = bytearray()
    try:
        with urlopen(address, timeout=_SECONDS_OF_SILENCE) as response:
            while piece := response.read(1 << 18):
                context.check_stop()
                content += piece
    except (OSError, HTTPException, ValueError) as error:
        cause = f"could not be had from {source}: {getattr(error, 'reason', error)}"
        raise _not_supplied(wheel, cause) from error
    if digest_bytes(bytes(content)) != wheel.sha256:
        raise _not_supplied(wheel, f"from {source} is not the pinned file")
    return bytes(content)


def _not_supplied(wheel: Wheel, cause: str) -> CourseError:
    return CourseError(
        f"The browser's {wheel.name} {cause}.\n"
        f"Get {OFFICIAL}{wheel.file_name} some other way (its SHA-256 is {wheel.sha256}). "
        f"Then name its folder, or the address of a mirror, in {VARIABLE}."
    )
