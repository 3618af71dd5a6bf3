"""A page's code, and the outcome of running it."""

import posixpath
from dataclasses import dataclass, field, replace
from functools import cached_property

from coursesite.cache import digest
from coursesite.errors import CourseError
from coursesite.execution import syntax
from coursesite.execution.display import Display
from coursesite.execution.products import UNKNOWN
from coursesite.execution.script import Step
from coursesite.execution.trace import Trace
from coursesite.fingerprints import of_tool


def what_runs(step: Step) -> tuple[str, bool, bool]:
    """A step without its place in the source."""
    return step.code, step.inline, step.may_fail


@dataclass(frozen=True)
class Task:
    page: str
    steps: list[Step]
    folder: str = ""
    """Where the code works, from the course's root."""
    display: Display = field(default_factory=Display)
    may_fail: bool = False
    """Other results can stand in, so a failure is kept like a success, and is no problem."""

    @cached_property
    def key(self) -> str:
        code = [what_runs(step) for step in self.steps]
        return digest(
            "results",
            of_tool("execution"),
            self.page,
            self.folder,
            self.display,
            self.may_fail,
            code,
        )

    @cached_property
    def guess(self) -> Trace:
        """What the code looks like reading and writing."""

        def from_root(names: set[str]) -> dict[str, str]:
            return {posixpath.normpath(posixpath.join(self.folder, n)): UNKNOWN for n in names}

        nodes = [node for step in self.steps for node in syntax.nodes_in(step.code)]
        written = syntax.written_names(nodes)
        return Trace(from_root(syntax.file_names(nodes) - written), writes=from_root(written))


@dataclass(frozen=True)
class Run:
    trace: Trace
    outcome: str | CourseError
    """The digest of its results in the cache, or why there are none."""

    @property
    def writes(self) -> dict[str, str]:
        """What a failed run wrote is taken back."""
        return self.trace.writes if isinstance(self.outcome, str) else {}


def likely_trace(task: Task, run: Run | None, before_the_edit: Trace | None) -> Trace:
    """The best knowledge of what a page touches."""
    if run and isinstance(run.outcome, str):
        return run.trace
    guess = task.guess
    if run:
        meant = {name: s for name, s in guess.writes.items() if name not in run.trace.reads}
        return replace(run.trace, writes=meant)
    old = before_the_edit or Trace()
    reads = {name: s for name, s in guess.reads.items() if name not in old.writes}
    return replace(old, reads=reads | old.reads, writes=guess.writes | old.writes)
