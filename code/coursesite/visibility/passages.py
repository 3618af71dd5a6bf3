"""Finds solutions and speaker notes, however they are spelt, and removes or shows them.

A block that is clearly one of them is treated as one. Anything that only looks like one is
refused, because a wrong guess would publish it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache

from coursesite.errors import CourseError, Location
from coursesite.reading.inline import INLINE_CODE
from coursesite.reading.markdown import (
    Attributes,
    Code,
    Div,
    Line,
    Node,
    Text,
    rewrite,
    walk,
)
from coursesite.reading.options import OPTION

SOLUTION, NOTES, UNCLEAR = "solution", "notes", "unclear"
_SOLUTION = re.compile(r"(.*[-_])?(solutions?|answers?)([-_].*)?|answerkey|sol|soln|sol-.*")
_NOTES = re.compile(r"((speakers?|presenter|instructor|teacher|staff)[-_]?notes?)|notes")
_UNCLEAR = re.compile(r"note|key|draft|private|secret|(staff|instructor|teacher)([-_]?only)?")
# In a course that was written for Quarto, these are mostly its own styles.
ORDINARY = ("note", "key", "node", "nodes")
_FORMATS = {"notes-only", "slides-only"}
_SIGNS = re.compile(r"::|[{<]")
_MARKUP = re.compile(
    r"""(?<!:)::++[ \t]*\{[^}]*|(?<!:)::++[ \t]*\.?[\w-]+\s*$|\{\s*(?:[.#]|class\s*=)[^}]*"""
    r"""|<\w[^<>]*?\b(?:class|id)\s*=\s*(?P<html>"[^"]*"|'[^']*'|[\w-]+)"""
)
_CHUNK_CLASSES = re.compile(r"\s*(?:(?:class(?:es)?|tags)\s*:|- )(.*)")
Doubt = Callable[[str, Line], None]
"""Is told a name that only looks like something to hide. It raises to refuse."""


@dataclass(frozen=True)
class Cut:
    """A passage that students don't get."""

    what: str
    where: Location
    plain: bool = False
    """It is marked in our own way, so that a build need not name it."""


@cache
def kind_of(name: str) -> str | None:
    name = re.sub(r"[^\w-]", "", name.casefold())
    if name in _FORMATS or name.startswith(("callout", "resolution", "fig-", "tbl-", "sec-")):
        return None
    if _SOLUTION.fullmatch(name):
        return SOLUTION
    if _NOTES.fullmatch(name):
        return NOTES
    close = (
        SequenceMatcher(None, name, word).ratio() >= (0.8 if name[:1] == word[0] else 0.87)
        for word in (SOLUTION, "answer", NOTES, "speaker-notes", "notes-only")
    )
    return UNCLEAR if _UNCLEAR.fullmatch(name) or any(close) else None


def settle_notes(
    nodes: Iterable[Node], *, staff: bool, warn: Callable[[str], None] | None = None
) -> list[Node]:
    """Drops speaker notes unless for staff, and gives each solution the one class `solution`.

    With `warn`, a class that is an ordinary word is let through.
    """

    def doubt(name: str, line: Line) -> None:
        if not (warn and name.casefold() in ORDINARY):
            raise _refusal(name, line)
        warn(f"{line.where}: '{name}' is published. Speaker notes go in ::: {{.notes}}")

    def change(node: Node) -> list[Node] | None:
        if not (isinstance(node, Div) and (kind := div_kind(node, doubt))):
            return None
        if kind == NOTES and not staff:
            return []
        name = SOLUTION if kind == SOLUTION else "course-speaker"
        return [_with_spec(node, f".{name}", rewrite(node.children, change))]

    kept = rewrite(nodes, change)
    _check_near_misses(rewrite(kept, lambda node: [] if _is_solution(node) else None), doubt)
    return kept


def settle_solutions(nodes: Iterable[Node], *, shown: bool) -> list[Node]:
    def change(node: Node) -> list[Node] | None:
        if not (isinstance(node, Div) and _is_solution(node)):
            return None
        spec = '.callout-tip title="Solution" collapse="true"'
        return [_with_spec(node, spec, rewrite(node.children, change))] if shown else []

    return rewrite(nodes, change)


def _is_solution(node: Node) -> bool:
    return isinstance(node, Div) and SOLUTION in node.attributes.classes


def _with_spec(div: Div, spec: str, children: list[Node]) -> Div:
    indent = div.opening.text.partition(":")[0]
    opening = Line(f"{indent}::: {{{spec}}}", div.where)
    return replace(
        div, opening=opening, attributes=Attributes.parse(spec), children=tuple(children)
    )


def div_kind(div: Div, doubt: Doubt = lambda _name, _line: None) -> str | None:
    """SOLUTION, NOTES or None."""
    kinds = {kind_of(name): name for name in div.attributes.classes}
    if kind_of(joined := "".join(div.attributes.classes)) and kinds.keys() == {None}:
        doubt(joined, div.opening)  # A stray dot or space has split the word.
    # An id is often just a name, such as an exercise's, so only the plainest ones count.
    if re.fullmatch(r"sol-.*|(solutions?|notes)(-?\d+)?", div.attributes.id, re.I):
        kinds[kind_of(div.attributes.id.rstrip("-0123456789"))] = div.attributes.id
    clear = next((kind for kind in (NOTES, SOLUTION) if kind in kinds), None)
    for name in () if clear else filter(kind_of, div.attributes.classes):
        doubt(name, div.opening)
    return clear


def shows_markdown(block: Code) -> bool:
    return bool(re.match(r"\{?\s*\.?(markdown|md|qmd)\b", block.info))


def _check_near_misses(nodes: list[Node], doubt: Doubt) -> None:
    for node in walk(nodes):
        for line, text in _markup(node):
            for name in filter(kind_of, re.findall(r"[\w-]+", text)):
                doubt(name, line)
        for line in node.lines if isinstance(node, Text) and "draft" in node.source.lower() else ():
            if re.match(r"\s*draft\s*:\s*(true|yes)\s*$", line.text, re.I):
                raise CourseError(
                    "'draft' counts only in the front matter, between --- lines at the very "
                    "top of the file. Move it there.",
                    line.where,
                )


def _markup(node: Node) -> Iterator[tuple[Line, str]]:
    """The parts of a block's lines that may name a class."""
    if isinstance(node, Text):
        for line in (line for line in node.lines if _SIGNS.search(line.text)):
            yield from ((line, text) for text in _classes(INLINE_CODE.sub("", line.text)))
    elif isinstance(node, Code) and not shows_markdown(node):
        yield node.opening, re.sub(r"""=\s*("[^"]*"|'[^']*')|\}[^{]*$""", "", node.info)
        for line in node.content if re.search(r"\||::|<", node.source) else ():
            if (option := OPTION.match(line.text)) and (names := _CHUNK_CLASSES.match(option[1])):
                yield line, names[1]
            elif line.text.lstrip().startswith(":::") or node.info == "{=html}":
                yield from ((line, text) for text in _classes(line.text))


def _classes(text: str) -> Iterator[str]:
    for match in _MARKUP.finditer(text):
        # In braces, ids name headings and values are prose; neither marks a passage.
        classes = re.sub(r"""#[\w-]+|(?<!class)=\s*("[^"]*"|'[^']*'|\S*)""", "", match[0])
        yield match["html"] or classes


def _refusal(name: str, line: Line) -> CourseError:
    return CourseError(
        f"'{name}' looks like something to hide, but written this way it would be published. "
        "Put the passage between a line of ::: {.solution} (or ::: {.notes}, for speaker notes) "
        "and a line of :::, or choose another name.",
        line.where,
    )
