"""Runs a cell: gathers what it prints and draws, and tells an error by the student's own lines."""

import ast
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from .cells import Error, Namespace
from .modules import watch_imports
from .showing import Piece, close_figures, open_figures, piece_of
from .words import words

MAX_CHARACTERS = 20_000
MAX_DISPLAYS = 12
MAX_FRAMES = 6
OWN_CODE = "<your code>"
Emit = Callable[[Piece], None]


class Halt(BaseException):
    """Ends a run with a plain message. `except Exception` in a student's loop can't swallow it."""


class Output(io.TextIOBase):
    """Passes text and plots on as they come, so that they outlive a run that is stopped.

    Without `emit` it drops them, and so has no limits.
    """

    def __init__(self, emit: Emit | None) -> None:
        self.emit, self.characters, self.displays, self.pending = emit, 0, 0, ""

    def write(self, text: str) -> int:
        if not self.emit:
            return len(text)
        self.pending += text[: max(0, MAX_CHARACTERS - self.characters)]
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            self.flush()
            raise Halt(
                words("Stopped: the code printed over {most} characters.", most=MAX_CHARACTERS)
            )
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        if self.pending and self.emit:
            text, self.pending = self.pending, ""
            self.emit(Piece(text))

    def draw(self, value: Any) -> None:
        if self.emit and (piece := piece_of(value)):
            self._send(piece, self.emit)

    def show_figures(self) -> None:
        if self.emit:
            for piece in open_figures():
                self._send(piece, self.emit)
        close_figures()

    def _send(self, piece: Piece, emit: Emit) -> None:
        if not (piece.image or piece.table):
            self.write(piece.text)
            return
        self.flush()
        self.displays += 1
        if self.displays > MAX_DISPLAYS:
            raise Halt(
                words("Stopped: the code showed over {most} plots and tables.", most=MAX_DISPLAYS)
            )
        emit(piece)


def display(*values: Any) -> None:
    """As in a notebook."""
    for value in values:
        sys.stdout.draw(value)  # type: ignore[union-attr]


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
            np.errstate(),
            np.printoptions(legacy="1.25"),  # 1.5, where NumPy 2 prints np.float64(1.5)
        ):
            warnings.simplefilter("ignore", DeprecationWarning)
            warnings.filterwarnings("default", module="__main__")
            yield
            output.show_figures()
    finally:
        sys.stdin = keyboard
        close_figures()
        output.flush()


def execute(
    code: str, namespace: Namespace, name: str = OWN_CODE, modules: Collection[str] = ()
) -> None:
    """Like a notebook, shows the value of a last line that is an expression."""
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    body = ast.parse(code, name).body
    watch_imports(body, modules)
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), name, "exec"), namespace)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), name, "eval"), namespace)
        if isinstance(sys.stdout, Output) and not code.rstrip().endswith(";"):
            sys.stdout.draw(value)


def explain(error: BaseException, name: str = OWN_CODE) -> Error:
    if isinstance(error, Halt):
        return Error(str(error), str(error))
    report = traceback.TracebackException.from_exception(error)
    lines = [frame.lineno for frame in report.stack if frame.filename == name and frame.lineno]
    if isinstance(error, SyntaxError) and error.filename == name:
        lines, cause = [error.lineno or 1], f"{type(error).__name__}: {error.msg}"
    else:
        cause = "".join(report.format_exception_only()).strip()[:2000]
    quoted = [
        words("Line {line}: {code}", line=line, code=linecache.getline(name, line).strip()[:200])
        for line in list(dict.fromkeys(lines))[-MAX_FRAMES:]
    ]
    return Error(cause, "\n".join([*quoted, cause]), lines[-1] if lines else None)
