"""Pictures of interactive outputs, for the PDF, taken in the browser that `course check` uses."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from coursesite.cache import Record, digest, digest_file
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.reading.paths import is_private
from coursesite.rendering.outputs.libraries import WEB, CannotShow
from coursesite.rendering.remote import Unreachable, fetched
from coursesite.tools.templates import fill_macro

_WIDTH, _SCALE, _SECONDS = 800, 2, 60
_QUIET_MILLISECONDS = 300
# No server is there: every request is answered from here.
_SITE = "http://localhost/"
_SETTLED = "!document.querySelector('.course-output[data-kind]:not([data-state])')"


@dataclass(frozen=True)
class Snapshot:
    png: bytes
    width: int
    missing: list[str]
    """Addresses that it asked for and did not get."""


@dataclass
class _Taken:
    width: int = 0
    """0 if nothing showed."""
    inputs: dict[str, str | None] = field(default_factory=dict)
    """Address -> the digest of what it gave, apart from the output's own scripts."""
    failure: str = ""


class Camera(ExitStack):
    """Opens a browser only when a picture is not in the cache."""

    def __init__(self, page: str, scripts: dict[str, str], context: Context) -> None:
        """`page` is a path in the site, and `scripts` are the site's files so far."""
        super().__init__()
        self._page, self._scripts, self._context = page, scripts, context
        self._browser: Any = None

    def snapshot(self, markup: str) -> Snapshot | None:
        """None for an output that shows nothing."""
        cache = self._context.cache
        key = digest("snapshot", of_tool("rendering/outputs"), self._page, markup)
        record = cache.load(key, _Taken)
        if record is None or not self._is_current(record.data):
            cache.save(key, record := self._take(markup))
        missing = [address for address, blob in record.data.inputs.items() if blob is None]
        if record.data.failure:
            lack = f" It could not load {missing[0].removeprefix(_SITE)}." if missing else ""
            raise CannotShow(f"Its script fails in the browser: {record.data.failure}{lack}")
        if not record.data.width:
            return None
        return Snapshot(cache.read(record.files["png"]), record.data.width, missing)

    def _is_current(self, taken: _Taken) -> bool:
        # A host that is still down is asked once, not once for each of a map's tiles.
        lost = [a for a, blob in taken.inputs.items() if not blob and not a.startswith(_SITE)]
        asked = taken.inputs.keys() - lost[1:]
        return all(self._digest_of(address) == taken.inputs[address] for address in asked)

    def _digest_of(self, address: str) -> str | None:
        if address.startswith(_SITE):
            path = unquote(urlsplit(address).path[1:])
            return None if is_private(path) else digest_file(self._context.root / path)
        try:
            return fetched(address, self._context.cache)
        except Unreachable:
            return None

    def _take(self, markup: str) -> Record[_Taken]:
        from playwright.sync_api import Error

        from coursesite.tools.browser import chromium

        self._context.check_stop()
        self._browser = self._browser or self.enter_context(chromium())
        taken, size = _Taken(), {"width": _WIDTH, "height": 600}
        with self._browser.new_context(viewport=size, device_scale_factor=_SCALE) as profile:
            document = fill_macro(WEB / "outputs.html", "alone", markup=markup, width=_WIDTH)
            profile.route("**/*", self._answerer(document, taken))
            profile.set_default_timeout(_SECONDS * 1000)
            tab, errors = profile.new_page(), list[str]()
            tab.on("pageerror", lambda error: errors.append(error.message))
            try:
                tab.goto(_SITE + quote(self._page))
                tab.wait_for_function(_SETTLED)
                # Until it asks for nothing more. Playwright's own wait can hang on a map's frame.
                asked = None
                while asked != len(taken.inputs):
                    asked = len(taken.inputs)
                    tab.wait_for_timeout(_QUIET_MILLISECONDS)
                tab.evaluate("document.fonts.ready")
                failed = tab.locator("[data-state=failed]").count()
                png = tab.screenshot(full_page=True, animations="disabled")
            except Error as error:
                raise CannotShow(f"The browser gave up on it: {error.message}") from None
        png, taken.width = _trimmed(png)
        if errors and (failed or not taken.width):
            taken.failure = errors[0].splitlines()[0]
        return Record(taken, {"png": self._context.cache.put(png)})

    def _answerer(self, document: str, taken: _Taken) -> Callable[[Any], None]:
        from coursesite.tools.server import media_type

        cache, root = self._context.cache, self._context.root

        def content(address: str, path: str) -> bytes | None:
            local = address.startswith(_SITE)
            if local and path == self._page:
                return document.encode()
            if local and path in self._scripts:
                return cache.read(self._scripts[path])
            blob = taken.inputs[address] = self._digest_of(address)
            if blob is None:
                return None
            return (root / path).read_bytes() if local else cache.read(blob)

        def answer(route: Any) -> None:
            path = unquote(urlsplit(route.request.url).path[1:])
            if (body := content(route.request.url, path)) is None:
                route.abort()
                return
            kinds = {"document": ".html", "script": ".js", "stylesheet": ".css"}
            kind = media_type(path + kinds.get(route.request.resource_type, ""))
            route.fulfill(
                body=body, content_type=kind, headers={"Access-Control-Allow-Origin": "*"}
            )

        return answer


def _trimmed(png: bytes) -> tuple[bytes, int]:
    """Without the white around it, and its width in the page's pixels."""
    from PIL import Image, ImageChops

    picture = Image.open(io.BytesIO(png)).convert("RGB")
    if (box := ImageChops.invert(picture).getbbox()) is None:
        return b"", 0
    picture.crop(box).save(file := io.BytesIO(), "PNG")
    return file.getvalue(), max(1, (box[2] - box[0]) // _SCALE)
