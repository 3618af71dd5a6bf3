"""Waits for the course's files to change."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread

from watchfiles import watch

from coursesite.execution.journal import time_stamp
from coursesite.reading.course import NOT_SOURCES

# Long enough for an editor to finish saving.
_QUIET_MILLISECONDS = 10
_LOOK_OUTSIDE_EVERY_SECONDS = 1


class Watcher:
    def __init__(self, root: Path, site: Path) -> None:
        self._root, self._site = root, f"{Path(os.path.relpath(site, root)).as_posix()}/"
        self._found: SimpleQueue[set[str]] = SimpleQueue()
        self._stamps: dict[str, int] = {}
        self._closed, is_watching = Event(), Event()
        self._thread = Thread(target=self._watch, args=(is_watching,), daemon=True)
        self._thread.start()
        is_watching.wait()

    def wake(self) -> None:
        self._found.put(set())

    def changes(self, outside: Iterable[str]) -> set[str]:
        """Those since the last call. It waits a little for one, unless it is woken."""
        changed: set[str] = set()
        with suppress(Empty):
            changed |= self._found.get(timeout=_LOOK_OUTSIDE_EVERY_SECONDS)
            while True:
                changed |= self._found.get_nowait()
        before = self._stamps
        self._stamps = {name: time_stamp(self._root / name) for name in outside}
        return changed | {n for n, stamp in self._stamps.items() if before.get(n, stamp) != stamp}

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self, is_watching: Event) -> None:
        try:
            for changes in watch(
                self._root,
                watch_filter=None,
                step=_QUIET_MILLISECONDS,
                debounce=200,
                stop_event=self._closed,
                rust_timeout=250,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                is_watching.set()
                names = {Path(os.path.relpath(path, self._root)).as_posix() for _, path in changes}
                if sources := set(filter(self._is_source, names)):
                    self._found.put(sources)
        finally:
            is_watching.set()

    def _is_source(self, name: str) -> bool:
        is_ours = any(part.startswith(".") or part in NOT_SOURCES for part in name.split("/"))
        return not (is_ours or name.endswith("~") or f"{name}/".startswith(self._site))
