"""Talks to a child process in lines of JSON."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import IO

import msgspec

from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.tools.processes import Command, TimedOut, started, watched


@dataclass(frozen=True)
class Failure:
    """An exception in the child."""

    cause: str
    frames: tuple[tuple[str, int], ...] = ()
    """Path and line, from the outermost call inwards."""


class CallFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.cause)
        self.failure = failure


@dataclass(frozen=True)
class _Line:
    message: str | None = None
    value: str | None = None
    error: Failure | None = None


@dataclass(frozen=True)
class Child:
    """Each request gets any number of messages, and then a value or an error."""

    process: Popen[bytes]
    log: IO[bytes]
    context: Context
    where: Location | None
    messages: list[str] = field(default_factory=list)

    def ask(self, least_seconds: float = 0, **request: object) -> str:
        """Gives the value, as JSON."""
        seconds = max(least_seconds, self.context.time_limit)
        try:
            with watched(self.process.pid, stop=self.context.stop, seconds=seconds):
                return self._exchange(msgspec.json.encode(request))
        except TimedOut:
            cause = f"Python did not finish within {seconds:g} seconds, so it was stopped."
            raise CourseError(cause, self.where) from None

    def _exchange(self, request: bytes) -> str:
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(request + b"\n")
            self.process.stdin.flush()
        for text in self.process.stdout:
            if not text.endswith(b"\n"):
                break
            line = msgspec.convert(json.loads(text), _Line)
            if line.error:
                raise CallFailed(line.error)
            if line.value is not None:
                return line.value
            if line.message is not None:
                self.messages.append(line.message)
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip()[-600:]
        raise CourseError(f"Python stopped without an answer. {last_words}", self.where)


@contextmanager
def child_process(
    command: Command,
    folder: Path,
    environment: Mapping[str, str],
    context: Context,
    where: Location | None,
) -> Iterator[Child]:
    with (
        TemporaryFile() as log,
        started(command, cwd=folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=log) as child,
    ):
        yield Child(child, log, context, where)
