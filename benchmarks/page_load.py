"""Times a page in Chromium, served as GitHub Pages would serve it."""

import gzip
import json
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Page, sync_playwright

from coursesite.tools.browser import FLAGS, find_chromium
from coursesite.tools.server import folder_reader, media_type

Marks = Mapping[str, Sequence[str]]
"""Name of a moment -> selectors, each of which has matched in some frame by then."""

_COMPRESSED_TYPES = ("text/", "javascript", "json", "wasm", "svg")
_PIECE = 32_768
_PATIENCE = 180
# A reader stays, and meanwhile the browser stores files and machine code.
_STAY_MS = 4000


@dataclass(frozen=True)
class Visit:
    seconds: dict[str, float]
    megabytes: float


class Host:
    """With `mbit`, it compresses by content type, and all connections share that bandwidth."""

    def __init__(self, site: Path, mbit: float | None) -> None:
        self.read, self.mbit, self.sent, self.url = folder_reader(site), mbit, 0, ""
        self._free_at, self._lock = 0.0, threading.Lock()
        self.body = cache(self._body)
        for path in site.rglob("*"):
            self.body(path.relative_to(site).as_posix())

    def _body(self, path: str) -> tuple[bytes | None, str]:
        content = self.read(path)
        if content and self.mbit and any(part in media_type(path) for part in _COMPRESSED_TYPES):
            return gzip.compress(content, 6), "gzip"
        return content, "identity"

    def pace(self, size: int) -> None:
        with self._lock:
            self.sent += size
            duration = size * 8 / (self.mbit * 1e6) if self.mbit else 0
            due = self._free_at = max(self._free_at, time.monotonic() - 0.005) + duration
        time.sleep(max(0, due - time.monotonic()))


@contextmanager
def hosting(site: Path, mbit: float | None = None) -> Iterator[Host]:
    host = Host(site, mbit)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            path = unquote(urlsplit(self.path).path).lstrip("/")
            body, encoding = host.body(path)
            unchanged = self.headers["If-None-Match"] == '"1"'
            self.send_response(404 if body is None else 304 if unchanged else 200)
            headers = {"Content-Type": media_type(path), "Content-Encoding": encoding}
            headers |= {"Content-Length": str(len(body or b"")), "ETag": '"1"'}
            for name, value in {**headers, "Cache-Control": "max-age=600"}.items():
                self.send_header(name, value)
            self.end_headers()
            if body and not unchanged and self.command == "GET":
                size = _PIECE if mbit else len(body)
                for start in range(0, len(body), size):
                    host.pace(len(piece := body[start : start + size]))
                    self.wfile.write(piece)

        do_HEAD = do_GET

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server)["handle_error"] = lambda *_: None  # Browsers drop connections as they close.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host.url = f"http://127.0.0.1:{server.server_port}/"
        try:
            yield host
        finally:
            server.shutdown()


@contextmanager
def tab(profile: str) -> Iterator[Page]:
    """A newly started browser. A profile that was used before keeps its caches."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(
            profile,
            executable_path=find_chromium(playwright),
            args=FLAGS,
            viewport={"width": 1280, "height": 800},
        ) as browser,
    ):
        browser.pages[0].wait_for_timeout(1500)  # The browser's own start is not the page's.
        yield browser.pages[0]


def visit(page: Page, host: Host, path: str, marks: Marks, script: str = "") -> Visit:
    """`script` runs in every frame as it starts, for a page that needs a click."""
    selectors = sorted({selector for group in marks.values() for selector in group})
    watcher = Path(__file__).with_name("watch_selectors.js").read_text(encoding="utf-8")
    page.context.add_init_script(f"({watcher})({json.dumps(selectors)});{script}")
    seen: dict[str, float] = {}

    def note(text: str) -> None:
        if text.startswith("seen "):
            _, milliseconds, selector = text.split(" ", 2)
            seen.setdefault(selector, int(milliseconds) / 1000)

    page.on("console", lambda entry: note(entry.text))
    host.sent, start = 0, time.time()
    page.goto(host.url + path, wait_until="commit")
    while len(seen) < len(selectors):
        if time.time() - start > _PATIENCE:
            raise TimeoutError(f"{path} never showed {set(selectors) - set(seen)}")
        page.wait_for_timeout(250)
    times = {
        name: max(seen[selector] for selector in group) - start for name, group in marks.items()
    }
    return Visit(times, host.sent / 1e6)


def visits(host: Host, path: str, marks: Marks, count: int = 1, script: str = "") -> list[Visit]:
    """A cold visit and then later ones, each after a restart of the browser."""
    found = []
    with tempfile.TemporaryDirectory(prefix="profile-") as profile:
        for left in reversed(range(count)):
            with tab(profile) as page:
                found.append(visit(page, host, path, marks, script))
                if left:
                    page.wait_for_timeout(_STAY_MS)
    return found


def median(runs: Sequence[Visit]) -> Visit:
    seconds = {name: statistics.median(r.seconds[name] for r in runs) for name in runs[0].seconds}
    return Visit(seconds, statistics.median(run.megabytes for run in runs))
