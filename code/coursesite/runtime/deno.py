"""Runs the browser's worker script in the Deno that comes with Quarto."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from coursesite.context import Context
from coursesite.errors import Location
from coursesite.runtime.process import Child, child_process
from coursesite.tools.deno import deno_environment, quarto_tool

BROWSER = Path(__file__).parent / "browser"
_OPTIONS = (
    *("--no-config", "--no-lock", "--no-code-cache", "--no-prompt", "--allow-read"),
    "--location=http://localhost/",
    # A short run never earns back the optimizing of any but the hottest functions.
    "--v8-flags=--wasm-tiering-budget=1000000000",
)


def lay_out(files: Mapping[str, Path], folder: Path) -> str:
    """Puts the worker in `folder`, with the files that it can download. Gives the script to run."""
    for script in BROWSER.glob("*.js"):
        shutil.copy(script, folder)
    for name, path in files.items():
        target = folder / f"download-{name.rpartition('/')[2]}"
        try:
            target.hardlink_to(path)
        except OSError:
            shutil.copy(path, target)
    return "deno.js"


@contextmanager
def worker(files: Mapping[str, Path], context: Context, where: Location | None) -> Iterator[Child]:
    """`files` are what the worker can download, by site path."""
    with tempfile.TemporaryDirectory(prefix="course-python-") as temporary:
        folder = Path(temporary)
        command = [quarto_tool("deno"), "run", *_OPTIONS, lay_out(files, folder)]
        environment = deno_environment(folder) | {"TZ": "UTC"}
        with child_process(command, folder, environment, context, where) as child:
            yield child
