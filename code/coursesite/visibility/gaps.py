"""Cuts what nbgrader and Otter mark inside code, and leaves a gap for the student to fill."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from coursesite.reading.markdown import Line
from coursesite.reading.python import statements
from coursesite.visibility.passages import SOLUTION
from coursesite.visibility.regions import MARKER, PROMPT, TESTS, region_kind, unmatched

_LINE_MARKER = re.compile(r"\s*#+ ?(?:SOLUTION(?P<silent> NO PROMPT)?|(?P<seed>SEED))\s*$")
_IGNORED = re.compile(r"# ?IGNORE\s*$")
_CELL_MARKER = re.compile(r"#+ ?(HIDDEN|IGNORE)\s*$|## ?(?i:hidden test|ignore) ?##\s*$")
MAY_BE_MARKED = re.compile(r"(?i:begin|end)\s+\w|SOLUTION|SEED|(?i:hidden|ignore)")


@dataclass(frozen=True)
class Gapped:
    lines: list[Line]
    markers: list[Line]
    """Those that took something out."""
    has_gap: bool


def cut_code(lines: Sequence[Line], *, solutions: bool, tests: bool) -> Gapped:
    """The code with its solutions and hidden tests kept or cut. The markers always go."""
    if lines and _CELL_MARKER.match(lines[0].text):
        return Gapped(list(lines[1:]), [], False) if tests else Gapped([], [lines[0]], False)
    shown = {SOLUTION: solutions, TESTS: tests, PROMPT: not solutions}
    kept: list[Line] = []
    markers: list[Line] = []
    opened: list[tuple[Line, str]] = []
    has_gap = False
    for line in lines if solutions else _without_marked_lines(lines, markers):
        visible = all(shown[kind] for _, kind in opened)
        if not (marker := MARKER.match(line.text)):
            if visible and (tests or not _IGNORED.search(line.text)):
                kept.append(Line(_LINE_MARKER.sub("", line.text), line.where))
        elif marker["edge"].upper() == "BEGIN":
            opened.append((line, kind := region_kind(marker)))
            if visible and not shown[kind] and kind != PROMPT:
                markers.append(line)
                has_gap |= kind == SOLUTION
                if kind == SOLUTION and not marker["silent"]:
                    kept.append(Line(f"{_indent(line)}...", line.where))
        elif not opened or opened.pop()[1] != region_kind(marker):
            raise unmatched(line)
    if opened:
        raise unmatched(opened[-1][0])
    in_lines = (_LINE_MARKER.search(line.text) for line in markers)
    return Gapped(kept, markers, has_gap or any(m and not m["seed"] for m in in_lines))


def _without_marked_lines(lines: Sequence[Line], markers: list[Line]) -> list[Line]:
    """A `# SOLUTION` takes its whole statement. Alone on a line, it takes all that follows."""
    result: list[Line | None] = list(lines)
    for index, line in enumerate(lines):
        if not (result[index] is line and (marker := _LINE_MARKER.search(line.text))):
            continue
        markers.append(line)
        first, last, start = _statement_at(lines, index)
        if marker["seed"]:
            first = last = index
        elif marker.start() == 0:
            first, last, start = index, len(lines) - 1, ""
        for number in range(first, last + 1):
            result[number] = lines[number] if MARKER.match(lines[number].text) else None
        if not (marker["silent"] or marker["seed"]):
            result[first] = Line(f"{_indent(lines[first])}{start}...", line.where)
    return [line for line in result if line]


def _statement_at(lines: Sequence[Line], index: int) -> tuple[int, int, str]:
    """The first and last line of the simple statement there, and its words before the value."""
    for top in statements("\n".join(line.text for line in lines)) or ():
        for node in ast.walk(top):
            if isinstance(node, ast.stmt) and not hasattr(node, "body"):
                first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
                if first <= index <= last:
                    return first, last, _opening_words(node)
    assignment = re.match(r"\s*([\w.]+ *(=|<-) *)", lines[index].text)
    return index, index, assignment[1] if assignment else ""


def _opening_words(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign):
        return "".join(f"{ast.unparse(target).strip('()')} = " for target in node.targets)
    return "return " if isinstance(node, ast.Return) else ""


def _indent(line: Line) -> str:
    return line.text[: len(line.text) - len(line.text.lstrip())]
