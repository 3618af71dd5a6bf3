"""Turns a change of prose into edits of the built page, through Pandoc alone.

The old and the new text both go through Pandoc. The old result says which elements of the page
changed, and the new one what they now hold. Wherever that is in doubt, it gives up.
"""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import SequenceMatcher
from html import escape
from typing import Literal

from lxml.html import HtmlElement, document_fromstring, fragment_fromstring, tostring

from coursesite.preview.outline import Outline
from coursesite.reading.markdown import Text, flatten, lines_of
from coursesite.tools.deno import quarto_tool
from coursesite.tools.processes import run

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INSERTED = {"p", "li", "ul", "ol", "blockquote"}
_FILLED = _HEADINGS | {"p", "li", "dt", "dd", "td", "th"}
_NESTING = {"ul", "ol", "li", "dl", "dd", "blockquote", "table", "thead", "tbody", "tr"}
_PLAIN = {"em", "strong", "code", "a", "del", "sub", "sup", "br", *_INSERTED, *_HEADINGS}
# What Quarto or MathJax works out from more than the paragraph.
_WORKED_OUT = {"math", "citation", "quarto-xref", "footnote-ref", "header-section-number"}
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\](?!:)")
_NEEDS_QUARTO = re.compile(r"\{\{<|^:::|^\. \. \.$|\\[A-Za-z]", re.M)
_BETWEEN = "course-next-text"

Typeset = Callable[[str, bool], str | None]
"""Gives a formula's element from its TeX and whether it is displayed, if that is enough."""


@dataclass(frozen=True)
class Edit:
    action: Literal["fill", "remove", "before", "after"]
    tag: str
    text: str
    """With the tag, this finds the element. It has no white space."""
    html: str = ""


class _InDoubt(Exception):
    pass


class BuiltPage:
    def __init__(self, html: bytes, outline: Outline) -> None:
        self._blocks = list(flatten(outline.nodes))
        self._elements: dict[tuple[str, str], list[HtmlElement]] = {}
        page = document_fromstring(html.decode())
        decks = page.find_class("slides")
        self._is_deck = bool(decks)
        for root in (decks or page.findall(".//main"))[:1]:
            for element in root.iter(*_FILLED, *_INSERTED):
                self._elements.setdefault(_key(element), []).append(element)

    def edits(self, outline: Outline, typeset: Typeset) -> list[Edit] | None:
        """None if more than prose has changed."""
        blocks, texts = list(flatten(outline.nodes)), []
        if len(blocks) != len(self._blocks):
            return None
        for old, new in zip(self._blocks, blocks, strict=True):
            if [line.text for line in lines_of(old)] == [line.text for line in lines_of(new)]:
                continue
            if not (isinstance(old, Text) and isinstance(new, Text)):
                return None
            texts += [old.source, new.source]
        try:
            converted = _through_pandoc(texts)
            pairs = zip(converted[::2], converted[1::2], strict=True)
            return [edit for old, new in pairs for edit in self._within(old, new, typeset)]
        except _InDoubt:
            return None

    def _within(self, old: HtmlElement, new: HtmlElement, typeset: Typeset) -> Iterator[Edit]:
        olds, news = list(old), list(new)
        matcher = SequenceMatcher(None, [*map(_html, olds)], [*map(_html, news)], autojunk=False)
        for kind, start, end, new_start, new_end in matcher.get_opcodes():
            if kind == "equal":
                continue
            gone, come = olds[start:end], news[new_start:new_end]
            paired = min(len(gone), len(come))
            for before, after in zip(gone, come, strict=False):
                yield from self._changed(before, after, typeset)
            for element in gone[paired:]:
                self._check_stands_alone(element)
                yield self._edit("remove", element)
            if added := come[paired:]:
                for element in added:
                    self._check_stands_alone(element)
                html = "".join(_html(_finished(element, {}, typeset)) for element in added)
                if not olds:
                    raise _InDoubt
                yield (
                    self._edit("after", olds[end - 1], html)
                    if end
                    else self._edit("before", olds[0], html)
                )

    def _changed(self, old: HtmlElement, new: HtmlElement, typeset: Typeset) -> Iterator[Edit]:
        if old.tag != new.tag or old.attrib != new.attrib:
            raise _InDoubt
        if old.tag in _NESTING and not (_holds_text(old) or _holds_text(new)):
            yield from self._within(old, new, typeset)
            return
        if old.tag not in _FILLED:
            raise _InDoubt
        built = _worked_out(self._built(old))
        number = [part for part in built if "header-section-number" in part.classes]
        sources = [_html(part) for part in _worked_out(old)]
        if len(sources) != len(built) - len(number):
            raise _InDoubt
        filled = _finished(new, dict(zip(sources, built[len(number) :], strict=True)), typeset)
        inner = escape(filled.text or "") + "".join(tostring(c, encoding="unicode") for c in filled)
        yield self._edit("fill", old, "".join(f"{_html(part)} " for part in number) + inner)

    def _check_stands_alone(self, element: HtmlElement) -> None:
        # In a deck, a heading is a slide.
        if element.tag not in (_INSERTED if self._is_deck else _INSERTED | _HEADINGS):
            raise _InDoubt

    def _built(self, element: HtmlElement) -> HtmlElement:
        found = self._elements.get(_key(element), [])
        if len(found) != 1:
            raise _InDoubt
        return found[0]

    def _edit(
        self, action: Literal["fill", "remove", "before", "after"], at: HtmlElement, html: str = ""
    ) -> Edit:
        return Edit(action, at.tag, _squeezed(self._built(at).text_content()), html)


