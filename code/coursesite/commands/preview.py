"""Serves the site from the cache, and rebuilds it on every change, the open page first."""

import json
import os
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread
from urllib.parse import quote

from watchfiles import watch

from coursesite.assembly.versions import page_version
from coursesite.build import Request, begin, make_site
from coursesite.cache import Cache
from coursesite.errors import CourseError, Stopped
from coursesite.execution.kernel import preload
from coursesite.fingerprints import of_packages
from coursesite.reading.course import NOT_SOURCES
from coursesite.tools.server import serving

# Any other file may have been written by a page, and must not cancel that page's run.
_WRITTEN_BY_HAND = (".qmd", ".md", ".ipynb", ".py", ".yml", ".yaml", ".bib", ".scss")
_OPEN_FOR_SECONDS = 1.5
_WAITING = b"<!DOCTYPE html><title>Building</title><link rel=icon href=data:,><p>Building this page"


class Preview:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._cache = Cache(request.root / ".course/cache")
        self._files: dict[str, str] = {}
        self._versions: dict[str, str] = {}
        self._error = ""
        self._complete = False
        self._seen_at: dict[str, float] = {}
        self._first: list[str] = []
        self._stop = Event()
        self._builder: Thread | None = None

    @property
    def busy(self) -> bool:
        return bool(self._builder and self._builder.is_alive())

    @property
    def reader_waits(self) -> bool:
        """Someone has opened a page that the build has not come to."""
        return not self._complete and not set(self._open_pages()) <= set(self._first)

    def read(self, path: str) -> bytes | None:
        if path == "__preview.js":
            return Path(__file__).with_suffix(".js").read_bytes()
        if path.startswith("__state/"):
            page = path.removeprefix("__state/")
            self._seen_at[page] = time.monotonic()
            return json.dumps({"version": self._version(page), "error": self._error}).encode()
        version = self._version(path) if path.endswith(".html") else ""
        content = self._cache.read(blob) if (blob := self._files.get(path)) else None
        if not path.endswith(".html") or path.startswith(("widgets/", "shinylive", "site_libs/")):
            return content
        if content is None:
            content = self._cache.read(self._files["404.html"]) if self._complete else _WAITING
        tag = f'<script src="/__preview.js" data-page="{quote(path)}" data-version="{version}">'
        return content + f"{tag}</script>".encode()

    def rebuild(self) -> None:
        self.cancel()
        self._stop, self._complete, self._first = Event(), False, self._open_pages()
        self._builder = Thread(target=self._build, args=(replace(self._request, stop=self._stop),))
        self._builder.start()

    def cancel(self) -> None:
        self._stop.set()
        if self._builder:
            self._builder.join()

    def _build(self, request: Request) -> None:
        try:
            edition, context = begin(request)
            if self._first:
                files = make_site(edition, context, only=self._first)
                del files["search.json"]
                self._show(self._files | files)
            self._show(make_site(edition, context))
            self._complete = True
            request.say("The preview is current")
        except Stopped:
            pass
        except (CourseError, OSError) as error:
            if not request.stop.is_set():
                self._error = str(error)
                request.say(self._error)

    def _show(self, files: dict[str, str]) -> None:
        self._files, self._versions, self._error = files, {}, ""

    def _version(self, page: str) -> str:
        versions = self._versions
        if page not in versions:
            versions[page] = page_version(page, self._files, self._cache)
        return versions[page] or ("missing" if self._complete else "")

    def _open_pages(self) -> list[str]:
        since = time.monotonic() - _OPEN_FOR_SECONDS
        return [page for page, seen in list(self._seen_at.items()) if seen > since]


def preview(request: Request, port: int, open_browser: bool) -> None:
    packages, site = of_packages(), Preview(request)
    preload(libraries=True)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            url = stack.enter_context(serving(site.read, "/", port))
        except OSError as error:
            raise CourseError(
                f"Port {port}: {error.strerror}. Choose another with --port."
            ) from None
        stack.callback(site.cancel)
        request.say(f"Preview at {url} (Ctrl+C stops it)")
        if open_browser:
            webbrowser.open(url)
        waiting = True
        for changes in watch(
            request.root,
            watch_filter=_source_filter(request.root),
            step=20,
            rust_timeout=100,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            waiting |= bool(changes)
            urgent = site.reader_waits or any(
                path.endswith(_WRITTEN_BY_HAND) for _, path in changes
            )
            if urgent or (waiting and not site.busy):
                if of_packages() != packages:
                    # Kernels are forked from a process that holds the old ones.
                    request.say("The installed packages changed: starting again")
                    stack.close()
                    os.execv(sys.executable, [*sys.orig_argv, "--no-browser"])
                site.rebuild()
                waiting = False


def _source_filter(root: Path) -> Callable[[object, str], bool]:
    def is_source(_change: object, path: str) -> bool:
        parts = Path(os.path.relpath(path, root)).parts
        ignored = any(part.startswith(".") or part in NOT_SOURCES for part in parts)
        return not ignored and not path.endswith("~")

    return is_source
