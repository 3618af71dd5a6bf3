"""Turns a lab's cells and exercises into the blocks of its web page."""

from dataclasses import dataclass, replace

from coursesite.cache import digest
from coursesite.errors import Location
from coursesite.labs.attributes import role_of
from coursesite.labs.blocks import Pieces, contained, paragraph, worth
from coursesite.labs.forms import Home
from coursesite.labs.syntax import Exercise, Given, Place, Snippet, read_lab
from coursesite.language import Words
from coursesite.reading.markdown import Code, Div, Line, Node, raw, rewrite
from labkit.cells import Cell


@dataclass(frozen=True)
class Python:
    """Addresses from the page, and the runtime's `launch` as JSON."""

    script: str
    worker: str
    cells: str
    launch: str
    editor: str


@dataclass(frozen=True)
class Scripts:
    styles: str
    lab: str
    """Empty if there is nothing to do on the page."""
    shared: list[str]
    notebook: str
    python: Python | None


def lab_page(
    nodes: list[Node], cells: list[Cell], home: Home, scripts: Scripts, words: Words
) -> list[Node]:
    by_node = {id(s.node): s for s in read_lab(nodes) if isinstance(s, Given | Exercise)}
    by_id = {cell.id: cell for cell in cells}

    def change(node: Node) -> list[Node] | None:
        step, html = by_node.get(id(node)), Pieces("lab.html", node.where, words)
        if isinstance(step, Exercise):
            return rewrite(_exercise(step, by_id[step.id], home, html), change)
        if isinstance(step, Given):
            return _given(step, html)
        if isinstance(node, Code) and node.engine == "python":
            return [_shown(Snippet(node.source, (node.where,)))]
        if isinstance(node, Div) and role_of(node) == "notebook":
            return html.around("notebook", rewrite(node.children, change))
        return None

    html = Pieces("lab.html", Location(home.page, 1), words)
    blocks = [html.block("top", home=home, scripts=scripts), *rewrite(nodes, change)]
    return [*blocks, html.block("bottom")] if scripts.lab else blocks


def heading(exercise: Exercise, words: Words) -> str:
    name = words("Exercise {number}", number=exercise.number)
    return f"{name}. {exercise.title}" if exercise.title else name


def _shown(snippet: Snippet) -> Code:
    block = raw(snippet.code, "", snippet.where())
    return replace(block, opening=Line(f"{block.closing.text}python", block.where))


def _given(given: Given, html: Pieces) -> list[Node]:
    if not given.shown:
        return []
    if given.place == Place.NOTEBOOK:
        return [_shown(given.snippet)]
    return html.around("given", [_shown(given.snippet), html.block("controls")], id=given.id)


def _exercise(exercise: Exercise, cell: Cell, home: Home, html: Pieces) -> list[Node]:
    # The stamp tells one version of a check from another.
    stamp = digest(cell.key.expected, cell.key.tolerance) if cell.key else digest(cell.forms)
    title = paragraph(f"**{heading(exercise, html.words)}**", html.where)
    points = worth(exercise.points, html.words) if home.graded else ""
    replies: list[Node] = []
    for index, mistake in enumerate(exercise.mistakes):
        replies += html.around("mistake", mistake.message, index=index)
    hints: list[Node] = []
    for number, hint in enumerate(exercise.hints, 1):
        hints += html.around("hint", hint.children, number=number, count=len(exercise.hints))
    inside = [
        *html.around("title", [title], exercise=exercise, points=points),
        *contained(exercise.before),
        html.block("controls", exercise=exercise),
        *html.around("result", [*replies, *html.around("explanation", exercise.explanation)]),
        *html.around("hints", hints),
        *contained(exercise.after),
        exercise.solution_node,
    ]
    return html.around(
        "exercise", inside, exercise=exercise, stamp=stamp[:12], keyless=not cell.key
    )
