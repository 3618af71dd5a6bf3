"""A chunk's options: its leading `#|` lines, and knitr's `{python label, echo=FALSE}`."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import Any

from coursesite.errors import CourseError
from coursesite.reading.markdown import Code, Line
from coursesite.reading.yaml_file import Value, parse_yaml

# Each language writes its own sign for a comment before the bar.
OPTION = re.compile(r"\s*(?:##?|//|--|%%?) ?\| ?(.*)")
_ARGUMENT = re.compile(
    r"""(?:(?P<key>[\w.-]+)\s*=\s*)?"""
    r"""(?P<value>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w*\(.*?\)|[^\s,]+)"""
)
_R_CONSTANTS = {"TRUE": "true", "T": "true", "FALSE": "false", "F": "false", "NULL": "null"}


@dataclass(frozen=True)
class Chunk:
    options: dict[str, Value]
    """By lower-case name."""
    lines: tuple[Line, ...]
    """The code, from its first line that is not blank, without the block's indentation."""

    @property
    def code(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def flag(self, name: str, *, default: bool) -> bool:
        return self.options[name].flag() if name in self.options else default


def read_chunk(block: Code, known: Collection[str] | None = None) -> Chunk:
    """With `known`, any other option is an error, and so is one below the code's first line."""
    lines = list(dropwhile(_is_blank, block.content))
    header = [match[1] for match in takewhile(bool, (OPTION.match(x.text) for x in lines)) if match]
    options: dict[str, Value] = {}
    for entry in _in_braces(block):
        options |= parse_yaml(entry, block.where).mapping(known)
    if header:
        options |= parse_yaml("\n".join(header), lines[0].where).mapping(known)
    code = tuple(dropwhile(_is_blank, lines[len(header) :]))
    for line in code if known else ():
        if (late := OPTION.match(line.text)) and late[1].partition(":")[0] in (known or ()):
            raise CourseError("Move this option to the top of its chunk.", line.where)
    return Chunk(options, code)


def written(block: Code, options: dict[str, Any], code: Iterable[Line]) -> Code:
    """The chunk with other options and code."""
    header = [Line(option_line(name, value), block.where) for name, value in options.items()]
    return block.with_info(f"{{{block.engine}}}").with_content([*header, *code])


def option_line(name: str, value: Any) -> str:
    return f"#| {name}: {json.dumps(value, ensure_ascii=False)}"


def _is_blank(line: Line) -> bool:
    return not line.text.strip()


def _in_braces(block: Code) -> Iterator[str]:
    """Each option after the language, as a line of YAML."""
    if not block.engine:
        return
    for argument in _ARGUMENT.finditer(block.info[1:-1].strip()[len(block.engine) :]):
        key, value = argument["key"], argument["value"]
        if value[0] in "\"'":
            value = json.dumps(re.sub(r"""\\(["'\\])""", r"\1", value[1:-1]), ensure_ascii=False)
        elif value.startswith("c("):
            value = f"[{value[2:-1]}]"
        if key:
            yield f"{key.replace('.', '-')}: {_R_CONSTANTS.get(value, value)}"
        elif value.startswith("."):
            yield f"classes: {value[1:]}"
        else:
            yield f"label: {value.removeprefix('#')}"
