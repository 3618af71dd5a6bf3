"""Runs the pages that are out of date, each after those that write what it reads.

What a page touches is known for sure only once it has run. So each pass goes through the pages in
the best order known, and the last pass is one in which none had to run.
"""

import json
import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.errors import CourseError, Location, Problems
from coursesite.execution.inputs import MISSING, Condition, is_outside, state_of_condition
from coursesite.execution.order import Order, order_of
from coursesite.execution.products import Products
from coursesite.execution.staleness import Judge
from coursesite.execution.task import Run, Task, likely_trace
from coursesite.execution.trace import Trace, summed_up
from coursesite.tools.processes import WORKERS, side_by_side

if TYPE_CHECKING:
    from coursesite.execution.kernel import Kernel

MAX_RUNS_OF_A_PAGE = 8


class Kernels:
    """Where kernels come from. A preview has some waiting, and follows their progress."""

    def start(self, task: Task, context: Context) -> "Kernel":
        from coursesite.execution.kernel import Kernel  # Slow to import, and often not needed.

        return Kernel(task, context)

    def progressed(self, task: Task, results: list[Any]) -> None:
        pass


@dataclass(frozen=True)
class _Activity:
    """A run, or without a page our own putting back of files."""

    page: str | None
    began: float
    ended: float
    touched: set[str]
    changed: set[str]


