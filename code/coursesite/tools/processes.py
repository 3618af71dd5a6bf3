"""The supervisor of child processes, and work on several cores."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import Any, TypeVar

from coursesite.errors import Stopped

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker may hold a kernel or a Quarto of about 500 MB.
WORKERS = min(
    4, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)

Command = Sequence[str | Path]


class TimedOut(Exception):
    pass


@dataclass(frozen=True)
class Finished:
    code: int
    output: bytes
    errors: bytes

    @property
    def log(self) -> str:
        """All that it printed, for a person to read."""
        return (self.output + self.errors).decode(errors="replace")


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], stop: Event
) -> list[Result]:
    """Results in order. On an interrupt it sets `stop`, which the work should watch."""
    with ThreadPoolExecutor(WORKERS) as pool:
        try:
            return list(pool.map(work, items))
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise


def run(
    command: Command,
    *,
    stop: Event | None = None,
    seconds: float | None = None,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    given: bytes = b"",
    may_prompt: bool = False,
) -> Finished:
    """Runs a program to its end, with `given` as its input. Raises Stopped or TimedOut."""
    # Files, because a pipe stays open for as long as any descendant lives.
    with TemporaryFile() as source, TemporaryFile() as output, TemporaryFile() as errors:
        source.write(given)
        source.seek(0)
        streams: dict[str, Any] = {"stdin": source, "stdout": output, "stderr": errors}
        with (
            started(
                command, may_prompt=may_prompt, cwd=folder, env=environment, **streams
            ) as child,
            watched(child.pid, stop=stop, seconds=seconds),
        ):
            code = child.wait()
        output.seek(0)
        errors.seek(0)
        return Finished(code, output.read(), errors.read())


def run_in_terminal(command: Command, environment: Mapping[str, str] | None = None) -> int:
    """For an installer, whose progress the user should see. Gives its exit code."""
    with started(command, may_prompt=True, env=environment) as child:
        return child.wait()


@contextmanager
def started(
    command: Command, *, may_prompt: bool = False, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """A program that ends with the block, as does all that it starts. `options` are Popen's."""
    # A group of its own finds its orphans, but cuts it off from the keyboard.
    child = subprocess.Popen(command, start_new_session=not may_prompt, **options)
    try:
        yield child
    finally:
        kill_tree(child.pid, running=child.poll() is None)
        child.wait()
        for stream in filter(None, (child.stdin, child.stdout, child.stderr)):
            with suppress(BrokenPipeError):
                stream.close()


@contextmanager
def watched(pid: int, *, stop: Event | None = None, seconds: float | None = None) -> Iterator[None]:
    """Kills the process's tree on `stop` or after `seconds`, which ends any wait for it.

    The block then raises Stopped or TimedOut, in place of whatever the killing caused in it.
    """
    began, left = time.monotonic(), Event()
    reasons: list[Exception] = []

    def watch() -> None:
        # Less often as it ages, so that a child that only waits costs nothing.
        while not reasons and not left.wait(min(0.2, 0.01 + (time.monotonic() - began) / 200)):
            if stop and stop.is_set():
                reasons.append(Stopped())
            elif seconds is not None and time.monotonic() - began > seconds:
                reasons.append(TimedOut())
        if reasons:
            kill_tree(pid)

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        if not reasons:
            raise
    finally:
        left.set()
        watcher.join()
    if reasons:
        raise reasons[0]


def kill_tree(pid: int, *, running: bool = True) -> None:
    """Kills a process, its descendants, and the rest of the group that it leads."""
    if running:
        import psutil

        with suppress(psutil.Error):
            top = psutil.Process(pid)
            for process in [*top.children(recursive=True), top]:
                with suppress(psutil.Error):
                    process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
