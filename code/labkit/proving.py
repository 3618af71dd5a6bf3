"""The build's side: learns a lab's right values from its solutions, and proves that it works.

`prove` takes one cell after another in the browser's Python. Run as a program, this file plays
the solved lab in one namespace in the build's own Python, which gives the inline values.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from .cells import Cell, Fault, Key, Lab, Namespace, Play, Proved, Task, Values, with_key
from .checks import evaluate, judge
from .comparing import form_of
from .names import names_bound, names_read
from .running import OWN_CODE, captured, display, execute, explain
from .session import Session
from .showing import reset_settings
from .values import decode, encode

MAX_KEY_BYTES = 2_000_000


class Failure(BaseException):
    def __init__(self, part: str | int, cause: str, line: int | None = None) -> None:
        self.fault = Fault(part, cause, line)


@contextmanager
def _blaming(part: str | int, code: str = "", name: str = OWN_CODE) -> Iterator[None]:
    try:
        yield
    except Failure:
        raise
    except BaseException as error:
        report = explain(error, name)
        cause = report.cause.replace(f"{Path.cwd()}/", "")
        if cause == "AssertionError" and report.line:
            cause += f": {code.splitlines()[report.line - 1].strip()}"
        raise Failure(part, cause, report.line) from error


class Prover:
    def __init__(self, modules: list[str]) -> None:
        self.lab = Lab([], modules)
        self.solutions: dict[str, str] = {}

    def prove(self, task: Task) -> Proved:
        try:
            solved = self._after(task)
            cell = self._exercise(task, solved) if task.number else Cell(task.id, task.code)
        except Failure as failure:
            return Proved(failure.fault)
        self.lab.cells.append(cell)
        return Proved(cell=cell)

    def _session(self, cell: Cell) -> Session:
        reset_settings()
        return Session(replace(self.lab, cells=[*self.lab.cells, cell]), self.solutions)

    def _after(self, task: Task, more: str = "") -> Namespace:
        # A given cell must work whatever else she named, so it gets only the checked names.
        own = {name for cell in self.lab.cells for name in cell.own}
        reads = f"{task.code}\n{more}" if task.number else "\n".join(names_read(task.code) & own)
        session = self._session(Cell(task.id, forms=dict.fromkeys(task.checks, "")))
        with _blaming("code", task.code):
            namespace = session.start(len(self.lab.cells), reads)
            with captured(lambda piece: None):  # Drawing imports more, which the page will need.
                execute(task.code, namespace, modules=self.lab.modules)
        return namespace

    def _exercise(self, task: Task, solved: Namespace) -> Cell:
        expected = _values(task.checks, solved, "exercise")
        mistakes = [self._mistake(task, index) for index in range(len(task.mistakes))]
        key = Key(expected, task.tolerance, mistakes)
        if len(json.dumps([expected, mistakes])) > MAX_KEY_BYTES:
            raise Failure("exercise", "The checked values take more than 2 MB. Check a summary.")
        cell = Cell(
            task.id,
            number=task.number,
            forms={expression: form_of(decode(value)) for expression, value in expected.items()},
            key=key,
            own=sorted(self._own_names(task, solved)),
        )
        again = self._session(cell).run(cell.id, task.code, None, checked=True)
        if not (again.verdict and again.verdict.passed):
            told = again.error.cause if again.error else again.verdict and again.verdict.message
            cause = f"The solution fails its own check when it runs again: {told}"
            raise Failure("code", f"{cause} If it draws random numbers, give it a seed.")
        untouched = self._session(cell).run(cell.id, task.starter, None, checked=True)
        if untouched.verdict and untouched.verdict.passed:
            raise Failure(
                "starter", "The untouched starter passes the check. Leave something to do."
            )
        for index, values in enumerate(mistakes):
            if (verdict := judge(key, values)).passed:
                cause = "This mistake passes the check, so it would never get its message."
                raise Failure(index, cause)
            if verdict.mistake != index:
                cause = (
                    "This mistake does not get its message: the check can't tell it from another."
                )
                raise Failure(index, cause)
        self.solutions[cell.id] = task.code
        return cell

    def _own_names(self, task: Task, solved: Namespace) -> set[str]:
        """Those inside a check, as `f` in `f(2)`, that the solution made."""
        names = names_read(*task.checks) & names_bound(task.code) & solved.keys()
        earlier = self.lab.cells
        known = names_bound(*(c.code for c in earlier)) | {n for c in earlier for n in c.forms}
        return {n for n in names - set(task.checks) if callable(solved[n]) or n not in known}

    def _mistake(self, task: Task, index: int) -> Values:
        """Its code runs after the solution, so it says only what differs."""
        code = task.mistakes[index]
        namespace = self._after(task, code)
        with _blaming(index, code, "<mistake>"), captured():
            execute(code, namespace, "<mistake>", self.lab.modules)
        return _values(task.checks, namespace, index)


def _values(checks: list[str], namespace: Namespace, part: str | int) -> Values:
    values = {}
    for expression in checks:
        with _blaming(part), captured():
            value = eval(expression, namespace)
        try:
            if value is None or value is ...:
                raise TypeError(type(value).__name__)
            values[expression] = encode(value)
        except TypeError as error:
            raise Failure(
                part,
                f"'{expression}' holds a value of type {error}. A check compares numbers, text, "
                "dates, arrays, series, data frames, and lists, sets or dicts of them. To check a "
                "function, call it.",
            ) from None
    return values


_prover = Prover([])


def begin(modules: list[str]) -> None:
    _prover.lab.modules[:] = modules


def prove(task: dict[str, Any]) -> dict[str, Any]:
    return asdict(_prover.prove(Task(**task)))


def imported(_: None) -> list[str]:
    return [name for name, module in sys.modules.items() if getattr(module, "__spec__", None)]


def play(steps: list[Play]) -> Proved:
    namespace: Namespace = {"__name__": "__main__", "display": display}
    values = []
    for index, step in enumerate(steps):
        name = f"<cell {index}>"
        try:
            with _blaming(index, step.code, name), captured():
                if step.inline:
                    values.append(str(eval(step.code, namespace)))
                else:
                    execute(step.code, namespace, name)
                verdict = step.key and judge(step.key, evaluate(step.key.expected, namespace))
        except Failure as failure:
            if step.may_fail:
                continue
            return Proved(failure.fault)
        if verdict and not verdict.passed:
            cause = (
                f"The solution passes in the page, not in the build's own Python: {verdict.message}"
                " There all cells share their variables, so a cell above may have changed one, or "
                "drawn from the same random generator."
            )
            return Proved(Fault(index, cause))
    return Proved(values=values)


if __name__ == "__main__":
    listed = json.loads(sys.stdin.read())
    played = play([Play(**with_key(each)) for each in listed])
    Path(sys.argv[1]).write_text(json.dumps(asdict(played)), encoding="utf-8")