def _through_pandoc(texts: list[str]) -> list[HtmlElement]:
    if not texts:
        return []
    noted = (_FOOTNOTE.sub(r"[\1]{.footnote-ref}", text) for text in texts)
    markdown = "".join(f"```{{=html}}\n<{_BETWEEN}>\n```\n\n{text}\n\n" for text in noted)
    reader = "--from=markdown-auto_identifiers-latex_macros"
    done = run([quarto_tool("pandoc"), reader, "--mathjax", "--wrap=none"], given=markdown.encode())
    parts = done.output.decode().split(f"<{_BETWEEN}>")[1:]
    if done.code or len(parts) != len(texts):
        raise _InDoubt
    # Pandoc drops some of what Quarto would use, and then the results would be alike.
    pairs = zip(parts[::2], parts[1::2], texts[::2], texts[1::2], strict=True)
    if any(old == new and _squeezed(was) != _squeezed(now) for old, new, was, now in pairs):
        raise _InDoubt
    return [fragment_fromstring(part, create_parent="div") for part in parts]


def _finished(element: HtmlElement, built: dict[str, HtmlElement], typeset: Typeset) -> HtmlElement:
    """With formulas, citations and references as the page has them, or newly drawn."""
    element = deepcopy(element)
    parts = _worked_out(element)
    inside = {child for part in parts for child in part.iter()}
    others = [child for child in element.iterdescendants() if child not in inside]
    if any(
        child.tag not in _PLAIN or child.attrib.keys() not in ([], ["href"]) for child in others
    ):
        raise _InDoubt
    if _NEEDS_QUARTO.search(_prose(element)):
        raise _InDoubt
    for part in parts:
        if (found := built.get(_html(part))) is not None:
            drawn = deepcopy(found)
        elif "math" in part.classes and (html := typeset(_tex(part), "display" in part.classes)):
            drawn = fragment_fromstring(html)
        else:
            raise _InDoubt
        drawn.tail = part.tail
        part.getparent().replace(part, drawn)
    return element


def _worked_out(element: HtmlElement) -> list[HtmlElement]:
    """The outermost such parts, in order."""
    children = element.iterchildren("*")
    return [
        part
        for child in children
        for part in ([child] if _WORKED_OUT.intersection(child.classes) else _worked_out(child))
    ]


def _prose(element: HtmlElement) -> str:
    """Its text, without the parts that are worked out."""
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and not _WORKED_OUT.intersection(child.classes):
            parts.append(_prose(child))
        parts.append(child.tail or "")
    return "".join(parts)


def _key(element: HtmlElement) -> tuple[str, str]:
    """The same for an element from Pandoc alone and for the one that Quarto made of it."""
    formulas = (_tex(part) for part in _worked_out(element) if "math" in part.classes)
    return element.tag, _squeezed(_prose(element) + "".join(formulas))


def _tex(formula: HtmlElement) -> str:
    return formula.get("data-tex") or formula.text_content()[2:-2]


def _holds_text(element: HtmlElement) -> bool:
    texts = [element.text, *(child.tail for child in element)]
    is_inline = any(
        child.tag not in _NESTING | _FILLED | {"colgroup", "caption"} for child in element
    )
    return is_inline or any(text and text.strip() for text in texts)


def _html(element: HtmlElement) -> str:
    return tostring(element, encoding="unicode", with_tail=False)


def _squeezed(text: str) -> str:
    return "".join(text.split())
