"""Cuts the slides whose heading says `visibility="hidden"`, from every format."""

import re
from collections.abc import Iterable, Iterator

from coursesite.reading.markdown import (
    Attributes,
    Code,
    Div,
    Line,
    Node,
    apart,
    joined,
    rewrite,
    to_markdown,
    walk,
)
from coursesite.reading.options import read_chunk, written
from coursesite.reading.python import names_bound, names_changed, statements
from coursesite.visibility.passages import Cut, div_kind

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s.*?)?(\{[^{}]*\})?[\s#]*$")
_RULE = re.compile(r" {0,3}([-*_])( *\1){2,}\s*$")


def without_hidden_slides(nodes: Iterable[Node], cuts: list[Cut]) -> list[Node]:
    parts = list(apart(nodes))
    kept: list[Line | Node] = []
    level = 0
    for index, part in enumerate(parts):
        above = parts[index - 1]
        if level and _starts_slide(part, level, not isinstance(above, Line) or not above.text):
            level = 0
        heading = _HEADING.match(part.text) if isinstance(part, Line) else None
        if heading and heading[2] and not level and _is_hidden(Attributes.parse(heading[2])):
            level = max(len(heading[1]), 2)
            cuts.append(Cut("a hidden slide", part.where))
        if level:
            kept += () if isinstance(part, Line) else _still_needed(part, parts[index + 1 :])
        elif isinstance(part, Div):
            kept.append(part.with_children(without_hidden_slides(part.children, cuts)))
        else:
            kept.append(part)
    return joined(kept)


def _is_hidden(attributes: Attributes) -> bool:
    values = attributes.values
    return values.get("visibility", values.get("data-visibility", "")).lower() == "hidden"


def _starts_slide(part: Line | Code | Div, level: int, after_blank: bool) -> bool:
    if isinstance(part, Div):
        # In a callout or a set of tabs, a heading is a title.
        names = {"notes-only", "slides-only", "content-visible", "content-hidden"}
        inner = (x for x in apart(part.children) if not isinstance(x, Line) or x.text.strip())
        first = next(inner, None) if names & set(part.attributes.classes) else None
        return bool(first and _starts_slide(first, level, True))
    if isinstance(part, Code):
        return False
    heading = _HEADING.match(part.text)
    return bool((heading and len(heading[1]) <= level) or (after_blank and _RULE.match(part.text)))


def _still_needed(part: Code | Div, later: list[Line | Code | Div]) -> Iterator[Code]:
    """A hidden slide's chunks that later code builds on. They run, and show nothing."""
    inside = rewrite([part], lambda node: [] if isinstance(node, Div) and div_kind(node) else None)
    for block in walk(inside):
        if isinstance(block, Code) and block.engine == "python":
            chunk = read_chunk(block)
            names = {
                name
                for statement in statements(chunk.code) or ()
                for name in names_bound(statement) | names_changed(statement)
            }
            code = re.findall(r"(?s)\{python[^}]*\}.*?`", to_markdown(joined(later)))
            if chunk.flag("eval", default=True) and names & set(re.findall(r"\w+", " ".join(code))):
                yield written(block, {"include": False}, chunk.lines)
