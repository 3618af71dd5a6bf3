"""Splits Markdown into text, fenced code and fenced divs. Every line remembers its source.

Pandoc forgives an unclosed or stray fence and prints what follows. That could publish a
solution, so here each one is an error.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from coursesite.errors import CourseError, Location

MAX_NESTING = 50
INLINE_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_CODE_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})\s*(.*?)\s*$")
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
        return self.opening.text.strip().lstrip("`~").strip()

    @property
    def engine(self) -> str | None:
        """`python` for a `{python}` block; None for code that is only shown."""
        match = re.fullmatch(r"\{\s*([A-Za-z][\w-]*)(?:[\s,].*)?\}", self.info)
        return match[1].lower() if match else None

    @property
    def indent(self) -> str:
        return self.opening.text[: -len(self.opening.text.lstrip())]

    @property
    def content(self) -> list[Line]:
        """The lines, without the indentation of an enclosing list."""
        indent = self.indent
        return [Line(line.text.removeprefix(indent), line.where) for line in self.lines]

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


Node = Text | Code | Div


def numbered(text: str, path: str, cell: int | None = None) -> list[Line]:
    lines = text.removesuffix("\n").split("\n")
    return [Line(line, Location(path, number, cell)) for number, line in enumerate(lines, 1)]


def parse(lines: Iterable[Line]) -> list[Node]:
    """The blocks of a document, without its HTML comments."""
    return _blocks(iter(lines), None, 0)[0]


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
            result.append(replace(node, children=tuple(rewrite(node.children, change))))
        else:
            result.append(node)
    return result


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


def _blocks(
    lines: Iterator[Line], opening: Line | None, depth: int
) -> tuple[list[Node], Line | None]:
    nodes: list[Node] = []
    text: list[Line] = []

    def end_text() -> None:
        if text:
            nodes.append(Text(tuple(text)))
            text.clear()

    for source_line in lines:
        if fence := _CODE_FENCE.match(source_line.text):
            end_text()
            nodes.append(_code(source_line, fence[1], lines))
            continue
        line = _without_comments(source_line, lines)
        if not (fence := _DIV_FENCE.match(line.text)):
            if line.text.strip() or not source_line.text.strip():
                text.append(line)
            continue
        end_text()
        if spec := fence[1].strip().rstrip(":").strip():
            nodes.append(_div(line, spec, lines, depth + 1))
        elif opening:
            return nodes, line
        else:
            raise CourseError(
                "This ::: closes nothing. Remove it, or mend the fence that should open the "
                "block above it, as in ::: {.solution}",
                line.where,
            )
    end_text()
    return nodes, None


def _div(opening: Line, spec: str, lines: Iterator[Line], depth: int) -> Div:
    if depth > MAX_NESTING:
        raise CourseError(f"Blocks may nest {MAX_NESTING} deep at most.", opening.where)
    if not re.fullmatch(r"\{.*\}|[^\s{}]+", spec):
        raise CourseError(
            "An opening ::: takes attributes in braces and nothing else, as in ::: {.solution}",
            opening.where,
        )
    children, closing = _blocks(lines, opening, depth)
    if closing is None:
        raise CourseError("This block is never closed. End it with a line of :::", opening.where)
    return Div(opening, Attributes.parse(spec), tuple(children), closing)


def _code(opening: Line, fence: str, lines: Iterator[Line]) -> Code:
    inside: list[Line] = []
    for line in lines:
        if (other := _CODE_FENCE.match(line.text)) and other[1].startswith(fence):
            if not other[2]:
                return Code(opening, tuple(inside), line)
            break  # Another block opens, so this one lost its end.
        inside.append(line)
    raise CourseError(
        f"This code block is never closed. End it with a line of {fence} "
        "(or, to show a fence inside it, give it a longer one).",
        opening.where,
    )


def _without_comments(line: Line, following: Iterator[Line]) -> Line:
    kept, rest = "", line.text
    while "<!--" in rest and (match := _COMMENT_OR_CODE.search(rest)):
        if match[1]:
            kept, rest = kept + rest[: match.end()], rest[match.end() :]
            continue
        kept, rest = kept + rest[: match.start()], rest[match.end() :]
        while "-->" not in rest:
            if (further := next(following, None)) is None:
                raise CourseError("This comment is never closed. End it with -->", line.where)
            rest = further.text
        rest = rest.partition("-->")[2]
    return Line(kept + rest, line.where)
