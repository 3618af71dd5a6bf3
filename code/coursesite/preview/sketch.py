"""Has Quarto render only the sections of a page that changed.

The others shrink to a heading, a marker and whatever takes a number, so that figures, equations
and notes are numbered as in the whole. The browser puts the built sections in their place.
"""

import re
from collections.abc import Iterator

from coursesite.context import Context
from coursesite.errors import CourseError, Stopped
from coursesite.preview.board import Interim
from coursesite.preview.outline import Cell, Outline
from coursesite.preview.resident import ResidentQuarto
from coursesite.reading.markdown import (
    Line,
    Node,
    Text,
    apart,
    generated,
    joined,
    raw,
    to_markdown,
    walk,
)
from coursesite.rendering import stage
from coursesite.rendering.stage import Job, Project, QuartoFailed

_STARTS_SECTION = re.compile(r"##? ")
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


def skeleton(new: Outline, built: Outline) -> list[Cell]:
    unchanged = {to_markdown(section) for section in _sections(built.nodes)}
    first, *sections = _sections(new.nodes)
    nodes, light = first, Outline([], dict(new.chunks))
    for heading, *body in sections:
        text = to_markdown(body)
        lists_references = "#refs" in text
        if to_markdown([heading, *body]) not in unchanged or lists_references or _divides(body):
            nodes += [heading, *body]
            continue
        counted = [node for node in body if _COUNTS.search(_source(node, new))]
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


def _divides(nodes: list[Node]) -> bool:
    """Whether it holds the start of another section or slide."""
    return any(isinstance(node, Text) and _DIVIDES.search(node.source) for node in walk(nodes))


def _source(node: Node, outline: Outline) -> str:
    chunks = filter(None, map(outline.chunk, walk([node])))
    return to_markdown([node]) + "".join(line for chunk in chunks for line in _options(chunk))


def _options(chunk: Cell) -> list[str]:
    return [line for line in chunk["source"] if line.startswith("#|")]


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


def sketched(
    job: Job, project: Project, quarto: ResidentQuarto, context: Context
) -> Interim | None:
    """None if it fails. The build that follows will say why."""
    try:
        [record] = stage.render([job], project, context, quarto.run)
    except (OSError, QuartoFailed, CourseError, Stopped):
        return None
    # Its figures get addresses of their own, as the built page may use theirs for others.
    html, files = context.cache.read(record.files[job.output]).decode(), {}
    for path, blob in record.files.items():
        folder, found, name = path.partition("_files/")
        if found:
            html = html.replace(f"{found}{name}", f"{found}{blob}/{name}")
            path = f"{folder}{found}{blob}/{name}"
        files[path] = blob
    return Interim(sketch=context.cache.put(html.encode()), files=files)
