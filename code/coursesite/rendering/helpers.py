"""Tells the filters where their cache is, and how to start the programs that help them."""

import json
import sys
import time
from pathlib import Path

from coursesite.cache import KEPT_FOR_SECONDS
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.rendering.maths import mathjax_command
from coursesite.rendering.project import EXTENSION, write_if_changed


def install_helpers(folder: Path, context: Context) -> None:
    """`folder` is where Quarto will run."""
    formulas = context.cache.folder / "formulas"
    formulas.mkdir(parents=True, exist_ok=True)
    _forget_old(formulas)
    tools = {
        "version": of_tool("rendering"),
        "formulas": str(formulas),
        "mathjax": mathjax_command(context.say),
        "converter": [sys.executable, "-P", "-m", "coursesite.rendering.printable"],
        "blobs": str(context.cache.path("")),
    }
    write_if_changed(folder / EXTENSION / "tools.json", json.dumps(tools).encode())


def _forget_old(formulas: Path) -> None:
    """A formula is quickly drawn again, so all go at once."""
    stamp = formulas / "since"
    if not stamp.exists() or stamp.stat().st_mtime < time.time() - KEPT_FOR_SECONDS:
        for path in formulas.iterdir():
            path.unlink(missing_ok=True)
        stamp.touch()
