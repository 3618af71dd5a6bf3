"""Takes a page's lines to the blocks that one audience may get."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from coursesite.errors import CourseError, Location
from coursesite.reading.fences import refuse
from coursesite.reading.footnotes import without_uncited
from coursesite.reading.markdown import Div, Line, Node, Text, parse, walk
from coursesite.visibility.asides import with_aside_notes, without_comments, without_note_attributes
from coursesite.visibility.markers import Markers
from coursesite.visibility.passages import (
    NOTES,
    ORDINARY,
    SOLUTION,
    Cut,
    div_kind,
    kind_of,
    settle_notes,
    settle_solutions,
)
from coursesite.visibility.regions import with_regions
from coursesite.visibility.slides import without_hidden_slides

_MAY_HAVE_REGIONS = re.compile(r"(begin|end)\s+(sol|hid|mark|test|prompt|ign)|[#*] ?solution|otter")
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Access:
    """What an audience may see of one page. The default is a student's, before any date."""

    solutions: bool = False
    notes: bool = False
    staff: bool = False
    solution_files: bool = False


def cut_page(
    lines: list[Line], path: str, access: Access, *, is_lab: bool = False, warn: Warn | None = None
) -> tuple[list[Node], list[Cut]]:
    """The blocks, and what was cut. Solutions stay in, as `.solution`, since labs prove them.

    With `warn`, a slip that Quarto would let pass and that can't publish anything is let pass.
    """
    nodes = parse(lines, partial(_forgive, warn) if warn else refuse)
    text = "\n".join(line.text for line in lines).lower()  # Most pages need few of the passes.
    if warn and "<aside" in text:
        nodes = with_aside_notes(nodes)
    if _MAY_HAVE_REGIONS.search(text) or any(line.where.path != path for line in lines):
        nodes = with_regions(nodes, "" if access.solution_files else path)
    markers = Markers(access.solutions, tests=access.staff, is_lab=is_lab)
    cuts = markers.cuts
    if not access.staff and "visibility" in text:
        nodes = without_hidden_slides(nodes, cuts)
    nodes = without_comments(markers.settle(nodes), cuts)
    hidden = {SOLUTION: not access.solutions, NOTES: not access.notes}
    for node in walk(nodes):
        if isinstance(node, Div) and (kind := div_kind(node)) and hidden[kind]:
            cuts.append(Cut(f".{kind}", node.where, plain=True))
    if not access.notes:
        nodes = without_note_attributes(nodes, cuts)
    nodes = settle_notes(nodes, staff=access.notes, warn=warn)
    return without_uncited(nodes, settle_solutions(nodes, shown=access.solutions)), cuts


def _forgive(warn: Warn, cause: str, where: Location, affected: list[Node]) -> None:
    """Next to a hidden passage, a broken fence leaves it unclear where the passage ends."""
    in_doubt: set[str | None] = set()
    for node in affected:
        # A block that is never closed takes in the rest, which matters only if it is hidden.
        blocks = [node] if node.where == where else walk([node])
        in_doubt |= {div_kind(block) for block in blocks if isinstance(block, Div)}
        if isinstance(node, Text) and node.where == where:
            words = set(re.findall(r"[\w-]+", node.lines[0].text.lower()))
            in_doubt |= set(map(kind_of, words.difference(ORDINARY)))
        elif isinstance(node, Text) and _has_heading(node):
            in_doubt.discard(NOTES)
    if in_doubt - {None}:
        raise CourseError(cause, where)
    warn(f"{where}: {cause}")


def _has_heading(text: Text) -> bool:
    """Speaker notes don't run on into the next slide."""
    return any(line.text.startswith(("# ", "## ")) for line in text.lines)
