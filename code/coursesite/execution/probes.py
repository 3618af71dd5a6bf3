"""The places in a kernel's Python at which the tracker is told what the code does."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from urllib.parse import unquote

from coursesite.execution import compiled
from coursesite.execution.inputs import DATABASE_LOG, Condition
from coursesite.execution.journal import Action
from coursesite.execution.tracking import Tracker, is_library_housekeeping

_STARTS_PROGRAM = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.forkpty"}
# These do what their caller asks, so it is the caller who counts.
_GO_BETWEENS = {*sys.stdlib_module_names, "IPython", "ipykernel", "pexpect", "ptyprocess", "joblib"}


def install(tracker: Tracker) -> None:
    sys.addaudithook(lambda event, arguments: _on_event(tracker, event, arguments))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(tracker))
    for name in compiled.ENTRY_POINTS.keys() & sys.modules.keys():
        compiled.watch(sys.modules[name], tracker.arguments)

    def glance(path: Any = None, *_: Any, **options: Any) -> None:
        if options.get("dir_fd") is None:
            tracker.file(Action.GLANCE, path)

    def variable(environment: Any, name: Any) -> None:
        if isinstance(name, str | bytes) and _is_called_by_the_course(tracker):
            tracker.fact(Action.VARIABLE, os.fsdecode(name))

    def spawn(command: Sequence[str | bytes], *_: Any) -> None:
        if not any("resource_tracker" in os.fsdecode(word) for word in command):
            _program_starts(tracker)

    # None of these raises an audit event. On Windows, the second group doesn't call the first.
    for name in ("stat", "lstat", "access"):
        _precede(os, name, glance)
    for name in ("exists", "lexists", "isfile", "isdir", "islink"):
        _precede(os.path, name, glance)
    _precede(type(os.environ), "__getitem__", variable)
    if sys.platform != "win32":
        import _posixsubprocess

        _precede(_posixsubprocess, "fork_exec", spawn)


def _precede(owner: Any, name: str, notice: Callable[..., None]) -> None:
    original = getattr(owner, name)

    @wraps(original)
    def watched(*arguments: Any, **options: Any) -> Any:
        notice(*arguments, **options)
        return original(*arguments, **options)

    setattr(owner, name, watched)
    for group in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if original in group:
            group.add(watched)


def _on_event(tracker: Tracker, event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        tracker.file(_purpose(flags=arguments[2]), arguments[0])
    elif event in ("os.listdir", "os.scandir"):
        if "importlib" not in sys._getframe(2).f_code.co_filename:
            tracker.file(Action.SURVEY, arguments[0] or ".")
    elif event == "os.mkdir":
        tracker.file(Action.MAKE_FOLDER, arguments[0])
    elif event == "os.remove" and arguments[1] == -1:
        tracker.file(Action.REPLACE, arguments[0])
    elif event == "os.rename":
        tracker.file(Action.UPDATE, arguments[0])
        tracker.file(Action.REPLACE, arguments[1])
    elif event == "shutil.rmtree":
        for file in filter(Path.is_file, Path(arguments[0]).rglob("*")):
            tracker.file(Action.REPLACE, file)
    elif event == "sqlite3.connect" and isinstance(arguments[0], str | os.PathLike):
        database = os.fsdecode(arguments[0])
        if database.startswith("file:"):
            database = unquote(database.removeprefix("file:").partition("?")[0])
        if database not in ("", ":memory:"):
            tracker.file(Action.UPDATE, database)
            tracker.file(Action.GLANCE, database + DATABASE_LOG)
    elif event in _STARTS_PROGRAM or event == "_winapi.CreateProcess":
        _program_starts(tracker)
    elif _uses_network(event, arguments) and not is_library_housekeeping():
        tracker.fact(Action.CONDITION, Condition.NETWORK)


def _uses_network(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "socket.connect":
        return isinstance(arguments[1], tuple)  # Workers use sockets that are named like files.
    return event in ("urllib.Request", "socket.getaddrinfo")


def _purpose(flags: int) -> Action:
    if not flags & (os.O_WRONLY | os.O_RDWR):
        return Action.READ
    return Action.REPLACE if flags & (os.O_TRUNC | os.O_EXCL) else Action.UPDATE


def _program_starts(tracker: Tracker) -> None:
    if not is_library_housekeeping():
        tracker.unseen(Condition.PROGRAM if _is_called_by_the_course(tracker) else None)


def _is_called_by_the_course(tracker: Tracker) -> bool:
    frame: Any = sys._getframe()
    while frame:
        module = frame.f_globals.get("__name__") or ""
        if module == "coursesite.execution.inside":
            return False  # The kernel's own work, between chunks.
        if module != __name__ and module.partition(".")[0] not in _GO_BETWEENS:
            return module == "__main__" or not tracker.is_installed(frame.f_code.co_filename)
        frame = frame.f_back
    return False


class _Finder:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        tracker, last = self._tracker, fullname.rpartition(".")[2]
        # A module that is added later could be found first.
        for folder in path or sys.path:
            tracker.file(Action.GLANCE, Path(folder, f"{last}.py"))
            tracker.file(Action.GLANCE, Path(folder, last, "__init__.py"))
        spec = PathFinder.find_spec(fullname, path, target)
        if not spec or not spec.origin:
            return spec
        tracker.file(Action.READ, spec.origin)
        if isinstance(spec.loader, ExtensionFileLoader) and compiled.may_open_unseen(fullname):
            tracker.unseen()
        if type(spec.loader) is SourceFileLoader and not tracker.is_installed(spec.origin):
            spec.loader = _FromSource(fullname, spec.origin, tracker)
        elif fullname in compiled.ENTRY_POINTS:
            self._watch_once_loaded(spec.loader)
        return spec

    def _watch_once_loaded(self, loader: Any) -> None:
        load = loader.exec_module

        def load_and_watch(module: ModuleType) -> None:
            load(module)
            compiled.watch(module, self._tracker.arguments)

        loader.exec_module = load_and_watch


class _FromSource(SourceFileLoader):
    """Python trusts a .pyc whose source has the same size and time stamp. We don't."""

    def __init__(self, fullname: str, path: str, tracker: Tracker) -> None:
        super().__init__(fullname, path)
        self._tracker = tracker

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self._tracker.source(source)
        return self.source_to_code(source, self.path)
