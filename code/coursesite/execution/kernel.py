"""Runs one page's steps in a fresh Jupyter kernel."""

import json
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient

from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.execution import inside
from coursesite.execution.inputs import kernel_variables
from coursesite.execution.journal import Journal
from coursesite.execution.outputs import outputs_from
from coursesite.execution.script import Step
from coursesite.execution.task import Task
from coursesite.tools.processes import kill_tree

MAX_OUTPUT_MB = 50
_INSIDE = "__import__('sys').modules['coursesite.execution.inside']"
# Loaded once, before kernels are forked. None of them changes how another behaves.
_LIBRARIES = ["pandas", "matplotlib.pyplot", "scipy.stats", "formulaic", "great_tables"]


@cache
def _launcher() -> Any:
    os.environ.update(kernel_variables())
    return multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


def preload(*, libraries: bool) -> None:
    """Says what the process that kernels are forked from imports. Only its start counts."""
    modules = [inside.__name__, "ipykernel.kernelapp", *(_LIBRARIES if libraries else [])]
    if sys.platform == "linux":
        _launcher().set_forkserver_preload(modules)
        from multiprocessing import forkserver, resource_tracker

        resource_tracker.ensure_running()  # Its start would undo the mask below.

        # It and the kernels inherit this, and we end them ourselves.
        with _deaf_to_interrupts():
            forkserver.ensure_running()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Kernel:
    """Started at once. It must be closed."""

    def __init__(self, task: Task, context: Context) -> None:
        self._task, self._context = task, context
        self.steps: list[Step] = []
        """Those that it has run."""
        self.results: list[Any] = []
        self.seconds: list[float] = []
        self._folder = TemporaryDirectory(prefix="course-kernel-", ignore_cleanup_errors=True)
        self.journal = Journal(Path(self._folder.name))
        self._client: Any = BlockingKernelClient()
        started, ready = _launcher().Pipe(duplex=False)
        folder = context.root / task.folder
        arguments = context.root, folder, task.display, self.journal, kernel_variables()
        self._process = _launcher().Process(target=inside.serve, args=(*arguments, ready))
        self._process.start()
        try:
            self._connect(started)
        except BaseException:
            self.close()
            raise

    def run(self, steps: list[Step], context: Context) -> Iterator[list[Any]]:
        """Goes on through these steps, and after each gives the results so far."""
        self._context = context
        for step in steps[len(self.steps) :]:
            began = time.monotonic()
            self.results.append(self._run(step))
            self.seconds.append(time.monotonic() - began)
            self.steps.append(step)
            yield self.results

    def finish(self) -> None:
        self._ask("finish()", self.steps[-1].places[-1])

    def kill(self) -> None:
        """Its journal stays until it is closed."""
        kill_tree(self._process.pid, running=self._process.is_alive())
        self._process.join()

    def close(self) -> None:
        self.kill()
        self._client.context.destroy(linger=0)
        self._folder.cleanup()

    def _connect(self, started: Connection) -> None:
        while not (signs := wait([started, self._process.sentinel], timeout=0.1)):
            self._context.check_stop()
        if started not in signs:
            raise CourseError("The Jupyter kernel did not start, for the reason above.")
        self._client.load_connection_file(str(inside.connection_file(self.journal)))
        self._client.start_channels(stdin=False, hb=False, control=False)
        # Output is lost until the subscription has taken effect.
        while self._process.is_alive() and not self._client.iopub_channel.socket.poll(20):
            self._client.kernel_info()

    def _run(self, step: Step) -> Any:
        if step.inline:
            return self._ask(f"inline({step.code.strip()!r}, ({step.code}\n))", step.places[0])
        reply, messages = self._request(step.code, step.places[0])
        if reply["status"] != "ok" and not step.may_fail:
            line, cause = self._ask(f"failure({self._task.page!r})", step.places[0])
            self._ask("finish()", step.places[0])
            raise CourseError(cause, step.places[min(line, len(step.places)) - 1])
        outputs = outputs_from(messages)
        for output in outputs:
            if output.get("name") == "stderr" and "Warning" in (text := "".join(output["text"])):
                warning = next(line for line in text.splitlines() if "Warning" in line)
                self._context.say(f"{step.places[0]}: {warning.split(': ', 1)[-1]}")
        return outputs

    def _ask(self, call: str, where: Location) -> Any:
        expressions = {"value": f"{_INSIDE}.{call}"}
        reply, _ = self._request("", where, silent=True, user_expressions=expressions)
        answer = reply["user_expressions"]["value"]
        if answer["status"] != "ok":
            raise CourseError(f"{answer['ename']}: {answer['evalue']}", where)
        return json.loads(answer["data"]["text/plain"])

    def _request(self, code: str, where: Location, **options: Any) -> tuple[Any, list[Any]]:
        deadline = time.monotonic() + self._context.time_limit
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)

        def receive(channel: Callable[..., Any]) -> Any:
            while True:
                self._check(deadline, where)
                with suppress(Empty):
                    message = channel(timeout=0.1)
                    if message["parent_header"].get("msg_id") == request:
                        return message

        messages: list[Any] = []
        size = 0
        while True:
            message = receive(self._client.get_iopub_msg)
            if message["content"].get("execution_state") == "idle":
                return receive(self._client.get_shell_msg)["content"], messages
            messages.append(message)
            if (size := size + len(str(message["content"]))) > MAX_OUTPUT_MB * 2**20:
                raise CourseError(f"A chunk may print {MAX_OUTPUT_MB} MB at most.", where)

    def _check(self, deadline: float, where: Location) -> None:
        self._context.check_stop()
        if not self._process.is_alive():
            raise CourseError("Python died in this chunk: it quit, or ran out of memory.", where)
        if time.monotonic() > deadline:
            raise CourseError(
                f"This code was stopped at the time limit of {self._context.time_limit:g} s. "
                "To allow more, set 'time-limit' under 'course' in _quarto.yml.",
                where,
            )
