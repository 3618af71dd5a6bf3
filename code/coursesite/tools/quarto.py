"""Finds a supported Quarto, or installs conda-forge's into the user's cache."""

import json
import os
import platform
import re
import shutil
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from threading import Event

from filelock import FileLock
from platformdirs import user_cache_path

from coursesite.cache import write_whole
from coursesite.errors import CourseError
from coursesite.tools.processes import Finished, run, run_in_terminal

PINNED = "1.9.38"
# Engine extensions arrived in 1.9 and are still changing, so later series must be tried first.
SUPPORTED = re.compile(r"1\.9\.(3[7-9]|[4-9]\d)|1\.10\.\d+")
_RELEASES = f"https://github.com/quarto-dev/quarto-cli/releases/tag/v{PINNED}"


@dataclass(frozen=True)
class Quarto:
    executable: str
    version: str
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def environment(self) -> dict[str, str]:
        folders = [Path(sys.executable).parent, Path(self.executable).parent]
        path = os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])
        return {**os.environ, **self.variables, "PATH": path, "QUARTO_PYTHON": sys.executable}

    def run(
        self,
        *arguments: str,
        folder: Path,
        variables: dict[str, str] | None = None,
        stop: Event | None = None,
    ) -> Finished:
        environment = self.environment | {"NO_COLOR": "1"} | (variables or {})
        return run([self.executable, *arguments], stop=stop, folder=folder, environment=environment)


def user_cache() -> Path:
    """Where downloads go. All of a user's courses share it."""
    return Path(os.environ.get("COURSE_CACHE") or user_cache_path("coursesite", appauthor=False))


def require_supported_caller() -> None:
    """For the hooks of plain `quarto render`, whose Quarto is not ours to choose."""
    file = Path(os.environ.get("QUARTO_SHARE_PATH", ""), "version")
    if file.is_file() and not SUPPORTED.fullmatch(version := file.read_text().strip()):
        raise CourseError(
            f"Quarto {version} can't render this course: use 1.9.37 to 1.10, or run 'course build'."
        )


@cache
def find_quarto() -> Quarto:
    if on_path := shutil.which("quarto"):
        version = run([on_path, "--version"]).output.decode(errors="replace").strip()
        if SUPPORTED.fullmatch(version):
            return Quarto(on_path, version)
    prefix = user_cache() / f"quarto-{PINNED}"
    # Written last, so an interrupted install starts again.
    receipt = prefix / "activated.json"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not receipt.exists():
            _install(prefix)
            write_whole(receipt, json.dumps(_activated(prefix)).encode())
    return Quarto(**json.loads(receipt.read_bytes()))


def _install(prefix: Path) -> None:
    by_hand = f"Install it from {_RELEASES} and put the 'quarto' command on PATH."
    if sys.platform == "linux" and platform.machine() != "x86_64":
        raise CourseError(
            f"conda-forge has no Quarto {PINNED} for Linux on {platform.machine()}. {by_hand} "
            f"On ARM, Debian and Ubuntu take quarto-{PINNED}-linux-arm64.deb."
        )
    print(f"Installing Quarto {PINNED} into {prefix}", file=sys.stderr, flush=True)
    shutil.rmtree(prefix, ignore_errors=True)
    # Apart from this process, because rattler's threads must not be alive when kernels fork.
    command = [sys.executable, "-m", "coursesite.tools.conda", f"quarto=={PINNED}", str(prefix)]
    if run_in_terminal(command):
        raise CourseError(
            f"Quarto {PINNED} could not be installed from conda-forge, for the reason above. "
            f"If trying again does not help: {by_hand}"
        )


def _activated(prefix: Path) -> dict[str, object]:
    changed = json.loads((prefix / "variables.json").read_bytes())
    executable = shutil.which("quarto", path=changed.pop("PATH"))
    # conda-forge's script names this library by a path of its build machine. Without it Quarto
    # falls back to a slower HTML parser.
    changed["QUARTO_DENO_DOM"] = changed.get("DENO_DOM_PLUGIN", "")
    return {"executable": executable, "version": PINNED, "variables": changed}
