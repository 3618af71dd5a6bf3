"""What the preview serves, and what it tells each open page."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from threading import Condition

import msgspec

from coursesite.assembly.versions import shown_files
from coursesite.cache import Cache, digest_bytes
from coursesite.preview.prose import Edit
from coursesite.tools.bundler import bundle
from coursesite.tools.server import media_type

# A page in view keeps a request open. One in the background asks again and again.
_HOLD_SECONDS, _OPEN_FOR_SECONDS = 10, 3
_FRAMES = ("widgets/", "shinylive", "site_libs/")
_WAITING = (
    b"<!DOCTYPE html><title>Building</title><link rel=icon href=data:,>"
    b"<body><p>Building this page</p></body>"
)


@dataclass(frozen=True)
class Interim:
    """What a page shows until its build is done: edits of it, or a sketch."""

    edits: list[Edit] = field(default_factory=list)
    sketch: str = ""
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _State:
    html: str
    assets: dict[str, str]
    interim: Interim
    is_running: bool
    error: str


class _Sight(msgspec.Struct):
    page: str
    headings: list[str]


class Board:
    def __init__(self, cache: Cache, on_new_reader: Callable[[], None]) -> None:
        self._cache, self._on_new_reader = cache, on_new_reader
        self._script = bundle(Path(__file__).parent / "web/preview.js", cache=cache, classic=True)
        self._waiting = cache.put(_WAITING)
        self._changed = Condition()
        self._files: dict[str, str] = {}
        self._is_complete = False
        self._assets: dict[str, dict[str, str]] = {}
        self._interim: dict[str, Interim] = {}
        self._running: set[str] = set()
        self._error = ""
        self._open_until: dict[str, float] = {}
        self._held: Counter[str] = Counter()
        self.in_sight: dict[str, list[str]] = {}
        """Page -> the headings of the sections on the screen."""

    @property
    def open_pages(self) -> list[str]:
        now = time.monotonic()
        return [
            page
            for page, until in list(self._open_until.items())
            if until > now or self._held[page]
        ]

    def show(self, files: dict[str, str], only: list[str] | None) -> None:
        """The whole site, or just the pages in `only`. One of those may now be hidden."""
        with self._changed:
            replaced = {*self._files, *self._running} if only is None else set(only)
            self._files = {p: v for p, v in self._files.items() if p not in replaced} | files
            self._interim = {p: v for p, v in self._interim.items() if p not in replaced}
            self._running -= replaced
            self._is_complete |= only is None
            self._assets, self._error = {}, ""
            self._changed.notify_all()

    def copy_again(self, names: set[str], root: Path) -> None:
        """Pictures and style sheets that the site already holds need no build."""
        with self._changed:
            for name in names & self._files.keys():
                if media_type(name).startswith(("image/", "text/css")) and (root / name).is_file():
                    self._files, self._assets = (
                        self._files | {name: self._cache.put_file(root / name)},
                        {},
                    )
            self._changed.notify_all()

    def show_interim(self, page: str, interim: Interim) -> None:
        with self._changed:
            self._interim[page], self._error = interim, ""
            self._changed.notify_all()

    def show_running(self, pages: list[str]) -> None:
        with self._changed:
            self._running.update(pages)
            self._changed.notify_all()

    def show_error(self, error: str) -> None:
        with self._changed:
            self._error = error
            self._changed.notify_all()

    def read(self, path: str) -> bytes | None:
        route, _, rest = path.partition("/")
        if route == "__state":
            return self._next_state(rest, known="")
        if route == "__next":
            known, _, page = rest.partition("/")
            return self._next_state(page, known)
        if route == "__sight":
            with suppress(msgspec.DecodeError):
                sight = msgspec.json.decode(rest, type=_Sight)
                self.in_sight[sight.page] = sight.headings
            return b""
        if route == "__html":
            # The cache may also hold a staff build.
            sketches = [interim.sketch for interim in list(self._interim.values())]
            is_shown = rest in (self._waiting, *sketches, *self._files.values())
            return self._cache.read(rest) if rest and is_shown else None
        if path.endswith(".html") and not path.startswith(_FRAMES):
            return self._with_script(path)
        shelves = [
            self._files,
            self._script.files,
            *(v.files for v in list(self._interim.values())),
        ]
        return next((self._cache.read(files[path]) for files in shelves if path in files), None)

    def _html(self, page: str) -> str:
        missing = self._files["404.html"] if self._is_complete else self._waiting
        return self._files.get(page, missing)

    def _with_script(self, page: str) -> bytes:
        blob = self._html(page)
        html = self._cache.read(blob)
        tag = (
            f'<script src="/{self._script.paths["preview.js"]}" data-page="{escape(page)}" '
            f'data-html="{blob}"></script>'
        )
        # It must see the page as it was written, before reveal.js and Quarto rearrange it.
        if (deck := html.find(b"revealjs/dist/reveal.js")) >= 0:
            place = html.rfind(b"<script", 0, deck)
        else:
            place = html.rfind(b"</body>") % (len(html) + 1)
        return html[:place] + tag.encode() + html[place:]

    def _next_state(self, page: str, known: str) -> bytes:
        """Waits until it is another than the one that the page knows."""
        with self._changed:
            is_new = page not in self.open_pages
            self._held[page] += 1
            self._open_until[page] = time.monotonic() + _OPEN_FOR_SECONDS
            if is_new:
                self._on_new_reader()
            self._changed.wait_for(lambda: self._state(page)[0] != known, _HOLD_SECONDS)
            self._held[page] -= 1
            self._open_until[page] = time.monotonic() + _OPEN_FOR_SECONDS
            version, state = self._state(page)
        return msgspec.json.encode({"version": version, **msgspec.to_builtins(state)})

    def _state(self, page: str) -> tuple[str, _State]:
        if page not in self._assets:
            is_built = page in self._files
            self._assets[page] = shown_files(page, self._files, self._cache) if is_built else {}
        interim = replace(self._interim.get(page, Interim()), files={})
        is_running = page in self._running
        state = _State(self._html(page), self._assets[page], interim, is_running, self._error)
        return digest_bytes(msgspec.json.encode(state)), state
