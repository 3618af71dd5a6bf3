"""Splits Markdown into text, fenced code and fenced divs. Every line remembers its source.

Pandoc forgives an unclosed or stray fence and prints what follows. That could publish a
solution, so here each one is an error, unless the caller looks at it and forgives it.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from coursesite.errors import CourseError, Location

MAX_NESTING = 50
INLINE_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
# Comments that mark a region, as nbgrader and Otter write them, are read later.
_KEPT_COMMENT = re.compile(r"\s*<!--[\s#]*(BEGIN|END) (SOLUTION|HIDDEN TESTS?)\s*-->\s*", re.I)
_CODE_FENCE = re.compile(
    r"(?P<before>[\s>]*+(?P<item>(?:[-*+]|\d{1,3}[.)]) +)?)"
    r"(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)"
)
_DIV_FENCE = re.compile(r"\s*:{3,}(.*)")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)=(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(\S*))|(\S+)""")
_COMMENT_OR_CODE = re.compile(rf"{INLINE_CODE.pattern}|<!--(?!\s*-->)")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    where: Location


@dataclass(frozen=True)
class Attributes:
    """What `{#id .class key="value"}` says."""

    id: str = ""
    classes: tuple[str, ...] = ()
    values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Attributes":
        identifier, classes, values = "", [], {}
        for key, double, single, bare, word in _ATTRIBUTE.findall(text.strip("{} ")):
            value = double.replace('\\"', '"') or single or bare
            if key == "class":
                classes += value.split()
            elif key:
                values[key] = value
            elif word.startswith("#"):
                identifier = word[1:]
            else:
                classes += filter(None, word.split("."))
        return cls(identifier, tuple(classes), values)


