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
# Labels, footnotes, the definitions of links and of macros, and what decides the page's columns.
_COUNTS = re.compile(
    r'[{\s]#[a-z]+-|label: "?[a-z]{2,3}-|\[\^|\^\[|^ *\[.+\]:|\{=course-(?!chunk)'
    r"|\\[A-Za-z]*(def|command|label|begin|let|Operator)"
    r"|\.(column-|aside)|column: |cap-location",
    re.M,
)
_FLOAT = re.compile(r'(#|label: "?)(?P<label>(?P<kind>fig|tbl)-[\w-]+)')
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
    are_whole = [
        to_markdown(section) not in unchanged or title in wanted or _cannot_shrink(section[1:])
        for section, title in zip(sections, titles, strict=True)
    ]
    shown = _source(first, new) + "".join(
        _source(section if is_whole else _counted(section, set(), new), new)
        for section, is_whole in zip(sections, are_whole, strict=True)
    )

    # Floats take most of the time, and those after the last that is shown or cited change nothing.
    nodes: list[Node] = []
    kinds: set[str] = set()
    light = Outline([], dict(new.chunks))
    for section, is_whole in zip(sections[::-1], are_whole[::-1], strict=True):
        floats = _FLOAT.finditer(_source(section, new))
        kinds |= {found["kind"] for found in floats if found["label"] in shown}
        nodes[:0] = section if is_whole else _shrunk(section, kinds, light)
    cells = light.cells(first + nodes)
    return [cell | {"id": f"cell-{n}"} for n, cell in enumerate(cells, 1)]


def _shrunk(section: list[Node], kinds: set[str], outline: Outline) -> list[Node]:
    """It also lightens the section's chunks in `outline`."""
    heading, *body = section
    cited = _CITATION.findall(_source(body, outline))
    counted = rewrite(_counted(body, kinds, outline), lambda node: _as_plain_float(node, outline))
    for node in walk(counted):
        if chunk := outline.chunk(node):
            outline.chunks[node.source] = _lightened(chunk)  # type: ignore[union-attr]
    citation = generated(f"[{'; '.join(cited)}]", heading.where) if cited else []
    return [heading, raw(_KEPT, "html", heading.where), *counted, *citation]


def _counted(nodes: list[Node], kinds: set[str], outline: Outline) -> list[Node]:
    """Those that act beyond their section. Floats count only if they are of these kinds."""

    def if_of_kinds(found: re.Match[str]) -> str:
        return found[0] if found["kind"] in kinds else ""

    return [n for n in nodes if _COUNTS.search(_FLOAT.sub(if_of_kinds, _source([n], outline)))]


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


def _cannot_shrink(nodes: list[Node]) -> bool:
    """Whether it lists the references, or holds the start of another section or slide."""
    return "#refs" in to_markdown(nodes) or any(
        isinstance(node, Text) and _DIVIDES.search(node.source) for node in walk(nodes)
    )


def _source(nodes: list[Node], outline: Outline) -> str:
    chunks = filter(None, map(outline.chunk, walk(nodes)))
    return to_markdown(nodes) + "".join(line for chunk in chunks for line in _options(chunk))


def _options(chunk: Cell) -> list[str]:
    return [line for line in chunk["source"] if line.startswith("#|")]


def _as_plain_float(node: Node, outline: Outline) -> list[Node] | None:
    """For a chunk with one figure or table. Quarto numbers a div in a third of the time."""
    if not (chunk := outline.chunk(node)):
        return None
    options = options_and_code(chunk["source"])[0]
    label = str(options.get("label"))
    caption = options.get(f"{label.partition('-')[0]}-cap")
    does_more = any(re.search("subcap|^lst-|column|location", name) for name in options)
    if len(chunk["outputs"]) != 1 or not isinstance(caption, str) or does_more:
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
