"""What runs inside the marker's sandbox. It gives her values, and never sees the right ones."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from importlib import import_module
from typing import Any

from .cells import Attempt, Attempted, Error, Lab, Namespace, read_lab, with_cells
from .checks import Undefined, evaluate
from .running import captured, execute, explain
from .session import Session
from .showing import reset_settings
from .words import TABLE

# Whatever is imported before the memory is saved need not be compiled for each answer.
_OFTEN_USED = "collections copy csv decimal fractions functools heapq itertools math numpy.ma "
_OFTEN_USED += "numpy.polynomial operator pprint random re statistics string textwrap time"
_lab = Lab([])
_ready: list[tuple[int, Namespace]] = []


def prepare(request: dict[str, Any]) -> None:
    """Does once what all attempts share: the imports, and the cells above the first exercise."""
    global _lab
    _lab = read_lab(request["lab"])
    TABLE.update(_lab.words)
    reset_settings()
    first = next(position for position, cell in enumerate(_lab.cells) if cell.number)
    _ready.append((first, Session(_lab, {}).start(first, "")))
    # An answer that had to fetch one would need a process of its own.
    for pack in request["packs"]:
        sys.modules["course_worker"].fetchPack(pack)
    for name in [*request["imports"], *_OFTEN_USED.split()]:
        with suppress(Exception), captured():
            import_module(name)


def answer(text: str) -> str:
    attempt = Attempt(**with_cells(json.loads(text)))
    return json.dumps(asdict(_attempt(attempt)))


def _attempt(attempt: Attempt) -> Attempted:
    """As in a notebook, an error in one of her cells leaves the values that it had made."""
    session = Session(replace(_lab, cells=attempt.cells), attempt.answers)
    session.ready = _ready.pop() if _ready else None
    first_error = None
    try:
        namespace = session.start(len(attempt.cells) - 1, *attempt.code)
        for code in attempt.code:
            try:
                with captured():
                    execute(code, namespace, modules=_lab.modules)
            except BaseException as error:
                first_error = first_error or explain(error)
        with captured():
            return Attempted(evaluate(attempt.cells[-1].forms, namespace), first_error)
    except Undefined as error:
        return Attempted(error=first_error or Error(str(error), str(error)))
    except BaseException as error:
        return Attempted(error=first_error or explain(error))
