"""Reads Markdown into blocks, goes through them, and writes them back."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from coursesite.errors import Location
from coursesite.reading.fences import Forgive, Reader, refuse
from coursesite.reading.nodes import Attributes, Code, Div, Line, Node, Text


def numbered(text: str, path: str, cell: int | None = None) -> list[Line]:
    lines = text.removesuffix("\n").split("\n")
    return [Line(line, Location(path, number, cell)) for number, line in enumerate(lines, 1)]


def parse(lines: Iterable[Line], forgive: Forgive = refuse) -> list[Node]:
    """The blocks of a document, without its HTML comments."""
    return Reader(lines, forgive).blocks(depth=0)[0]


def generated(markdown: str, where: Location) -> list[Node]:
    """Blocks that we write in place of the source at `where`."""
    return parse(Line(text, where) for text in markdown.split("\n"))


def fence_for(content: str) -> str:
    """Longer than any run of backticks in it."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])


def raw(content: str, format_name: str, where: Location) -> Code:
    """A block that Pandoc passes through to one format. No content can close its fence."""
    fence = fence_for(content)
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
