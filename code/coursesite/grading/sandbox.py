"""Runs students' code in the browser's Python, in a Deno that may read nothing but that Python."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from threading import Event

import msgspec
import psutil

from coursesite.context import Context
from coursesite.errors import CourseError, Stopped
from coursesite.grading.assignment import Assignment
from coursesite.runtime import deno
from coursesite.runtime.process import Failure
from coursesite.tools.bundler import FOLDER
from coursesite.tools.deno import deno_environment, quarto_tool
from coursesite.tools.processes import TimedOut, started, watched
from labkit.cells import Attempt, Attempted

MEGABYTES = 1000
_PAGES_A_MEGABYTE = 16
_MAX_REPLY_BYTES = 50_000_000
_SECONDS_TO_START = 300
_SCRIPT = Path(__file__).with_name("sandbox-deno.js")
OPTIONS = (
    *("--no-config", "--no-lock", "--no-code-cache", "--no-prompt", "--no-remote", "--no-npm"),
    *("--allow-read=.", "--location=http://localhost/"),
    "--v8-flags=--disallow-code-generation-from-strings,"
    f"--wasm-max-mem-pages={MEGABYTES * _PAGES_A_MEGABYTE}",
)


class Ended(Exception):
    """Her code ran out of time, or ended Python."""

    def __init__(self, *, timed_out: bool) -> None:
        self.timed_out = timed_out


class _NeedsOwnProcess(Exception):
    pass


@dataclass(frozen=True)
class _Line:
    message: str | None = None
    value: str | None = None
    error: Failure | None = None


class _TooLargeOrStopped(Event):
    """Python's own memory has a ceiling, but the files that it writes lie outside that."""

    def __init__(self, pid: int, stop: Event) -> None:
        self.process, self.stop = psutil.Process(pid), stop

    def is_set(self) -> bool:
        with suppress(psutil.Error):
            return self.stop.is_set() or self.process.memory_info().rss > 2e6 * MEGABYTES
        return False


@contextmanager
def laid_out(assignment: Assignment, context: Context) -> Iterator[Path]:
    """A folder with what the assignment's page downloads, and nothing else."""
    with TemporaryDirectory(prefix="course-marking-") as temporary:
        files = assignment.bundle.files if assignment.bundle else {}
        deno.lay_out({path: context.cache.path(b) for path, b in files.items()}, Path(temporary))
        shutil.copy(_SCRIPT, temporary)
        yield Path(temporary)


class Sandbox:
    """For one thread. It starts a process when it needs one."""

    def __init__(self, assignment: Assignment, folder: Path, seconds: float, stop: Event) -> None:
        self.assignment, self.folder, self.seconds, self.stop = assignment, folder, seconds, stop
        self._resources = ExitStack()
        self._process: Popen[bytes] | None = None
        self._is_shared = self._is_spent = False

    def next_student(self) -> None:
        if self._is_spent:
            self.close()
        self._is_shared = self._process is not None

    def run(self, attempt: Attempt) -> Attempted:
        """Raises Ended."""
        request = {"attempt": msgspec.json.encode(attempt).decode(), "shared": self._is_shared}
        process = self._process or self._start()
        try:
            reply = self._ask(process, self.seconds, request)
            return msgspec.json.decode(reply, type=Attempted)
        except _NeedsOwnProcess:
            self.close()
            return self.run(attempt)
        except (TimedOut, Stopped, EOFError, msgspec.DecodeError, RecursionError) as error:
            self.close()
            if self.stop.is_set():
                raise Stopped from None
            raise Ended(timed_out=isinstance(error, TimedOut)) from None

    def close(self) -> None:
        self._resources.close()
        self._process, self._is_shared, self._is_spent = None, False, False

    def _start(self) -> Popen[bytes]:
        own = Path(self._resources.enter_context(TemporaryDirectory(prefix="course-student-")))
        command = [quarto_tool("deno"), "run", *OPTIONS, _SCRIPT.name]
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL}
        environment = deno_environment(own) | {"TZ": "UTC"}
        process = self._resources.enter_context(
            started(command, may_prompt=False, cwd=self.folder, env=environment, **streams)
        )
        assert self.assignment.bundle
        paths = map(PurePosixPath, self.assignment.bundle.files)
        packs = [path.name for path in paths if path.match(f"{FOLDER}/*.pack")]
        start = {"lab": self.assignment.keyless, "imports": self.assignment.imports, "packs": packs}
        prepare = {
            "target": "labkit.marking:prepare",
            "argument": msgspec.json.encode(start).decode(),
        }
        try:
            for request in ({"launch": self.assignment.bundle.launch}, prepare, {"seal": True}):
                self._ask(process, _SECONDS_TO_START, {"program": 1, **request})
        except (TimedOut, EOFError) as error:
            raise CourseError(f"The Python that marks did not start. {error}") from None
        self._process = process
        return process

    def _ask(self, process: Popen[bytes], seconds: float, request: object) -> str:
        assert process.stdin and process.stdout
        with watched(process.pid, stop=_TooLargeOrStopped(process.pid, self.stop), seconds=seconds):
            with suppress(OSError):
                process.stdin.write(msgspec.json.encode(request) + b"\n")
                process.stdin.flush()
            while (text := process.stdout.readline(_MAX_REPLY_BYTES)).endswith(b"\n"):
                line = msgspec.json.decode(text, type=_Line)
                if line.message == "again" and self._is_shared:
                    raise _NeedsOwnProcess
                self._is_spent |= line.message is not None
                if line.error:
                    raise EOFError(line.error.cause)
                if line.value is not None:
                    return line.value
            raise EOFError
