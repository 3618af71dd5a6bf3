"""Kernels that have run an open page up to the chunk that is being edited, and wait there."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from coursesite.context import Context
from coursesite.execution.inputs import MISSING, Condition, is_outside, state_of
from coursesite.execution.journal import Action
from coursesite.execution.kernel import Kernel
from coursesite.execution.runner import Kernels
from coursesite.execution.script import Step
from coursesite.execution.task import Task, what_runs
from coursesite.execution.trace import Trace

_WRITING = (Action.REPLACE, Action.UPDATE, Action.MAKE_FOLDER)


@dataclass(frozen=True)
class _Waiting:
    task: Task
    """Cut off where it waits."""
    stop: Event
    kernel: Future[Kernel]

    def close(self) -> None:
        self.stop.set()
        if not self.kernel.exception():
            self.kernel.result().close()


class WaitingKernels(Kernels):
    def __init__(self, on_progress: Callable[[Task, list[Any]], None]) -> None:
        self._on_progress = on_progress
        self._waiting: dict[str, _Waiting] = {}
        self._started: list[Kernel] = []
        self._pool = ThreadPoolExecutor()

    def start(self, task: Task, context: Context) -> Kernel:
        self._on_progress(task, [])
        kernel = self._take(task, context) or Kernel(task, context)
        self._started.append(kernel)
        return kernel

    def progressed(self, task: Task, results: list[Any]) -> None:
        self._on_progress(task, results)

    def written(self) -> set[str]:
        """By the kernels that are at work."""
        names = set()
        for kernel in list(self._started):
            with suppress(OSError):  # It has been closed.
                names |= {e.name for e in kernel.journal.entries() if e.action in _WRITING}
        return names

    def get_ready(self, task: Task, steps: int, trace: Trace, context: Context) -> None:
        """Only for a page that changes nothing outside its kernel, since nobody asked for this."""
        ahead = replace(task, steps=task.steps[:steps])
        if (waiting := self._waiting.get(task.page)) and waiting.task.key == ahead.key:
            return
        self.keep_only(set(self._waiting) - {task.page})
        # Libraries make temporary files, and remove them.
        writes = any(state != MISSING or not is_outside(n) for n, state in trace.writes.items())
        if writes or {Condition.NETWORK, Condition.PROGRAM} & trace.conditions.keys():
            return
        context = replace(context, stop=Event(), say=lambda _: None)
        kernel = self._pool.submit(_run_ahead, ahead, context)
        self._waiting[task.page] = _Waiting(ahead, context.stop, kernel)

    def keep_only(self, pages: set[str]) -> None:
        self._started.clear()
        for page in self._waiting.keys() - pages:
            self._waiting.pop(page).close()

    def _take(self, task: Task, context: Context) -> Kernel | None:
        if not (waiting := self._waiting.get(task.page)):
            return None
        if waiting.task.key == replace(task, steps=task.steps[: len(waiting.task.steps)]).key:
            while not waiting.kernel.done():
                context.stop.wait(0.01)
                context.check_stop()
            if not waiting.kernel.exception() and _is_current(waiting.kernel.result(), context):
                return self._waiting.pop(task.page).kernel.result()
        self._waiting.pop(task.page).close()
        return None


def shared_steps(old: list[Step], new: list[Step]) -> int:
    """How many they have in common at their start."""
    pairs = enumerate(zip(old, new, strict=False))
    differing = (index for index, (a, b) in pairs if what_runs(a) != what_runs(b))
    return next(differing, min(len(old), len(new)))


def _run_ahead(task: Task, context: Context) -> Kernel:
    kernel = Kernel(task, context)
    try:
        for _ in kernel.run(task.steps, context):
            pass
    except BaseException:
        kernel.close()
        raise
    return kernel


def _is_current(kernel: Kernel, context: Context) -> bool:
    entries = kernel.journal.entries()
    return all(state_of(context.root, e.name) == e.state for e in entries if e.state)
