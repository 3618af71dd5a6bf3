"""The build's side: learns a lab's right values from its solutions, and proves that it works.

`prove` takes one cell after another in the browser's Python. Run as a program, this file plays
the whole lab in one namespace in the build's own Python, as the notebook would.
"""

import ast
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .checks import Key, Namespace, grade
from .running import OWN_CODE, captured, execute, explain
from .session import Cell, fresh_namespace, run
from .values import decode, difference, encode

MAX_KEY_BYTES = 2_000_000
_cells: list[Cell] = []
_solutions: dict[str, str] = {}


class Failure(BaseException):
    """`part` is "code", "starter", "exercise", or the index of a mistake or a step."""

    def __init__(self, part: str | int, cause: str, line: int | None = None) -> None:
        self.report = {"failure": {"part": part, "cause": cause, "line": line}}


@contextmanager
def _blaming(part: str | int, code: str = "", name: str = OWN_CODE) -> Iterator[None]:
    try:
        with captured():
            yield
    except Failure:
        raise
    except BaseException as error:
        report = explain(error, name)
        cause = report["cause"].replace(f"{Path.cwd()}/", "")
        if cause == "AssertionError" and report["line"]:
            cause += f": {code.splitlines()[report['line'] - 1].strip()}"
        raise Failure(part, cause, report["line"]) from error


def prove(step: dict[str, Any]) -> dict[str, Any]:
    """Gives a `failure`, or the `cell` as the page needs it, in JSON."""
    try:
        if "checks" in step:
            cell = _exercise(step)
        else:
            cell = {"id": step["id"], "code": step["code"]}
            _after(step["code"])
    except Failure as failure:
        return failure.report
    _cells.append(cell)
    return {"cell": json.dumps(cell)}


def _after(code: str) -> Namespace:
    with _blaming("code", code):
        namespace = fresh_namespace(_cells, _solutions)
        execute(code, namespace)
    return namespace


def _values(checks: list[str], namespace: Namespace, part: str | int) -> dict[str, Any]:
    values = {}
    for expression in checks:
        with _blaming(part):
            value = eval(expression, namespace)
        try:
            values[expression] = encode(value)
        except TypeError as error:
            raise Failure(
                part,
                f"'{expression}' holds a value that is {error}. A check compares numbers, text, "
                "arrays, and lists, sets or dicts of them. To check a function, call it.",
            ) from None
    return values


def _exercise(step: dict[str, Any]) -> Cell:
    checks, solution = step["checks"], step["code"]
    solved = _after(solution)
    key: Key = {
        "expected": _values(checks, solved, "exercise"),
        "tolerance": step["tolerance"],
        "mistakes": [],
    }
    named = {node.id for c in checks for node in ast.walk(ast.parse(c)) if type(node) is ast.Name}
    functions = [n for n in sorted(named) if callable(solved.get(n)) and _assigns(solution, n)]
    cell: Cell = {"id": step["id"], "number": step["number"], "key": key, "functions": functions}
    mistaken = [_mistake(key, solution, code, n) for n, code in enumerate(step["mistakes"])]
    if len(json.dumps(key)) > MAX_KEY_BYTES:
        raise Failure("exercise", "The checked values take more than 2 MB. Check a summary.")

    def verdict(code: str) -> dict[str, Any]:
        return run([*_cells, cell], cell["id"], code, _solutions, None, check=True)

    if not (result := verdict(solution)).get("verdict", {}).get("passed"):
        told = result["verdict"]["message"] if "verdict" in result else result["error"]["cause"]
        cause = f"The solution fails its own check when it runs again: {told}"
        raise Failure("code", f"{cause} If it draws random numbers, give it a seed.")
    if verdict(step["starter"]).get("verdict", {}).get("passed"):
        raise Failure("starter", "The untouched starter passes the check. Leave something to do.")
    for index, namespace in enumerate(mistaken):
        with _blaming(index):
            if grade(key, namespace).mistake != index:
                cause = (
                    "This mistake does not get its message: the check can't tell it from another."
                )
                raise Failure(index, cause)
    _solutions[cell["id"]] = solution
    return cell


def _assigns(code: str, name: str) -> bool:
    return any(
        (isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name)
        or (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        for node in ast.walk(ast.parse(code))
    )


def _mistake(key: Key, solution: str, code: str, index: int) -> Namespace:
    """Adds the mistake to `key`. Its code runs after the solution, so it says only what differs."""
    namespace = _after(solution)
    with _blaming(index, code, "<mistake>"):
        execute(code, namespace, "<mistake>")
    wrong = {
        expression: value
        for expression, value in _values(list(key["expected"]), namespace, index).items()
        if difference("", decode(value), decode(key["expected"][expression]), key["tolerance"])
    }
    if not wrong:
        raise Failure(index, "This mistake passes the check, so it would never get its message.")
    key["mistakes"].append({"values": wrong, "message": ""})
    return namespace


def play(steps: list[dict[str, Any]]) -> dict[str, Any]:
    """Gives a `failure`, or the `values` of the inline expressions."""
    namespace: Namespace = {"__name__": "__main__"}
    values = []
    try:
        for index, step in enumerate(steps):
            name = f"<cell {index}>"
            with _blaming(index, step["code"], name):
                if step["inline"]:
                    values.append(str(eval(step["code"], namespace)))
                else:
                    execute(step["code"], namespace, name)
                if step["key"] and not (verdict := grade(step["key"], namespace)).passed:
                    raise Failure(
                        index,
                        f"The solution passes in the page, not in the notebook: {verdict.message}"
                        " There all cells share their variables, so a cell above may have changed "
                        "one, or drawn from the same random generator.",
                    )
    except Failure as failure:
        return failure.report
    return {"values": values}


if __name__ == "__main__":
    exchange = Path(sys.argv[1])
    exchange.write_text(json.dumps(play(json.loads(exchange.read_bytes()))), encoding="utf-8")
