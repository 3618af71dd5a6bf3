"""Gives a downloaded notebook the page's meaning: each cell starts afresh, and is checked alike."""

import copy
import json
import sys
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from . import modules
from .advice import notes_on
from .cells import Cell, Namespace, Verdict, read_lab
from .checks import check
from .running import captured, explain
from .session import Session
from .words import TABLE, words


@dataclass(frozen=True)
class Feedback:
    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    _repr_markdown_ = __repr__


class Notebook:
    """`namespace` is the notebook's own. The names that it has by now are left alone."""

    def __init__(self, file: Path, namespace: Namespace) -> None:
        about = json.loads(file.read_bytes())
        self.lab, self.namespace = read_lab(about["lab"]), namespace
        self.explanations, self.messages = about["explanations"], about["messages"]
        TABLE.update(self.lab.words)
        self._kept = {*namespace, "start_cell", "check_exercise"}
        self._current: int | None = None
        self._started_with: Namespace = {}
        self._made: dict[int, Namespace] = {}

    def start_cell(self, cell_id: str) -> None:
        self._leave()
        position = self._current = self.lab.position(cell_id)
        for name in self._names():
            del self.namespace[name]
        cells = self.lab.cells
        made = {
            earlier: {name: _copied(value) for name, value in names.items()}
            for earlier, names in self._made.items()
            if earlier < position and (cells[earlier].number or cells[position].notebook_only)
        }
        modules.reset(self.lab.modules)
        capture = sys.modules.get("IPython.utils.capture")
        with capture.capture_output() if capture else nullcontext():
            Session(self.lab, {}).fill(self.namespace, range(position), made)
        self._started_with = self._names()

    def check_exercise(self, name: str, namespace: Namespace) -> Feedback:
        position = self.lab.position(name)
        cell = self.lab.cells[position]
        verdict = self._judge(cell, namespace)
        self._made.pop(position, None)
        if verdict.passed or not cell.key:
            self._keep(position)
        if verdict.passed and cell.key:
            return Feedback(f"✓ **{words('Correct.')}**\n\n{self.explanations[name]}".strip())
        code = "".join(namespace.get("In", [])[-2:-1])  # The cell that she ran before this one.
        if verdict.passed:
            lines = [f"✓ **{words('This has the right form. It is marked after you hand in.')}**"]
        else:
            named = verdict.mistake is not None and self.messages[name][verdict.mistake]
            lines = [f"✗ **{words('Not yet.')}**", named or verdict.message]
        return Feedback("\n\n".join([*lines, *notes_on(code, namespace)]))

    def _judge(self, cell: Cell, namespace: Namespace) -> Verdict:
        try:
            with captured():
                return check(cell, namespace)
        except Exception as error:
            return Verdict(False, f"`{explain(error).cause}`")

    def _leave(self) -> None:
        """She may not have run the check."""
        if self._current is None:
            return
        cell = self.lab.cells[self._current]
        if cell.notebook_only or (cell.number and self._judge(cell, self.namespace).passed):
            self._keep(self._current)

    def _keep(self, position: int) -> None:
        home = dict(self.namespace)
        for name, value in self._names().items():
            # Her function goes on seeing the names that it was checked with.
            if isinstance(value, FunctionType) and value.__globals__ is self.namespace:
                parts = value.__name__, value.__defaults__, value.__closure__
                home[name] = FunctionType(value.__code__, home, *parts)
                home[name].__kwdefaults__ = value.__kwdefaults__
        own, before = self.lab.cells[position].own, self._started_with
        self._made[position] = {
            name: home[name]
            for name, value in self._names().items()
            if name in own or name not in before or before[name] is not value
        }

    def _names(self) -> Namespace:
        """Those of the lab and the student. Jupyter's own have an underscore first."""
        items = self.namespace.items()
        return {n: value for n, value in items if n not in self._kept and not n.startswith("_")}


def _copied(value: Any) -> Any:
    with suppress(Exception):
        return copy.deepcopy(value)
    return value
