"""The search index: every section of the built pages, with the text that a reader sees there."""

import json
import unicodedata
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from coursesite.cache import Cache, Record, digest
from coursesite.fingerprints import of_tool
from coursesite.reading.pages import Page
from coursesite.visibility.audience import Edition

if TYPE_CHECKING:
    from lxml.html import HtmlElement

INDEX = "search.json"

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_DEFINING = {"strong", "b", "dfn", "dt"}
# What goes before each part of a formula, so that it still reads right on one line.
_MATHS_SIGNS = {
    "mfrac": ("", "/"),
    "msqrt": ("√",),
    "msub": ("", "_"),
    "msup": ("", "^"),
    "msubsup": ("", "_", "^"),
    "munderover": ("", "_", "^"),
}
_INLINE = {
    *("a", "abbr", "b", "code", "dfn", "em", "i", "kbd", "mark", "s", "small", "span", "strong"),
    *("sub", "sup", "u", "mi", "mn", "mo", "mrow", "mover", "math", "semantics"),
    *_MATHS_SIGNS,
}
_SKIPPED_TAGS = {
    *("script", "style", "noscript", "template", "svg", "nav", "annotation", "annotation-xml"),
    *("button", "select", "textarea", "progress", "iframe", "course-widget"),
}
_SKIPPED_CLASSES = {
    *("code-fold", "hidden", "notes", "footnote-ref", "footnote-back", "screen-reader-only"),
    *("quarto-listing", "quarto-title-meta", "quarto-auto-generated-content", "course-formats"),
    *("question-choice", "question-number", "question-result"),
    *("course-controls", "lab-panel", "lab-editor", "lab-result", "lab-hints"),
}
# Soft hyphens, joiners and MathML's invisible operators, which would split words.
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, *range(0x2060, 0x2065)])


@dataclass(frozen=True)
class Section:
    anchor: str
    heading: str
    text: str
    terms: str
    """What it sets in bold, as authors do where they define a word."""
    folded: str
    """Text that a reader must open. It is found, but stays out of snippets."""


@dataclass
class _Draft:
    anchor: str
    heading: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    folded: list[str] = field(default_factory=list)


def search_index(edition: Edition, files: dict[str, str], cache: Cache) -> str:
    """The index's digest in the cache. Its entries are Quarto's, with a few more fields."""
    entries = []
    for page in edition.pages:
        path = page.output()
        is_wanted = page.stem != "404" and page.front.get("search") is not False
        if not (is_wanted and path.endswith(".html") and path in files):
            continue
        key = digest("sections", of_tool("assembly"), files[path])
        sections = cache.remember(key, partial(_record, files[path], cache), list[Section]).data
        for section in sections:
            address = quote(path) + (f"#{section.anchor}" if section.anchor else "")
            entries.append(
                {
                    "objectID": address,
                    "href": address,
                    "title": sections[0].heading or page.title,
                    "section": section.heading if section.anchor else "",
                    "text": section.text,
                    "terms": section.terms,
                    "folded": section.folded,
                    "precedence": _precedence(page, edition),
                }
            )
    return cache.put(json.dumps(entries, ensure_ascii=False, separators=(",", ":")).encode())


def _precedence(page: Page, edition: Edition) -> int:
    """What teaches comes first, then what practises, then the rest."""
    if page.is_lecture:
        return 2
    return int(page.is_lab or edition.course.schedule.meeting_of(page.path) is not None)


def _record(blob: str, cache: Cache) -> Record[list[Section]]:
    return Record(sections_of(cache.read(blob)))


def sections_of(page: bytes) -> list[Section]:
    """First what stands above all headings, under the page's title."""
    from lxml import html

    tree = html.document_fromstring(page, html.HTMLParser(encoding="utf-8", huge_tree=True))
    contents = tree.xpath("//main | //div[@class='slides'] | //*[@id='quarto-document-content']")
    drafts = [_Draft("")]
    _gather(contents[0] if contents else tree.body, drafts[0], drafts[0].text, drafts)
    return [
        Section(draft.anchor, *map(_joined, (draft.heading, draft.text, draft.terms, draft.folded)))
        for draft in drafts
    ]


def _gather(element: "HtmlElement", draft: _Draft, into: list[str], drafts: list[_Draft]) -> None:
    """Adds the element's text to `into`, which is one of the draft's lists."""
    if _is_skipped(element):
        return
    classes, anchor = element.classes, element.get("id")
    gap = "" if element.tag in _INLINE else " "
    into.append(gap)
    if anchor and anchor != "title-slide" and (element.tag == "section" or "csl-entry" in classes):
        is_folded = into is draft.folded
        drafts.append(draft := _Draft(anchor))
        into = draft.folded if is_folded else draft.text
        if "csl-entry" in classes:
            draft.heading.append(_start_of(element.text_content()))
    if element.tag in _HEADINGS and not draft.heading:
        into = draft.heading
    elif _is_folded(element):
        into = draft.folded
    elif element.tag in _DEFINING:
        draft.terms += (element.text_content(), "; ")

    into.append(element.text or "")
    signs = iter(_MATHS_SIGNS.get(element.tag, ()))
    for child in element:
        is_group = element.tag in _MATHS_SIGNS and len(child.text_content()) > 1 and len(child) > 0
        into += (next(signs, ""), "(" if is_group else "")
        _gather(child, draft, into, drafts)
        into += (")" if is_group else "", child.tail or "")
    into.append(gap)


def _is_skipped(element: "HtmlElement") -> bool:
    return (
        not isinstance(element.tag, str)  # A comment.
        or element.tag in _SKIPPED_TAGS
        or not _SKIPPED_CLASSES.isdisjoint(element.classes)
        or element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or element.get("data-search") == "off"
    )


def _is_folded(element: "HtmlElement") -> bool:
    if element.tag == "details":
        return element.get("open") is None
    return "callout-collapse" in element.classes and "show" not in element.classes


def _start_of(reference: str) -> str:
    words = reference.split()
    return " ".join(words[:8]) + (" …" if len(words) > 8 else "")


def _joined(parts: list[str]) -> str:
    text = unicodedata.normalize("NFC", "".join(parts)).translate(_INVISIBLE)
    return " ".join(text.split())
