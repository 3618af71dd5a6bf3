"""Runs inside a kernel, and puts in the journal the state of each thing that the code touches."""

import glob
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from coursesite.execution import inputs, syntax
from coursesite.execution.inputs import Condition
from coursesite.execution.journal import Action, Entry, Journal, time_stamp
from coursesite.fingerprints import package_folders

# A larger file is not copied before a page changes it, so that change can't be undone.
MAX_COPY_BYTES = 500_000_000
_MOST_ARGUMENTS = 1000
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib")
_CACHES = ("~/.cache", "~/Library/Caches", "~/AppData/Local")


class Tracker:
    def __init__(self, root: Path, journal: Journal) -> None:
        self.root, self._journal = root, journal
        self._noted: set[tuple[Action, str]] = set()
        self._busy = threading.local()
        installed = (sys.prefix, sys.base_prefix, *package_folders(), *_SYSTEM)
        self._ignored = self._prefixes(*installed, root / ".course", journal.folder)
        self._caches = self._prefixes(*_CACHES, os.environ.get("XDG_CACHE_HOME") or "~/.cache")

    def is_installed(self, path: str) -> bool:
        return self._name(path) is None

    def file(self, action: Action, path: Any) -> None:
        with self._quietly() as outermost:
            if outermost and not isinstance(path, int) and (name := self._name(path)):
                self._file(action, name)

    def fact(self, action: Action, name: str) -> None:
        with self._quietly() as outermost:
            if outermost and self._is_new(action, name):
                self._add(action, name)

    def unseen(self, condition: Condition | None = None) -> None:
        """Something runs that can't be watched."""
        self.fact(Action.SURVEY, inputs.WHOLE_COURSE)
        if condition:
            self.fact(Action.CONDITION, condition)

    def source(self, code: str | bytes) -> None:
        """The course's own code, before it runs."""
        nodes = syntax.nodes_in(code)
        if syntax.reads_clock(nodes):
            self.fact(Action.CONDITION, Condition.DATE)
        if syntax.may_point_outside(nodes):
            self.fact(Action.POINT_OUTSIDE, "")
        with self._quietly():
            for text in syntax.file_names(nodes):
                if os.path.isfile(text) and (name := self._name(text)):  # noqa: PTH113
                    self._file(Action.GLANCE, name)

    def arguments(self, value: object) -> None:
        """What goes to a compiled library: paths, folders, patterns and queries that hold them."""
        if isinstance(value, list | tuple | dict):
            for item in list(value.values() if isinstance(value, dict) else value)[
                :_MOST_ARGUMENTS
            ]:
                self.arguments(item)
        elif isinstance(value, str | os.PathLike):
            text = os.fsdecode(value)
            if "://" in text and "file://" not in text:
                self.fact(Action.CONDITION, Condition.NETWORK)
            for word in syntax.names_in(text) | ({text} if " " not in text else set()):
                self._handed_over(os.path.expanduser(word))  # noqa: PTH111

    def _handed_over(self, path: str) -> None:
        if not path:
            return
        # Going through the folders has the hooks note their listings.
        if glob.has_magic(path):
            found = glob.glob(path, recursive=True)  # noqa: PTH207
        elif os.path.isdir(path):  # noqa: PTH112
            found = [str(file) for file in Path(path).rglob("*") if file.is_file()]
        else:
            found = [path]
        for file in found:
            self.file(Action.UPDATE, file)

    def _file(self, action: Action, name: str) -> None:
        if (Action.REPLACE, name) not in self._noted and self._is_new(action, name):
            self._add(action, name)

    def _is_new(self, action: Action, name: str) -> bool:
        is_new = (action, name) not in self._noted
        self._noted.add((action, name))
        return is_new

    def _add(self, action: Action, name: str) -> None:
        if action is Action.SURVEY:
            entry = Entry(action, name, members=inputs.members_of(self.root, name))
        elif action not in (Action.READ, Action.GLANCE, Action.REPLACE, Action.UPDATE):
            entry = Entry(action, name)
        else:
            path, state = self.root / name, inputs.state_of(self.root, name)
            if action in (Action.REPLACE, Action.UPDATE) and not inputs.is_outside(name):
                # A write fails without its folder, which another page may make.
                self._file(Action.GLANCE, Path(name).parent.as_posix())
                with suppress(OSError):
                    if path.stat().st_size <= MAX_COPY_BYTES:
                        shutil.copyfile(path, self._journal.copy_of(state))
            entry = Entry(action, name, state, time_stamp(path), time.time_ns())
        self._journal.add(entry)

    @contextmanager
    def _quietly(self) -> Iterator[bool]:
        """Our own looking is not the page's. Yields false within another such block."""
        was_busy, self._busy.now = getattr(self._busy, "now", False), True
        try:
            yield not was_busy
        except (ValueError, TypeError):
            pass  # The page's own call gets the same bad path, and reports it.
        finally:
            self._busy.now = was_busy

    def _prefixes(self, *folders: str | Path) -> tuple[str, ...]:
        paths = (Path(folder).expanduser() for folder in folders)
        return tuple(f"{path}{os.sep}" for path in paths if not self.root.is_relative_to(path))

    def _name(self, path: Any) -> str | None:
        absolute = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
        if f"{absolute}{os.sep}".startswith(self._ignored):
            return None
        if f"{absolute}{os.sep}".startswith(self._caches) and is_library_housekeeping():
            return None
        found = Path(absolute)
        return (
            found.relative_to(self.root) if found.is_relative_to(self.root) else found
        ).as_posix()


def is_library_housekeeping() -> bool:
    """Libraries look for fonts and processors, mostly as they load, and keep what they find."""
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        if frame.f_globals.get("__name__") in (
            "matplotlib.font_manager",
            "platform",
            "ctypes.util",
        ):
            return True
        frame = frame.f_back
    installed = (sys.prefix, sys.base_prefix, *package_folders())
    return bool(frame) and frame.f_code.co_filename.startswith(installed)
