"""What the build could not show: raw TeX, outputs, and parts of the notes that the PDF lacks."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from lxml import html

from coursesite.cache import Cache, Record, digest
from coursesite.commands.checking.findings import Finding
from coursesite.fingerprints import of_tool
from coursesite.reading.pages import Format, Page

_TEX = re.compile(
    r"\\(begin|end)\{\w|\\[A-Za-z]{2,}\{|\\\(.+\\\)|\\\[.+\\\]|\$\$.+\$\$"
    r"|\$[^$]*\\[A-Za-z]{2,}[^$]*\$|\$\s[^$]*[\^_][^$]*\s\$"
)
_NOT_TEXT = {"head", "script", "style", "template", "noscript", "math", "textarea", "select"}
_CODE = {"pre", "code", "kbd", "samp"}
# The PDF has its own form of these, or has no use for them.
_WEB_TAGS = {"nav", "button", "form", "iframe", "video", "audio", "course-widget", "header"}
_WEB_CLASSES = {
    *("hidden", "visually-hidden", "screen-reader-only", "course-formats", "footnote-back"),
    *("nav-tabs", "quarto-listing", "quarto-appendix-heading", "now", "code-annotation-anchor"),
}
_WEB_IDS = ("quarto-reuse", "quarto-citation", "quarto-copyright")
# A page's end or a column's may fall inside a passage, so it is looked for in pieces.
_PIECE = 10
_SHOWN = 60


def check_content(pages: Iterable[Page], files: dict[str, str], cache: Cache) -> Iterator[Finding]:
    for page in pages:
        yield from _of_page(page, files, cache)


def _of_page(page: Page, files: dict[str, str], cache: Cache) -> list[Finding]:
    paths = {name: page.output(name) for name in page.formats}

    def look() -> Record[list[Finding]]:
        found: list[Finding] = []
        for name in (name for name in paths if name is not Format.PDF):
            tree = html.document_fromstring(
                cache.read(files[paths[name]]), html.HTMLParser(encoding="utf-8", huge_tree=True)
            )
            found += left_on_the_page(paths[name], tree)
            if name is Format.NOTES and Format.PDF in paths:
                found += lost_in_print(paths[name], tree, cache.read(files[paths[Format.PDF]]))
        return Record(found)

    key = digest("content", of_tool("commands/checking"), [(p, files[p]) for p in paths.values()])
    return cache.remember(key, look, list[Finding]).data


def left_on_the_page(path: str, tree: html.HtmlElement) -> Iterator[Finding]:
    for notice in tree.find_class("course-unshown"):
        cause = f"An output can't be shown. {notice.get('data-cause')}"
        yield Finding(path, cause, notice.get("data-clue"))
    advice = "Put maths between dollars, with no space just inside them, and other TeX in Markdown."
    for mark in tree.find_class("course-raw-tex"):
        tex = mark.get("data-tex").splitlines()[0]
        yield Finding(path, f"The TeX '{tex[:_SHOWN]}' is left out. {advice}", tex)
    for part in _parts(tree, _is_code):
        if isinstance(part, str) and (found := _TEX.search(part)):
            tex = part[found.start() :].splitlines()[0][:_SHOWN]
            yield Finding(path, f"It shows raw TeX: '{tex}'. {advice}", found[0][:_PIECE])


def lost_in_print(path: str, notes: html.HtmlElement, pdf: bytes) -> Iterator[Finding]:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(pdf))
    texts = (page.extract_text().rstrip() for page in reader.pages)
    printed = _letters("".join(text.removesuffix(str(n)) for n, text in enumerate(texts, 1)))
    advice = 'Write it in Markdown, or mark it as ::: {.content-visible when-format="html"}'
    images = []
    for part in _for_print(_parts(next(notes.iter("main"), notes.body), _is_for_the_web)):
        if not isinstance(part, str):
            images.append(part)
        elif not _is_in(_letters(part), printed):
            text = " ".join(part.split())
            yield Finding(path, f"The PDF lacks the text '{text[:_SHOWN]}'. {advice}", text[:20])

    described = list(_descriptions(reader.root_object.get("/StructTreeRoot", {})))
    # Typst names a picture only by its alt text, so the likeliest are named.
    images.sort(key=lambda image: (image.get("alt") in described, "//" not in image.get("src", "")))
    for image in images[: max(0, len(images) - len(described))]:
        name = PurePosixPath(unquote(image.get("src", image.tag))).name[:_SHOWN]
        cause = f"The PDF lacks the image '{name}'. Save it in the course, and show it with ![]()."
        yield Finding(path, cause, name)


def _parts(element: Any, is_skipped: Callable[[Any], bool]) -> Iterator[Any]:
    """Texts, images and comments, in order."""
    if not isinstance(element.tag, str) or "course-output" in element.classes:
        yield element
    elif element.tag in _NOT_TEXT or "math" in element.classes or is_skipped(element):
        return
    elif element.tag in ("img", "svg") or "mermaid" in element.classes:
        yield element
    else:
        yield element.text or ""
        for child in element:
            yield from _parts(child, is_skipped)
            yield child.tail or ""


def _for_print(parts: Iterable[Any]) -> Iterator[Any]:
    """Without what before.lua has marked as written for the web alone."""
    depth = 0
    for part in parts:
        if isinstance(part, html.HtmlComment):
            depth += {"course-web-only": 1, "/course-web-only": -1}.get(part.text, 0)
        elif not depth:
            yield part


def _is_code(element: html.HtmlElement) -> bool:
    return element.tag in _CODE or "hidden" in element.classes


def _is_for_the_web(element: html.HtmlElement) -> bool:
    is_fold = element.tag == "details" and "code-fold" in element.classes
    is_label = element.tag == "summary" and "code-fold" in element.getparent().classes
    return (
        element.tag in _WEB_TAGS
        or not _WEB_CLASSES.isdisjoint(element.classes)
        or element.get("id") in _WEB_IDS
        or element.get("hidden") is not None
        or bool(re.search(r"display:\s*none", element.get("style", "")))
        or (is_fold and element.get("open") is None)
        or is_label
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _is_in(passage: str, printed: str) -> bool:
    if len(passage) < _PIECE // 2 or passage in printed:
        return True
    pieces = [passage[start : start + _PIECE] for start in range(0, len(passage), _PIECE)]
    return sum(piece in printed for piece in pieces) >= max(1, len(pieces) / 2)


def _descriptions(node: Any) -> Iterator[str]:
    """The alt text of each picture among a PDF's tags."""
    node = node.get_object() if hasattr(node, "get_object") else node
    if isinstance(node, list):
        for child in node:
            yield from _descriptions(child)
    elif isinstance(node, dict):
        inside = list(_descriptions(node.get("/K")))
        yield from inside or ([str(node.get("/Alt", ""))] if node.get("/S") == "/Figure" else [])
