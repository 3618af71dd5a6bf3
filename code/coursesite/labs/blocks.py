"""Markdown blocks that we write, and the pieces of HTML and Typst in `web/` that go between."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from coursesite.errors import Location
from coursesite.language import Words
from coursesite.reading.markdown import Attributes, Code, Div, Line, Node, Text, raw
from coursesite.tools.templates import fill_macro

WEB = Path(__file__).parent / "web"


def paragraph(markdown: str, where: Location) -> Node:
    return Text(tuple(Line(text, where) for text in markdown.split("\n")))


def div(spec: str, nodes: Sequence[Node], where: Location) -> Div:
    return Div(Line(f"::: {spec}", where), Attributes.parse(spec), tuple(nodes), Line(":::", where))


def contained(nodes: Sequence[Node]) -> list[Node]:
    """Makes blocks safe between raw tags, where a heading would close the section around them."""
    lines = (line for node in nodes if isinstance(node, Text) for line in node.lines)
    if any(line.text.startswith(("#", "===", "---")) for line in lines):
        # Pandoc looks into a div that starts with a heading, so something else must come first.
        where = nodes[0].where
        return [div("{.course-contained}", [raw("", "html", where), *nodes], where)]
    return list(nodes)


def worth(points: float, words: Words) -> str:
    return words("1 point") if points == 1 else words("{points} points", points=f"{points:g}")


@dataclass(frozen=True)
class Pieces:
    """The macros of a template, as raw Markdown."""

    file: str
    where: Location
    words: Words

    @property
    def format_name(self) -> str:
        return "html" if self.file.endswith(".html") else "typst"

    def text(self, macro: str, **values: object) -> str:
        return fill_macro(WEB / self.file, macro, words=self.words, **values)

    def block(self, macro: str, **values: object) -> Code:
        return raw(self.text(macro, **values), self.format_name, self.where)

    def inline(self, macro: str, **values: object) -> str:
        return f"`{self.text(macro, **values)}`{{={self.format_name}}}"

    def around(self, macro: str, nodes: Sequence[Node], **values: object) -> list[Node]:
        """`macro` opens one div."""
        return [self.block(macro, **values), *contained(nodes), raw("</div>", "html", self.where)]
