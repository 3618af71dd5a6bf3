"""A document as text, fenced code and fenced divs. Every line remembers its source."""

import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from coursesite.errors import Location

_ATTRIBUTE = re.compile(r"""([\w:.-]+)=(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(\S*))|(\S+)""")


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

    @cached_property
    def source(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(line.text) + 1 for line in self.lines))

    def place(self, offset: int) -> Location:
        """Where the character at `offset` of the source came from."""
        return self.lines[bisect(self._ends, offset)].where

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

    @cached_property
    def info(self) -> str:
        """What follows the opening fence."""
        return self.opening.text[len(self.indent) :].lstrip("`~").strip()

    @cached_property
    def engine(self) -> str | None:
        """`python` for a `{python}` block; None for code that is only shown."""
        match = re.fullmatch(r"\{\s*([A-Za-z][\w-]*)(?:[\s,].*)?\}", self.info)
        return match[1].lower() if match else None

    @cached_property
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

    @cached_property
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
