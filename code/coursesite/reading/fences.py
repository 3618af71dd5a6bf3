"""Splits lines of Markdown into blocks, strictly.

Pandoc forgives an unclosed or stray fence and prints what follows. That could publish a
solution, so here each one is an error, unless the caller looks at it and forgives it.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from coursesite.errors import CourseError, Location
from coursesite.reading.inline import INLINE_CODE
from coursesite.reading.nodes import Attributes, Code, Div, Line, Node, Text

MAX_NESTING = 50
# Comments that mark a region, as nbgrader and Otter write them, are read later.
_KEPT_COMMENT = re.compile(r"\s*<!--[\s#]*(BEGIN|END) (SOLUTION|HIDDEN TESTS?)\s*-->\s*", re.I)
_ITEM = r"(?P<item>(?:(?:[-*+]|\d{1,3}[.)]) +)*+)"
_CODE_FENCE = re.compile(
    rf"(?P<before>[\s>]*+{_ITEM})(?P<fence>`{{3,}}+(?!.*`)|~{{3,}}+)(?P<info>.*)"
)
_DIV_FENCE = re.compile(rf"(?P<before>\s*+{_ITEM}):{{3,}}(?P<spec>.*)")
_COMMENT_OR_CODE = re.compile(rf"{INLINE_CODE.pattern}|<!--(?!\s*-->)")

Forgive = Callable[[str, Location, list[Node]], None]
"""Is told a fence's fault, its place and the blocks that it affects. It raises to refuse."""


def refuse(cause: str, where: Location, _affected: list[Node]) -> None:
    raise CourseError(cause, where)


class Reader:
    def __init__(self, lines: Iterable[Line], forgive: Forgive) -> None:
        self._pending = deque(lines)
        self._forgive = forgive

    def blocks(self, depth: int) -> tuple[list[Node], Line | None]:
        """The blocks up to the fence that closes a div, and that fence."""
        nodes: list[Node] = []
        text: list[Line] = []

        def end_text() -> None:
            if text:
                nodes.append(Text(tuple(text)))
                text.clear()

        while self._pending:
            source_line = self._pending.popleft()
            if code := self._code(source_line):
                end_text()
                nodes += code
                continue
            line = self._without_comments(source_line)
            if not (fence := _DIV_FENCE.match(line.text)):
                if line.text.strip() or not source_line.text.strip():
                    text.append(line)
                continue
            end_text()
            if fence["spec"].strip(": \t\xa0"):
                item, line = _after_item(line, fence)
                nodes += [*item, self._div(self._whole_opening(line), depth + 1)]
            elif depth:
                return nodes, line
            else:
                self._forgive(
                    "This ::: closes nothing. Remove it, or mend the fence that should open the "
                    "block above it, as in ::: {.solution}",
                    line.where,
                    nodes,
                )
        end_text()
        return nodes, None

    def _whole_opening(self, line: Line) -> Line:
        """Attributes may run over several lines."""
        if "{" in line.text and "}" not in line.text:
            for count, further in enumerate(self._pending, 1):
                if not further.text.strip() or _DIV_FENCE.match(further.text):
                    break
                if "}" in further.text:
                    rest = [self._pending.popleft().text.strip() for _ in range(count)]
                    return Line(" ".join([line.text, *rest]), line.where)
        return line

    def _div(self, opening: Line, depth: int) -> Div | Text:
        if depth > MAX_NESTING:
            raise CourseError(f"Blocks may nest {MAX_NESTING} deep at most.", opening.where)
        spec = opening.text.strip().strip(":").strip()
        if not re.fullmatch(r"\{.*\}|[^\s{}]+", spec):
            cause = "An opening ::: takes attributes in braces and nothing else, as in "
            self._forgive(cause + "::: {.solution}", opening.where, [Text((opening,))])
            return Text((opening,))
        children, closing = self.blocks(depth)
        end = closing or Line(opening.text.partition(":")[0] + ":::", opening.where)
        div = Div(opening, Attributes.parse(spec), tuple(children), end)
        if closing is None:
            self._forgive("This block is never closed. End it with a line of :::", div.where, [div])
        return div

    def _code(self, opening: Line) -> list[Node]:
        """The block that a line opens, if it does."""
        if not (start := _CODE_FENCE.match(opening.text)):
            return []
        block = Code(opening, (), opening)
        if ">" in block.indent and not block.engine:
            return []  # Pandoc reads it with the rest of its quotation.
        lines, closing = self._rest_of(block, start["fence"])
        block = Code(opening, lines, closing or Line(block.indent + start["fence"], opening.where))
        if not (closing or lines):
            return [Text((Line("", opening.where),))]
        if block.engine:
            item, own_line = _after_item(opening, start)
            return [*item, replace(block, opening=own_line)]
        return [block]

    def _rest_of(self, block: Code, fence: str) -> tuple[tuple[Line, ...], Line | None]:
        cause = (
            f"This code block is never closed. End it with a line of {fence} "
            "(or, to show a fence inside it, give it a longer one)."
        )
        inside: list[Line] = []
        quotes, cell = block.indent.count(">"), block.where.cell
        while self._pending:
            where = self._pending[0].where
            if cell and where.path == block.where.path and where.cell != cell:
                break  # As in Jupyter, it ends with its cell.
            line = self._pending.popleft()
            other = _CODE_FENCE.match(line.text)
            if other and other["fence"].startswith(fence) and not other["item"]:
                deeper = len(other["before"]) >= len(block.indent) + 4 and not block.engine
                if other["before"].count(">") == quotes and not deeper:
                    if not other["info"].strip():
                        return tuple(inside), line
                    self._forgive(cause, block.where, [])  # Another block opens here.
            inside.append(line)
        if not cell:
            self._forgive(cause, block.where, [Text((block.opening, *inside))])
            if not block.engine:
                self._pending.extend(inside)
                return (), None
        return tuple(inside), None

    def _without_comments(self, line: Line) -> Line:
        if "<!--" not in line.text or _KEPT_COMMENT.fullmatch(line.text):
            return line
        kept, rest = "", line.text
        while "<!--" in rest and (match := _COMMENT_OR_CODE.search(rest)):
            if match[1]:
                kept, rest = kept + rest[: match.end()], rest[match.end() :]
                continue
            kept, rest = kept + rest[: match.start()], rest[match.end() :]
            while "-->" not in rest:
                if not self._pending:
                    raise CourseError("This comment is never closed. End it with -->", line.where)
                rest = self._pending.popleft().text
            rest = rest.partition("-->")[2]
        return Line(kept + rest, line.where)


def _after_item(line: Line, fence: re.Match[str]) -> tuple[list[Node], Line]:
    """Parts a list's marker from a fence on its line, since the block may be cut or replaced."""
    if not fence["item"]:
        return [], line
    before = fence["before"]
    own_line = re.sub(r"[^\s>]", " ", before) + line.text[len(before) :]
    return [Text((Line(before + "[]{}", line.where),))], Line(own_line, line.where)