class Runner:
    def __init__(self, tasks: list[Task], context: Context, kernels: Kernels) -> None:
        """`tasks` are in the course's order."""
        self._context, self._cache, self._kernels = context, context.cache, kernels
        self._tasks = {task.page: task for task in tasks if task.steps}
        self._products = Products(context)
        self._runs: dict[str, Run] = {}
        for page, task in self._tasks.items():
            if record := self._cache.load(task.key, Trace):
                error = record.files.get("error")
                outcome = CourseError(self._cache.read(error).decode()) if error else None
                self._runs[page] = Run(record.data, outcome or record.files["results"])
        self._times_run: Counter[str] = Counter()
        self._activities: list[_Activity] = []
        self._disturbed: dict[str, str] = {}
        self._lock = threading.Lock()

    def settle(self, wanted: set[str], problems: Problems, *, with_writers: bool = False) -> None:
        """Makes these pages current, and if asked every page that writes a file."""
        try:
            is_first = True
            while True:
                likely = self._likely_traces()
                order = order_of(likely)
                writers = {page for page in likely if with_writers and likely[page].writes}
                needed = order.needed_by(wanted & likely.keys() | writers)
                # Until the pages have been gone through, a cycle may be a guess or a memory.
                if not is_first:
                    _refuse_cycle(order, needed & (self._runs.keys() - self._disturbed.keys()))
                if not self._pass(needed, order, likely):
                    break
                is_first = False
            _refuse_cycle(order, needed)
        finally:
            self._leave_final_files()
        for page, task in self._tasks.items():
            if page in needed and (error := self.failure(page)) and not task.may_fail:
                problems.found.append(error)

    def failure(self, page: str) -> CourseError | None:
        outcome = self._runs[page].outcome if page in self._runs else None
        return outcome if isinstance(outcome, CourseError) else None

    def results(self, task: Task) -> list[Any]:
        """One for each step."""
        return (
            json.loads(self._cache.read(str(self._runs[task.page].outcome))) if task.steps else []
        )

    @property
    def traces(self) -> dict[str, Trace]:
        return {page: run.trace for page, run in self._runs.items()}

    @property
    def used(self) -> set[str]:
        """The files that these pages open, import or write."""
        return {name for trace in self.traces.values() for name in (*trace.reads, *trace.writes)}

    @property
    def daily(self) -> set[str]:
        """The pages whose results may be others tomorrow."""
        changing = {Condition.DATE, Condition.NETWORK}
        return {page for page, run in self._runs.items() if changing & run.trace.conditions.keys()}

    @property
    def left_behind(self) -> dict[str, str]:
        """File that no page of this build writes -> the page that once did."""
        written = {name for run in self._runs.values() for name in run.writes}
        return {name: page for name, page in self._products.writers.items() if name not in written}

    def _likely_traces(self) -> dict[str, Trace]:
        def likely(page: str) -> Trace:
            run = self._runs.get(page)
            latest = None if run else self._cache.load(_latest_key(page), Trace)
            return likely_trace(self._tasks[page], run, latest.data if latest else None)

        return {page: likely(page) for page in self._tasks}

    def _pass(self, pages: set[str], order: Order, likely: dict[str, Trace]) -> bool:
        """True if any page ran."""
        judge = Judge(order, likely, self._runs, self._products, self._context)
        in_order = sorted(pages, key=order.rank.__getitem__)
        if not (due := [page for page in in_order if self._reason(page, judge)]):
            return False
        from coursesite.execution.kernel import preload

        preload(libraries=len(due) > WORKERS)
        done = {page: threading.Event() for page in pages}

        def visit(page: str) -> None:
            try:
                for earlier in order.earlier[page]:
                    while not done[earlier].wait(0.1):
                        self._context.check_stop()
                self._context.check_stop()
                with self._lock:
                    if reason := self._reason(page, judge):
                        self._get_ready(page, reason, likely[page], judge)
                if reason:
                    self._run(self._tasks[page], judge)
            finally:
                done[page].set()

        side_by_side(visit, in_order, self._context.stop)
        return True

    def _reason(self, page: str, judge: Judge) -> str:
        if page in self._disturbed:
            return f"another page wrote {self._disturbed[page]} as it ran"
        return judge.reason_to_run(page, has_just_run=page in self._times_run)

    def _get_ready(self, page: str, reason: str, likely: Trace, judge: Judge) -> None:
        if self._times_run[page] >= MAX_RUNS_OF_A_PAGE:
            cause = f"It has run {MAX_RUNS_OF_A_PAGE} times, and still {reason}."
            raise CourseError(f"{cause} Have one page write each file.", Location(page))
        self._times_run[page] += 1
        self._disturbed.pop(page, None)
        self._context.say(f"run     {page}: {reason}")
        began, touched = time.monotonic(), likely.touched
        placed = {
            name
            for name in self._products.names
            if (name in touched or likely.looks_at(name))
            and self._products.place(name, judge.expected(name, page))
        }
        self._activities.append(_Activity(None, began, time.monotonic(), set(), placed))
        judge.look_again()

    def _run(self, task: Task, judge: Judge) -> None:
        began = time.monotonic()
        outcome: str | CourseError
        with closing(self._kernels.start(task, self._context)) as kernel:
            try:
                for results in kernel.run(task.steps, self._context):
                    self._kernels.progressed(task, results)
                kernel.finish()
                outcome = self._cache.put(json.dumps(kernel.results).encode())
            except CourseError as error:
                outcome = error
            finally:
                kernel.kill()
                with self._lock:
                    trace, changed = summed_up(kernel.journal.entries(), self._context)
                    for before in changed.values():
                        self._products.note(task.page, before, kernel.journal)
                    activity = _Activity(
                        task.page, began, time.monotonic(), trace.touched, set(changed)
                    )
        with self._lock:
            self._runs[task.page] = Run(replace(trace, seconds=kernel.seconds), outcome)
            self._save(task)
            self._note_collisions(activity)
            judge.look_again()

    def _save(self, task: Task) -> None:
        run = self._runs[task.page]
        if isinstance(run.outcome, str):
            written = (state for name, state in run.writes.items() if not is_outside(name))
            files = {state: state for state in written if state != MISSING}
            self._cache.save(task.key, Record(run.trace, files | {"results": run.outcome}))
            self._cache.save(_latest_key(task.page), Record(run.trace))
        elif task.may_fail:
            # Without a network it would fail on every build, so it is tried once a day.
            kept = (Condition.PACKAGES, Condition.DATE)
            conditions = {name: state_of_condition(name, self._context) for name in kept}
            files = {"error": self._cache.put(str(run.outcome).encode())}
            self._cache.save(task.key, Record(replace(run.trace, conditions=conditions), files))

    def _note_collisions(self, new: _Activity) -> None:
        """A run can't be trusted if one of its files was written from elsewhere meanwhile."""
        for old in self._activities:
            if old.ended > new.began:
                for one, other in ((old, new), (new, old)):
                    if one.page and (shared := one.touched & other.changed):
                        self._disturbed[one.page] = min(shared)
                        self._cache.forget(self._tasks[one.page].key)
        self._activities.append(new)

    def _leave_final_files(self) -> None:
        if names := self._products.names:
            likely = self._likely_traces()
            judge = Judge(order_of(likely), likely, self._runs, self._products, self._context)
            for name in names:
                self._products.place(name, judge.expected(name, None))
        self._products.save()


def _latest_key(page: str) -> str:
    return digest("latest trace", page)


def _refuse_cycle(order: Order, among: set[str]) -> None:
    if order.cycle and all(link.then in among for link in order.cycle):
        steps = [
            f"{link.then} reads {link.file}, which {link.first} writes" for link in order.cycle
        ]
        raise CourseError(f"These pages wait for each other: {'; '.join(steps)}.")
