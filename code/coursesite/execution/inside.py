"""The life of one page's Jupyter kernel, in a process of its own."""

import gc
import json
import multiprocessing
import os
import re
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from coursesite.execution import probes
from coursesite.execution.display import Display
from coursesite.execution.figures import figure_bundle
from coursesite.execution.journal import Journal
from coursesite.execution.tracking import Tracker

_BESIDE_THE_PAGE = (
    ". It lies beside the page, but code runs from the course's root. Give the path from there, "
    "or set 'execute-dir: file' under 'project' in _quarto.yml."
)


_tracker: Tracker


def serve(
    root: Path,
    folder: Path,
    display: Display,
    journal: Journal,
    variables: dict[str, str],
    ready: Connection,
) -> None:
    """`folder` is where the code works."""
    global _tracker
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if sys.platform != "win32":
        os.setsid()  # So that whatever the page starts can be ended with it.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        # Only a forked worker knows the functions that a chunk defines.
        multiprocessing.set_start_method("fork", force=True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables, IPYTHONDIR=str(journal.folder))  # No start-up files of the user's.
    sys.path.insert(0, str(root / "code"))
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # Slow to import, and of no use.
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed()  # Forked kernels would all draw the same numbers.

    from ipykernel.kernelapp import IPKernelApp
    from traitlets.config import Config

    config = Config()
    config.HistoryManager.enabled = False
    config.InlineBackend.figure_formats = set()
    config.InlineBackend.rc = {"svg.hashsalt": "course"}
    if display.figure_size:
        config.InlineBackend.rc["figure.figsize"] = display.figure_size
    config.InteractiveShell.ast_node_interactivity = display.shown_values
    app = IPKernelApp.instance(
        config=config,
        connection_file=str(connection_file(journal)),
        capture_fd_output=False,
        log_level="ERROR",
    )
    app.log_connection_info = lambda: None  # type: ignore[method-assign]
    app.initialize(["--colors=nocolor"])
    formatter = app.shell.display_formatter.mimebundle_formatter  # type: ignore[union-attr]
    formatter.for_type_by_name("matplotlib.figure", "Figure", figure_bundle)
    if folder != root:
        sys.path.insert(0, str(folder))
    _tracker = Tracker(root, journal)
    probes.install(_tracker)
    if Path("matplotlibrc").is_file() and (matplotlib := sys.modules.get("matplotlib")):
        matplotlib.rc_file("matplotlibrc")
    shell: Any = app.shell
    shell.events.register("pre_run_cell", lambda cell: _before_chunk(shell, cell.raw_cell))
    gc.freeze()  # So that `finish` has little to look through.
    ready.send(True)
    app.start()


def connection_file(journal: Journal) -> Path:
    return journal.folder / "kernel.json"


def _before_chunk(shell: Any, code: str) -> None:
    _tracker.source(shell.transform_cell(code))


class Reply:
    """A value that reaches the client as JSON."""

    def __init__(self, value: object) -> None:
        self._text = json.dumps(value)

    def __repr__(self) -> str:
        return self._text


def inline(code: str, value: Any) -> Reply:
    _tracker.source(code)
    for method in ("_repr_markdown_", "_repr_latex_"):
        if type(value).__module__.startswith(("IPython", "sympy")) and hasattr(value, method):
            return Reply({"markdown": getattr(value, method)()})
    return Reply({"text": str(value)})


def finish() -> Reply:
    """Closes the files that the page left open, as Python does when it ends."""
    vars(sys.modules["__main__"]).clear()
    gc.collect()
    if sqlite := sys.modules.get("sqlite3"):
        for connection in (each for each in gc.get_objects() if type(each) is sqlite.Connection):
            with suppress(sqlite.Error):
                connection.close()
    return Reply(None)


def failure(page: str) -> Reply:
    """The last error's line in its chunk, its cause, and its place in the course's modules."""
    error: Any = sys.last_value
    root = _tracker.root
    frames = traceback.extract_tb(error.__traceback__)
    in_chunks = [frame for frame in frames if re.search(r"ipykernel_\d+|<ipython", frame.filename)]
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    line = in_chunks[0].lineno if in_chunks else 1
    if isinstance(error, SyntaxError) and not in_chunks:
        line, cause = error.lineno or 1, f"{type(error).__name__}: {error.msg}"
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(root / "code")]
    if isinstance(error, AssertionError) and not str(error) and frames:
        cause += f": {frames[-1].line}"
    if isinstance(error, FileNotFoundError) and error.filename:
        beside = (root / page).parent / os.fsdecode(error.filename)
        if beside.exists() and Path.cwd() == root:
            cause += _BESIDE_THE_PAGE
    if own:
        cause += f" (in {Path(own[-1].filename).relative_to(root).as_posix()}:{own[-1].lineno})"
    return Reply([line, cause])


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
