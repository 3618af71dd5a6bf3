"""Answers Run and Check.

Every run starts afresh, from the given cells above it and the right values of earlier exercises.
So no state is hidden, a stopped run loses nothing, and a student who is stuck can move on.
"""

from typing import Any, NotRequired, TypedDict

from .checks import Key, Namespace, grade
from .running import OWN_CODE, Emit, Halt, captured, execute, explain
from .values import decode


class Cell(TypedDict):
    id: str
    code: NotRequired[str]
    """Of a given cell. The other fields are an exercise's."""
    number: NotRequired[int]
    key: NotRequired[Key]
    functions: NotRequired[list[str]]
    """Checked functions. Later cells get the student's own, since a solution's is code."""


def fresh_namespace(earlier: list[Cell], answers: dict[str, str]) -> Namespace:
    """What a cell below `earlier` starts with. `answers` is code that passed, by exercise."""
    namespace: Namespace = {"__name__": "__main__"}
    for index, cell in enumerate(earlier):
        if "code" in cell:
            with captured():
                execute(cell["code"], namespace, "<given code>")
            continue
        for expression, stored in cell["key"]["expected"].items():
            if expression.isidentifier():
                namespace[expression] = decode(stored)
        for name in cell["functions"]:
            namespace[name] = _OwnFunction(name, earlier[:index], cell, answers)
    return namespace


class _OwnFunction:
    """A function from an earlier answer, which is run only if the function is called."""

    def __init__(self, name: str, earlier: list[Cell], cell: Cell, answers: dict[str, str]) -> None:
        self.name, self.earlier, self.cell, self.answers = name, earlier, cell, answers
        self.home: Namespace | None = None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        number = self.cell["number"]
        if (code := self.answers.get(self.cell["id"])) is None:
            raise Halt(f"This needs your `{self.name}`. Pass the check of exercise {number} first.")
        if self.home is None:
            self.home = fresh_namespace(self.earlier, self.answers)
            with captured():
                execute(code, self.home, f"<exercise {number}>")
        return self.home[self.name](*arguments, **options)


def run(
    cells: list[Cell],
    cell_id: str,
    code: str | None,
    answers: dict[str, str],
    emit: Emit | None,
    *,
    check: bool,
) -> dict[str, Any]:
    """Gives an `error`, a `verdict` after a check, or nothing. A given cell takes no `code`."""
    position = [cell["id"] for cell in cells].index(cell_id)
    cell = cells[position]
    try:
        namespace = fresh_namespace(cells[:position], answers)
        with captured(emit):
            execute(cell["code"] if code is None else code, namespace)
            return {"verdict": grade(cell["key"], namespace)._asdict()} if check else {}
    except BaseException as error:  # Also `exit()`, which must not end the interpreter.
        report = explain(error, OWN_CODE)
        report["text"] += _advice(error, code or "")
        return {"error": report}


def _advice(error: BaseException, code: str) -> str:
    if isinstance(error, NameError) and not isinstance(error, UnboundLocalError):
        return (
            "\n\nEach cell starts afresh, with the given code above it and the names that "
            "earlier exercises asked for."
        )
    if isinstance(error, ModuleNotFoundError):
        return "\n\nThe page has NumPy and this lab's own modules. For more, use the notebook."
    if isinstance(error, Exception) and "..." in code:
        return "\n\nIs there a ... that you have yet to fill in?"
    return ""
