"""MathJax at build time. The filters in extension/ find the formulas, and typeset.js draws them."""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Lock
from typing import Any

import msgspec
from filelock import FileLock

from coursesite.cache import write_whole
from coursesite.reading.pages import Page
from coursesite.reading.paths import resolve
from coursesite.reading.settings import Settings
from coursesite.reading.text import read_text
from coursesite.tools.deno import quarto_tool
from coursesite.tools.npm import Pins, downloads_folder
from coursesite.tools.processes import started, watched

HERE = Path(__file__).parent
_USED = re.compile(
    r"mathjax/(startup|core|adaptors/liteDOM|output/svg|input/tex(/.*)?)\.js"
    r"|@mathjax/[^/]+/svg(/dynamic/.*)?\.js"
)
_INCLUDED_FILES = ("include-in-header", "include-before-body", "include-after-body")
_INCLUDED_TEXTS = ("header-includes", "include-before", "include-after")
_DEFINES = re.compile(r"MathJax|\\((re)?new|provide|Declare|def|gdef|let|require|usepackage)")
_SCRIPT_FILE = re.compile(r"""<script\b[^>]*\bsrc=["']([^"':]+)["']""")
_SECONDS = 30


@cache
def mathjax_command(say: Callable[[str], None]) -> list[str]:
    """Downloads MathJax, the first time on a machine."""
    pins = Pins.read(HERE / "mathjax.toml")
    folder = downloads_folder() / f"mathjax-{pins.digest[:16]}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            for path, content in pins.files(say).items():
                if _USED.fullmatch(path):
                    write_whole(partial / path, content)
            partial.rename(folder)
    options = ["--quiet", "--no-config", "--no-lock", "--no-prompt", "--allow-read"]
    return [quarto_tool("deno"), "run", *options, str(HERE / "extension/typeset.js"), str(folder)]


class _Drawing(msgspec.Struct):
    html: str = ""
    glyphs: dict[str, str] = {}
    alone: bool = False


class Typesetter:
    """Keeps MathJax running, for a preview that mends one formula in an open page."""

    def __init__(self, say: Callable[[str], None] = print) -> None:
        self._say, self._running, self._turn = say, ExitStack(), Lock()
        self._child: Popen[bytes] | None = None

    def html(self, tex: str, *, display: bool, page: str = "", number: str = "") -> str | None:
        """The element that a build makes, with the outlines that it needs inside it.

        `page` is the page's text, for its macros, and `number` the old element's `data-number`.
        Gives None if only a build can tell: the TeX is wrong, or it defines, labels or refers.
        """
        formula = {"tex": tex, "display": display, "number": number}
        answer = self._ask({"definitions": [page], "formulas": [formula]})
        [drawing] = msgspec.json.decode(answer, type=list[_Drawing])
        if not (drawing.alone and drawing.html):
            return None
        outlines = f'<svg style="display: none"><defs>{"".join(drawing.glyphs.values())}</defs>'
        return f"{drawing.html.removesuffix('</span>')}{outlines}</svg></span>"

    def close(self) -> None:
        self._running.close()
        self._child = None

    def _ask(self, request: object) -> bytes:
        with self._turn:
            if self._child is None or self._child.poll() is not None:
                self.close()
                process = started(mathjax_command(self._say), stdin=PIPE, stdout=PIPE)
                self._child = self._running.enter_context(process)
            assert self._child.stdin and self._child.stdout
            with watched(self._child.pid, seconds=_SECONDS):
                self._child.stdin.write(json.dumps(request).encode() + b"\n")
                self._child.stdin.flush()
                return self._child.stdout.readline()


def included_macros(root: Path, page: Page, settings: Settings) -> str:
    """The headers and footers that define macros. Those of any one format serve them all."""

    def read(source: str, typed: str) -> str:
        path = resolve(source, typed)
        return read_text(root, path) if (root / path).is_file() else ""

    texts = []
    for source, options in (("_quarto.yml", settings.quarto), (page.path, page.front)):
        for item, names_a_file in _includes(options):
            text = read(source, item) if names_a_file else item
            named = _SCRIPT_FILE.findall(text)
            scripts = (read(page.path, name) or read("", name) for name in named)
            texts += [text, *(f"<script>{script}</script>" for script in scripts)]
    return "\n".join(dict.fromkeys(filter(_DEFINES.search, texts)))


def _includes(options: Any) -> Iterator[tuple[str, bool]]:
    for key, value in options.items() if isinstance(options, dict) else ():
        if key not in (*_INCLUDED_FILES, *_INCLUDED_TEXTS):
            yield from _includes(value)
            continue
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield str(item.get("file") or item.get("text")), "file" in item
            else:
                yield str(item), key in _INCLUDED_FILES
