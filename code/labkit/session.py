"""What a cell starts with, in the page, in the notebook and when it is marked.

Every run starts afresh: from the given cells above it, the right values of earlier exercises, and
whatever other names her earlier answers made. Those answers run apart, so they can't spoil a given
name. No state is hidden, a stopped run loses nothing, and a student who is stuck can move on.
"""

import builtins
from collections.abc import Mapping
from contextlib import suppress

from . import modules
from .advice import advice_on, notes_on
from .cells import Cell, Lab, Namespace, Outcome
from .checks import check
from .names import names_bound, names_read
from .running import Emit, captured, display, execute, explain
from .values import decode
from .words import words


class Session:
    """One run. `answers` is her code for earlier exercises, by their ids."""

    def __init__(self, lab: Lab, answers: Mapping[str, str]) -> None:
        self.lab, self.answers = lab, answers
        self.ready: tuple[int, Namespace] | None = None
        """A position and what a cell there starts with, if that is at hand. It is used once."""
        self._made: dict[int, Namespace] = {}
        self._failed: BaseException | None = None

    def start(self, position: int, *code: str) -> Namespace:
        """What `code` starts with at `position`. Only the answers that it needs are run."""
        cells = self.lab.cells[:position]
        given = [cell.code for cell in cells]
        read = names_read(*code, *self.lab.cells[position].forms)
        checked = {name for cell in cells for name in (*cell.forms, *cell.own)}
        others = read - names_bound(*given) - checked - vars(builtins).keys()
        read |= names_read(*given)
        wanted = [others | read.intersection(cell.own) for cell in cells]
        made = {n: self._names_from(n, names) for n, names in enumerate(wanted) if cells[n].number}
        first, namespace = self.ready or (0, {"__name__": "__main__", "display": display})
        if not self.ready:
            modules.reset(self.lab.modules)
        self.ready = None
        self.fill(namespace, range(first, position), made)
        return namespace

    def fill(self, namespace: Namespace, positions: range, made: Mapping[int, Namespace]) -> None:
        """`made` holds the names from her answers, by position."""
        for position in positions:
            cell, hers = self.lab.cells[position], made.get(position, {})
            if cell.key:
                stored = cell.key.expected.items()
                namespace.update({n: decode(value) for n, value in stored if n.isidentifier()})
            namespace.update({name: hers[name] for name in cell.own if name in hers})
            if cell.code and not cell.notebook_only:
                self._replay(
                    cell, namespace, may_fail=any(c.own for c in self.lab.cells[:position])
                )
        for position in sorted(made, reverse=True):
            for name in made[position].keys() - vars(builtins).keys():
                namespace.setdefault(name, made[position][name])

    def run(self, cell_id: str, code: str | None, emit: Emit | None, *, checked: bool) -> Outcome:
        """A given cell takes no `code`."""
        position = self.lab.position(cell_id)
        cell, namespace = self.lab.cells[position], {}
        code = cell.code if code is None else code
        try:
            namespace = self.start(position, code)
            with captured(emit):
                execute(code, namespace, modules=self.lab.modules)
            with captured():
                verdict = check(cell, namespace) if checked else None
        except BaseException as error:  # Also `exit()`, which must not end the interpreter.
            advice = self._waits_for(error, position) or advice_on(error, code)
            notes = [*notes_on(code, namespace), advice]
            return Outcome(explain(error), notes=list(filter(None, notes)))
        is_right = not cell.number or (verdict and verdict.passed and cell.key)
        return Outcome(verdict=verdict, notes=[] if is_right else notes_on(code, namespace))

    def _names_from(self, position: int, names: set[str]) -> Namespace:
        cell = self.lab.cells[position]
        code = self.answers.get(cell.id, "")
        bound = names_bound(code) | names_read(code).intersection(cell.own)
        if not (names & bound or (names and "*" in bound)):
            return {}
        if position not in self._made:
            self._made[position] = namespace = self.start(position, code)
            with suppress(Exception, SystemExit), captured():
                execute(code, namespace, f"<exercise {cell.number}>", self.lab.modules)
        return {name: self._made[position][name] for name in names & self._made[position].keys()}

    def _replay(self, cell: Cell, namespace: Namespace, *, may_fail: bool) -> None:
        """A given cell that needs an answer of hers must not hold up the cells that don't."""
        try:
            with captured():
                execute(cell.code, namespace, "<given code>", self.lab.modules)
        except Exception as error:
            if not may_fail:
                raise
            self._failed = self._failed or error

    def _waits_for(self, error: BaseException, position: int) -> str:
        if not isinstance(error, NameError):
            return ""
        given = names_bound(*(cell.code for cell in self.lab.cells[:position]))
        name = getattr(self._failed, "name", None) if error.name in given else error.name
        for cell in reversed(self.lab.cells[:position]):
            if name in cell.own:
                about = {"name": name, "number": cell.number}
                return words("This needs your `{name}`. Finish exercise {number} first.", **about)
        return ""
