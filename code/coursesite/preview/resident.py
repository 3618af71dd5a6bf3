"""A Quarto that stays, so that a sketch does not wait for one to start.

It remembers things from page to page, so what it writes is never kept as a built page.
"""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory

import psutil

from coursesite.context import Context
from coursesite.rendering.stage import QuartoFailed
from coursesite.tools.processes import kill_tree, started
from coursesite.tools.quarto import find_quarto, user_cache

# Its memory grows with each.
_MOST_RENDERS = 30
_SECONDS_TO_GIVE_UP = 2
_DRIVER = Path(__file__).with_name("resident.js")
_REPORT = b"course-quarto "


class ResidentQuarto:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._running = ExitStack()
        self._process: Popen[bytes] | None = None
        self._renders = 0

    @property
    def is_ready(self) -> bool:
        """If not, the next page starts a new one."""
        is_alive = self._process is not None and self._process.poll() is None
        return is_alive and self._renders < _MOST_RENDERS

    def run(self, folder: Path, _: list[str], variables: dict[str, str], context: Context) -> str:
        """A `stage.Run`. It has no log, since the build that follows explains any failure."""
        if not self.is_ready:
            self.close()
            self._process = self._start()
        process = self._process
        assert process and process.stdin
        self._renders += 1
        process.stdin.write(json.dumps({"folder": str(folder), "variables": variables}).encode())
        process.stdin.write(b"\n")
        process.stdin.flush()
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(_outcome, process)
            while not (wait([outcome], timeout=0.02).done or context.stop.is_set()):
                pass
            deadline = time.monotonic() + _SECONDS_TO_GIVE_UP
            while not outcome.done():
                _end_pandoc(process)
                if not wait([outcome], timeout=0.02).done and time.monotonic() > deadline:
                    kill_tree(process.pid)
        context.check_stop()
        if outcome.result() != b"done":
            raise QuartoFailed
        return ""

    def close(self) -> None:
        self._running.close()
        self._process, self._renders = None, 0

    def _start(self) -> Popen[bytes]:
        quarto = find_quarto()
        folder = self._running.enter_context(
            TemporaryDirectory(prefix="course-quarto-", ignore_cleanup_errors=True)
        )
        shutil.copy(_DRIVER, folder)
        # Quarto's launcher sets up its Deno, and names this before the program that it would run.
        variables = {"QUARTO_DENO_EXTRA_OPTIONS": _DRIVER.name}
        variables |= {"DENO_DIR": str(user_cache() / "deno"), "TMPDIR": folder, "TMP": folder}
        command, environment = [quarto.executable, "--help"], quarto.environment | variables
        process = started(
            command, cwd=folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        return self._running.enter_context(process)


def _outcome(process: Popen[bytes]) -> bytes:
    assert process.stdout
    reports = (line for line in process.stdout if line.startswith(_REPORT))
    return next(reports, b"").removeprefix(_REPORT).strip()


def _end_pandoc(process: Popen[bytes]) -> None:
    """Without its Pandoc, Quarto gives up the page and is free for the next."""
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            if child.name().startswith("pandoc"):
                child.kill()
