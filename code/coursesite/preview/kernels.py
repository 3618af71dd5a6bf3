"""Kernels that have run an open page part of the way, and wait there for a chunk to be edited."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from threading import Event
from typing import Any

import psutil

from coursesite.context import Context
from coursesite.execution.inputs import (
    MISSING,
    Condition,
    is_outside,
    members_of,
    state_of,
    state_of_condition,
)
from coursesite.execution.journal import Action, Entry
from coursesite.execution.kernel import Kernel
from coursesite.execution.runner import Kernels
from coursesite.execution.script import Step
from coursesite.execution.task import Task, what_runs
from coursesite.execution.trace import Trace

_WRITING = (Action.REPLACE, Action.UPDATE, Action.MAKE_FOLDER)
_REACHING_OUT = {Condition.NETWORK, Condition.PROGRAM}
# How kernels are spread along a page. Each costs the time to get there, and its memory.
_STRETCHES, _SHORTEST_STRETCH_SECONDS, _FURTHEST_SECONDS = 4, 0.25, 30
_SPARE_BYTES = 2e9


class _Waiting:
    def __init__(self, task: Task, context: Context, pool: ThreadPoolExecutor) -> None:
        """`task` is cut off where it is to wait."""
        self.task, self._context = task, replace(context, stop=Event(), say=lambda _: None)
        self.steps_done = -1
        self._day = state_of_condition(Condition.DATE, context)
        self.kernel: Future[Kernel] = pool.submit(self._run_ahead)

    def leads_to(self, task: Task) -> bool:
        return self.task.key == _first_steps(task, len(self.task.steps)).key

    def is_current(self) -> bool:
        """Whether a run that began now would find what this one found."""
        root = self._context.root

        def holds(entry: Entry) -> bool:
            if entry.action is Action.SURVEY:
                return members_of(root, entry.name) == entry.members
            return not entry.state or state_of(root, entry.name) == entry.state

        is_same_day = self._day == state_of_condition(Condition.DATE, self._context)
        return is_same_day and all(map(holds, self.kernel.result().journal.entries()))

    def give_up(self) -> None:
        self._context.stop.set()

    def close(self) -> None:
        self.give_up()
        if not self.kernel.cancel() and not self.kernel.exception():
            self.kernel.result().close()

    def _run_ahead(self) -> Kernel:
        self._context.check_stop()
        kernel = Kernel(self.task, self._context)
        try:
            self.steps_done = 0
            for results in kernel.run(self.task.steps, self._context):
                self.steps_done = len(results)
        except BaseException:
            self.steps_done = -1
            kernel.close()
            raise
        return kernel


class WaitingKernels(Kernels):
    def __init__(self, on_progress: Callable[[Task, list[Any]], None]) -> None:
        self._on_progress = on_progress
        self._waiting: dict[str, list[_Waiting]] = {}
        self._started: list[Kernel] = []
        # One at a time, to leave a core for the next edit.
        self._runner, self._closer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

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

    def get_ready(self, task: Task, edited: int, trace: Trace, context: Context) -> None:
        """`edited` is the step that was last changed, and `trace` is of the page's last run."""
        places = [0]
        if _is_harmless(trace):
            has_room = psutil.virtual_memory().available > _SPARE_BYTES
            places = [edited, 0, *(spread(trace.seconds) if has_room else [])]
        wanted = {(ahead := _first_steps(task, place)).key: ahead for place in places}
        self._keep(task.page, lambda each: each.task.key in wanted)
        held = {each.task.key for each in self._waiting[task.page]}
        self._waiting[task.page] += [
            _Waiting(ahead, context, self._runner)
            for key, ahead in wanted.items()
            if key not in held
        ]

    def keep_only(self, pages: set[str]) -> None:
        self._started.clear()
        for page in self._waiting.keys() - pages:
            self._keep(page, lambda _: False)

    def close(self) -> None:
        self.keep_only(set())
        self._closer.shutdown()

    def _keep(self, page: str, is_wanted: Callable[[_Waiting], bool]) -> None:
        before = self._waiting.get(page, [])
        self._waiting[page] = kept = list(filter(is_wanted, before))
        for each in before:
            if each not in kept:
                each.give_up()
                self._closer.submit(each.close)

    def _take(self, task: Task, context: Context) -> Kernel | None:
        """The one that has come furthest on the way that this task takes."""
        self._keep(task.page, lambda each: each.leads_to(task) and each.steps_done >= 0)
        waiting = self._waiting[task.page]
        if not (best := max(waiting, key=lambda each: each.steps_done, default=None)):
            return None
        self._keep(task.page, lambda each: each is best or each.kernel.done())
        while not wait([best.kernel], timeout=0.01).done:
            context.check_stop()
        if not best.kernel.exception() and best.is_current():
            self._waiting[task.page].remove(best)
            return best.kernel.result()
        self._keep(task.page, lambda each: len(each.task.steps) < len(best.task.steps))
        return self._take(task, context)


def spread(seconds: list[float]) -> list[int]:
    """Steps to wait at, so that little runs before any other. `seconds` is what each takes."""
    stretch = max(_SHORTEST_STRETCH_SECONDS, sum(seconds) / _STRETCHES)
    places, last = [], 0.0
    for step, reached in enumerate(accumulate(seconds[:-1]), 1):
        if reached - last >= stretch and reached <= _FURTHEST_SECONDS:
            places.append(step)
            last = reached
    return places


def shared_steps(old: list[Step], new: list[Step]) -> int:
    """How many they have in common at their start."""
    pairs = enumerate(zip(old, new, strict=False))
    differing = (index for index, (a, b) in pairs if what_runs(a) != what_runs(b))
    return next(differing, min(len(old), len(new)))


def _first_steps(task: Task, count: int) -> Task:
    return replace(task, steps=task.steps[:count])


def _is_harmless(trace: Trace) -> bool:
    """Nobody asked for these runs, so they must change nothing outside their kernels."""
    # Libraries make temporary files, and remove them.
    writes = any(state != MISSING or not is_outside(n) for n, state in trace.writes.items())
    return not writes and _REACHING_OUT.isdisjoint(trace.conditions)
