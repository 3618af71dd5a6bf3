"""Runs an app on the build's own Python, in another process and with only its bundled files."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from coursesite.cache import write_whole
from coursesite.context import Context
from coursesite.runtime import Program, native_folders
from coursesite.runtime.deno import BROWSER
from coursesite.runtime.interpreter import Caller
from coursesite.runtime.process import child_process
from coursesite.widgets.block import Block

_SCRIPT = Path(__file__).parent / "inside/native.py"


@contextmanager
def folder_of(files: Mapping[str, bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="course-widget-") as temporary:
        folder = Path(temporary).resolve() / "app"
        for path, content in files.items():
            write_whole(folder / path, content)
        yield folder


@contextmanager
def start_natively(program: Program, block: Block, context: Context) -> Iterator[Caller]:
    files = program.contents | {"course_calls.py": (BROWSER / "course_calls.py").read_bytes()}
    command = [sys.executable, str(_SCRIPT), *map(str, native_folders(program, context))]
    environment = {**os.environ, "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    with (
        folder_of(files) as folder,
        child_process(command, folder, environment, context, block.where) as child,
    ):
        yield Caller(program, block.where, child)
