"""Runs a cell: gathers what it prints and draws, and tells an error by the student's own lines."""

import ast
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from .checks import Namespace
from .plots import Plot

MAX_CHARACTERS = 20_000
MAX_PLOTS = 12
MAX_FRAMES = 6
OWN_CODE = "<your code>"
Emit = Callable[[dict[str, str]], None]


class Halt(BaseException):
    """Ends a run with a plain message. `except Exception` in a student's loop can't swallow it."""


class Output(io.TextIOBase):
    """Passes text and plots on as they come, so that they outlive a run that is stopped."""

    def __init__(self, emit: Emit | None) -> None:
        self.emit, self.characters, self.plots, self.pending = emit, 0, 0, ""

    def write(self, text: str) -> int:
        self.pending += text[: max(0, MAX_CHARACTERS - self.characters)]
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            self.flush()
            raise Halt(f"Stopped: the code printed more than {MAX_CHARACTERS:,} characters.")
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        if self.pending and self.emit:
            text, self.pending = self.pending, ""
            self.emit({"text": text})

    def draw(self, plot: Plot) -> None:
        self.flush()
        self.plots += 1
        if self.plots > MAX_PLOTS:
            raise Halt(f"Stopped: the code drew more than {MAX_PLOTS} plots.")
        if self.emit:
            self.emit({"svg": plot.svg(), "description": plot.description})


@contextmanager
def captured(emit: Emit | None = None) -> Iterator[None]:
    """Without `emit`, output is dropped. `input()` meets the end of its input at once."""
    output: Any = Output(emit)
    keyboard, sys.stdin = sys.stdin, io.StringIO()
    try:
        with (
            redirect_stdout(output),
            redirect_stderr(output),
            warnings.catch_warnings(action="default"),
            np.printoptions(legacy="1.25"),  # 1.5, where NumPy 2 prints np.float64(1.5)
        ):
            yield
    finally:
        sys.stdin = keyboard
        output.flush()


def execute(code: str, namespace: Namespace, name: str = OWN_CODE) -> None:
    """Like a notebook, shows the value of a last line that is an expression."""
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    body = ast.parse(code, name).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), name, "exec"), namespace)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), name, "eval"), namespace)
        if isinstance(value, Plot):
            value.show()
        elif value is not None and value is not ...:
            print(repr(value))


def explain(error: BaseException, name: str = OWN_CODE) -> dict[str, Any]:
    """The error's `cause`, and a `text` that leads to it through the lines of the code `name`."""
    if isinstance(error, Halt):
        return {"line": None, "cause": str(error), "text": str(error)}
    report = traceback.TracebackException.from_exception(error)
    lines = [frame.lineno for frame in report.stack if frame.filename == name and frame.lineno]
    if isinstance(error, SyntaxError) and error.filename == name:
        lines, cause = [error.lineno or 1], f"{type(error).__name__}: {error.msg}"
    else:
        cause = "".join(report.format_exception_only()).strip()[:2000]
    shown = list(dict.fromkeys(lines))[-MAX_FRAMES:]
    quoted = [f"Line {line}: {linecache.getline(name, line).strip()[:200]}" for line in shown]
    text = "\n".join([*quoted, cause])
    return {"line": lines[-1] if lines else None, "cause": cause, "text": text}
