"""Turns the regions that nbgrader and Otter mark in prose, or across cells, into divs."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from coursesite.errors import CourseError
from coursesite.reading.inline import INLINE_CODE
from coursesite.reading.markdown import Code, Div, Line, Node, apart, enclosed, joined
from coursesite.reading.notebook import TAGGED
from coursesite.visibility.names import named_like_solution
from coursesite.visibility.passages import SOLUTION, div_kind

MARKED = "course-marked"
"""The class of a div that another tool's marker made. Its `by` names the marker."""
TESTS, PROMPT = "hidden-tests", "prompt"

MARKER = re.compile(
    r"""(?:\. = )?[\s"';]*(?:(?:#+|=+|%+|//+|--|<!--[\s#]*|/\*)\s*(?P<edge>BEGIN|END)\s+"""
    r"(?P<name>SOLUTION|HIDDEN[ _]TESTS?|MARK SCHEME|(?-i:TESTS|PROMPT|IGNORE))"
    r"(?P<silent> NO PROMPT)?)(?-i:[\s#=%*/>-]*$|(?<=[A-Z])\b)",
    re.I,
)
_ASTRAY = re.compile(r"BEGIN (SOLUTION|HIDDEN TEST)|[^\s#>]\s*# ?SOLUTION( NO PROMPT)?\s*$")
_OTTER_ANSWER = re.compile(r"\s*\*\*SOLUTION:?\*\*")
Part = Line | Code | Div


def region_kind(marker: re.Match[str]) -> str:
    return {"SOLUTION": SOLUTION, "PROMPT": PROMPT}.get(marker["name"].upper(), TESTS)


def unmatched(line: Line) -> CourseError:
    return CourseError(
        "This marker has no partner, so it is unclear what to hide. Each BEGIN needs an END of "
        "the same kind, in the same chunk or block.",
        line.where,
    )


def with_regions(nodes: Iterable[Node], page: str) -> list[Node]:
    """Also puts what comes from an included file that is named like solutions into a div."""
    parts = _with_written_answers(apart(_unwrapped(nodes)))
    return joined(_from_solution_files(_regions(parts, page, None), page))


def marked(kind: str, by: str, parts: Iterable[Part], first: Part) -> Div:
    text = first.text if isinstance(first, Line) else first.opening.text
    indent = text[: len(text) - len(text.lstrip())]
    return enclosed(f'.{MARKED} .{kind} by="{by}"', joined(parts), first.where, indent)


def _unwrapped(nodes: Iterable[Node]) -> Iterator[Node]:
    """Brings markers out of their cells, to the level of their partners."""
    for node in nodes:
        if isinstance(node, Div) and TAGGED in node.attributes.classes:
            lines = [part for part in apart(node.children) if isinstance(part, Line)]
            if sum(bool(MARKER.match(line.text)) for line in lines) % 2:
                yield from node.children
                continue
        if isinstance(node, Code) and node.info.strip("{}") == "otter":  # A .qmd file's raw cell.
            yield from joined(line for line in node.lines if MARKER.match(line.text))
        else:
            yield node


def _regions(parts: Iterator[Part], page: str, opening: Line | None) -> Iterator[Part]:
    begun = MARKER.match(opening.text) if opening else None
    for part in parts:
        if isinstance(part, Div) and MARKED not in part.attributes.classes:
            # A file of solutions may well be included in a solution.
            inner = with_regions(part.children, "" if div_kind(part) else page)
            yield part.with_children(inner)
        elif not (isinstance(part, Line) and (marker := MARKER.match(part.text))):
            if isinstance(part, Line) and _ASTRAY.search(INLINE_CODE.sub("", part.text)):
                raise CourseError(
                    "This looks like the marker of a solution, but here it would hide nothing. "
                    "Put the passage in ::: {.solution}, outside any quotation.",
                    part.where,
                )
            yield part
        elif marker["edge"].upper() == "BEGIN":
            inside = list(_regions(parts, page, part))
            yield marked(region_kind(marker), f"BEGIN {marker['name'].upper()}", inside, part)
        elif begun and region_kind(begun) == region_kind(marker):
            return
        else:
            raise unmatched(part)
    if opening:
        raise unmatched(opening)


def _with_written_answers(parts: Iterable[Part]) -> Iterator[Part]:
    """Otter takes a cell that begins with **SOLUTION:** for an answer."""
    for (_, cell), run in groupby(parts, lambda part: (part.where.path, part.where.cell)):
        group = list(run)
        text = next((x.text for x in group if isinstance(x, Line) and x.text.strip()), "")
        if cell and _OTTER_ANSWER.match(text):
            yield marked(SOLUTION, "**SOLUTION**", group, group[0])
        else:
            yield from group


def _from_solution_files(parts: Iterable[Part], page: str) -> Iterator[Part]:
    """With no page, nothing counts."""

    def solution_file(part: Part) -> str:
        lines = part.lines if isinstance(part, Code) else ()
        paths = dict.fromkeys(each.where.path for each in (part, *lines))
        return next((p for p in paths if page and p != page and named_like_solution(p)), "")

    for path, run in groupby(parts, solution_file):
        group = list(run)
        yield from [marked(SOLUTION, "the file's name", group, group[0])] if path else group
