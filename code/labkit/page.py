"""What the web page calls. `course_runtime` exists only in the browser's Python."""

import json
from typing import Any

import course_runtime

from . import session

_cells: list[session.Cell] = []


def load(cells: str) -> None:
    """Takes JSON as text, because JavaScript can't read the NaN that may be in it."""
    _cells[:] = json.loads(cells)


def run(request: dict[str, Any]) -> dict[str, Any]:
    def emit(piece: dict[str, str]) -> None:
        course_runtime.emit({"cell": request["cell"], **piece})

    code, answers = request.get("code"), request["answers"]
    return session.run(_cells, request["cell"], code, answers, emit, check=request["check"])
