"""What the web page calls. `course_runtime` exists only in the browser's Python."""

import json
from dataclasses import asdict
from typing import Any

import course_runtime

from .cells import Lab, read_lab
from .session import Session
from .showing import Piece, reset_settings
from .words import TABLE

_lab = Lab([])


def load(text: str) -> None:
    """Takes JSON as text, because JavaScript would round its large integers."""
    global _lab
    _lab = read_lab(json.loads(text))
    TABLE.update(_lab.words)


def run(request: dict[str, Any]) -> dict[str, Any]:
    def emit(piece: Piece) -> None:
        course_runtime.emit(asdict(piece))

    reset_settings()
    session = Session(_lab, request["answers"])
    return asdict(session.run(request["cell"], request.get("code"), emit, checked=request["check"]))