@dataclass(frozen=True)
class Text:
    lines: tuple[Line, ...]

    @property
    def where(self) -> Location:
        return self.lines[0].where

    @property
    def source(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def place(self, offset: int) -> Location:
        """Where the character at `offset` of the source came from."""
        return self.lines[self.source.count("\n", 0, offset)].where

    def with_source(self, source: str) -> "Text":
        """The same lines with new text, which has as many line breaks."""
        pairs = zip(source.split("\n"), self.lines, strict=True)
        return Text(tuple(Line(text, line.where) for text, line in pairs))


@dataclass(frozen=True)
class Code:
    opening: Line
    lines: tuple[Line, ...]
    closing: Line

    @property
    def where(self) -> Location:
        return self.opening.where

    @property
    def info(self) -> str:
        """What follows the opening fence."""
        return self.opening.text[len(self.indent) :].lstrip("`~").strip()

    @property
    def engine(self) -> str | None:
        """`python` for a `{python}` block; None for code that is only shown."""
        match = re.fullmatch(r"\{\s*([A-Za-z][\w-]*)(?:[\s,].*)?\}", self.info)
        return match[1].lower() if match else None

    @property
    def indent(self) -> str:
        """What a list or a quotation puts before each line."""
        return re.sub(r"[^\s>]", " ", re.split("[`~]", self.opening.text, maxsplit=1)[0])

    @property
    def content(self) -> list[Line]:
        """The lines, without the indentation of an enclosing list or quotation."""
        indent = self.indent
        return [
            Line("" if x.text == indent.rstrip() else x.text.removeprefix(indent), x.where)
            for x in self.lines
        ]

    def with_content(self, lines: Iterable[Line]) -> "Code":
        indent = self.indent
        return replace(self, lines=tuple(Line(indent + line.text, line.where) for line in lines))

    def with_info(self, info: str) -> "Code":
        opening = self.opening.text.rstrip().removesuffix(self.info) + info
        return replace(self, opening=Line(opening, self.where))

    @property
    def source(self) -> str:
        """The code. Line n is `lines[n - 1]`."""
        return "\n".join(line.text for line in self.content)


@dataclass(frozen=True)
class Div:
    opening: Line
    attributes: Attributes
    children: tuple["Node", ...]
    closing: Line

    @property
    def where(self) -> Location:
        return self.opening.where

    def with_children(self, children: Iterable["Node"]) -> "Div":
        return replace(self, children=tuple(children))


Node = Text | Code | Div


def numbered(text: str, path: str, cell: int | None = None) -> list[Line]:
    lines = text.removesuffix("\n").split("\n")
    return [Line(line, Location(path, number, cell)) for number, line in enumerate(lines, 1)]


Forgive = Callable[[str, Location, list[Node]], None]
"""Is told a fence's fault, its place and the blocks that it affects. It raises to refuse."""


def refuse(cause: str, where: Location, _affected: list[Node]) -> None:
    raise CourseError(cause, where)


def parse(lines: Iterable[Line], forgive: Forgive = refuse) -> list[Node]:
    """The blocks of a document, without its HTML comments."""
    return _Reader(lines, forgive).blocks(depth=0)[0]


def generated(markdown: str, where: Location) -> list[Node]:
    """Blocks that we write in place of the source at `where`."""
    return parse(Line(text, where) for text in markdown.split("\n"))


def raw(content: str, format_name: str, where: Location) -> Code:
    """A block that Pandoc passes through to one format. No content can close its fence."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    lines = tuple(Line(text, where) for text in content.split("\n"))
    return Code(Line(f"{fence}{{={format_name}}}", where), lines, Line(fence, where))


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        if isinstance(node, Div):
            yield from walk(node.children)


def rewrite(nodes: Iterable[Node], change: Callable[[Node], Iterable[Node] | None]) -> list[Node]:
    """Replace each block for which `change` returns blocks; look inside the other divs."""
    result: list[Node] = []
    for node in nodes:
        if (replacement := change(node)) is not None:
            result += replacement
        elif isinstance(node, Div):
            result.append(node.with_children(rewrite(node.children, change)))
        else:
            result.append(node)
    return result


def enclosed(spec: str, children: Iterable[Node], where: Location, indent: str = "") -> Div:
    """A div that we put around blocks. `spec` is what stands in its braces."""
    opening, closing = Line(f"{indent}::: {{{spec}}}", where), Line(f"{indent}:::", where)
    return Div(opening, Attributes.parse(spec), tuple(children), closing)


def apart(nodes: Iterable[Node]) -> Iterator[Line | Code | Div]:
    """The blocks, with prose line by line."""
    for node in nodes:
        if isinstance(node, Text):
            yield from node.lines
        else:
            yield node


def joined(parts: Iterable[Line | Node]) -> list[Node]:
    """Blocks again, from what `apart` gave."""
    nodes: list[Node] = []
    for _, run in groupby(parts, lambda part: isinstance(part, Line)):
        group = list(run)
        lines = tuple(part for part in group if isinstance(part, Line))
        nodes += [Text(lines)] if lines else [x for x in group if not isinstance(x, Line)]
    return nodes


def flatten(nodes: Iterable[Node]) -> Iterator[Text | Code]:
    """The blocks in order, with the fences of divs as text."""
    for node in nodes:
        if isinstance(node, Div):
            yield Text((node.opening,))
            yield from flatten(node.children)
            yield Text((node.closing,))
        else:
            yield node


def lines_of(block: Text | Code) -> tuple[Line, ...]:
    return block.lines if isinstance(block, Text) else (block.opening, *block.lines, block.closing)


def to_markdown(nodes: Iterable[Node]) -> str:
    blocks = ("\n".join(line.text for line in lines_of(block)) for block in flatten(nodes))
    return "\n\n".join(block.strip("\n") for block in blocks if block.strip()) + "\n"


class _Reader:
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
            if fence[1].strip(": \t\xa0"):
                nodes.append(self._div(self._whole_opening(line), depth + 1))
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
        if start["item"] and block.engine:
            # A chunk is replaced by its results, so the item begins on a line of its own.
            item = Text((Line(start["before"] + "[]{}", opening.where),))
            own_line = Line(block.indent + opening.text[len(block.indent) :], opening.where)
            return [item, replace(block, opening=own_line)]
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
