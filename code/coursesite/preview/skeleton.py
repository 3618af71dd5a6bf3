"""A page with only those sections in full that Quarto has to render again.

The others shrink to a heading, a marker and whatever takes a number, so that figures, equations
and notes are numbered as in the whole. The browser puts the built sections in their place.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from coursesite.preview.outline import Cell, Outline
from coursesite.reading.markdown import (
    Line,
    Node,
    Text,
    apart,
    enclosed,
    generated,
    joined,
    raw,
    rewrite,
    to_markdown,
    walk,
)
from coursesite.rendering.display import options_and_code

_STARTS_SECTION = re.compile(r"##? ")
_AROUND_TITLE = re.compile(r"^#+ +| *\{[^{}]*\}$")
_DIVIDES = re.compile(r"^\s*(##? |(-\s*){3,}$|={3,}\s*$)", re.M)
# Labels, footnotes, and the definitions of links and of macros.
_COUNTS = re.compile(
    r'[{\s]#[a-z]+-|label: "?[a-z]{2,3}-|\[\^|\^\[|^ *\[.+\]:|\{=course-(?!chunk)'
    r"|\\[A-Za-z]*(def|command|label|begin|let|Operator)",
    re.M,
)
_CITATION = re.compile(r"(?<!\w)@(?!fig-|tbl-|sec-|eq-)[\w:-]+")
_KEPT = '<div class="course-kept"></div>'
_TABLE = {"text/html": ["<table><tr><td></td></tr></table>"]}
_PICTURE = {"image/svg+xml": ['<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>']}


def skeleton(new: Outline, built: Outline, also: Sequence[str] = ()) -> list[Cell]:
    """`also` has the headings, as the page shows them, of other sections to render."""
    unchanged = {to_markdown(section) for section in _sections(built.nodes)}
    first, *sections = _sections(new.nodes)
    titles = [_title(heading) for heading, *_ in sections]
    wanted = {title for shown in also for title in get_close_matches(shown, titles, 1, cutoff=0)}
    nodes, light = first, Outline([], dict(new.chunks))
    for heading, *body in sections:
        text = to_markdown(body)
        is_wanted = to_markdown([heading, *body]) not in unchanged or _title(heading) in wanted
        if is_wanted or "#refs" in text or _divides(body):
            nodes += [heading, *body]
            continue
        counted = [node for node in body if _COUNTS.search(_source(node, new))]
        counted = rewrite(counted, lambda node: _as_plain_float(node, new))
        nodes += [heading, raw(_KEPT, "html", heading.where), *counted]
        if cited := _CITATION.findall(text):
            nodes += generated(f"[{'; '.join(cited)}]", heading.where)
        for node in walk(counted):
            if chunk := new.chunk(node):
                light.chunks[node.source] = _lightened(chunk)  # type: ignore[union-attr]
    return [cell | {"id": f"cell-{n}"} for n, cell in enumerate(light.cells(nodes), 1)]


def _sections(nodes: list[Node]) -> Iterator[list[Node]]:
    """What comes before the first heading, and then each heading with what follows it."""
    heading: list[Node] = []
    parts: list[Line | Node] = []
    for part in apart(nodes):
        if isinstance(part, Line) and _STARTS_SECTION.match(part.text):
            yield heading + joined(parts)
            heading, parts = [Text((part,))], []
        else:
            parts.append(part)
    yield heading + joined(parts)


def _title(heading: Node) -> str:
    return _AROUND_TITLE.sub("", to_markdown([heading]).strip())


def _divides(nodes: list[Node]) -> bool:
    """Whether it holds the start of another section or slide."""
    return any(isinstance(node, Text) and _DIVIDES.search(node.source) for node in walk(nodes))


def _source(node: Node, outline: Outline) -> str:
    chunks = filter(None, map(outline.chunk, walk([node])))
    return to_markdown([node]) + "".join(line for chunk in chunks for line in _options(chunk))


def _options(chunk: Cell) -> list[str]:
    return [line for line in chunk["source"] if line.startswith("#|")]


def _as_plain_float(node: Node, outline: Outline) -> list[Node] | None:
    """For a chunk with one figure or table. Quarto numbers a div in a third of the time."""
    if not (chunk := outline.chunk(node)):
        return None
    options = options_and_code(chunk["source"])[0]
    label = str(options.get("label"))
    caption = options.get(f"{label.partition('-')[0]}-cap")
    has_more_numbers = any("subcap" in name or name.startswith("lst-") for name in options)
    if len(chunk["outputs"]) != 1 or not isinstance(caption, str) or has_more_numbers:
        return None
    # The caption may cite, or have a footnote.
    content = Text(tuple(Line(text, node.where) for text in ("x", "", " ".join(caption.split()))))
    return [enclosed(f"#{label}", [content], node.where)]


def _lightened(chunk: Cell) -> Cell:
    """With its options, and as many tables and pictures, which are all that count."""

    def empty(output: Cell) -> Cell:
        if "data" not in output:
            return output
        return output | {
            "data": _TABLE if "text/html" in output["data"] else _PICTURE,
            "metadata": {},
        }

    return chunk | {"source": _options(chunk), "outputs": [*map(empty, chunk["outputs"])]}
