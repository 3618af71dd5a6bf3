"""A page's title: from its front matter, its opening heading or its file's name."""

import re
from dataclasses import dataclass
from pathlib import Path

from coursesite.reading.markdown import Attributes, Line
from coursesite.reading.yaml_file import Value

_ATTRIBUTES = re.compile(r"(?<![\]`])\s*(\{\s*(?:[#.-]|[\w-]+=)[^{}]*\})\s*$")
_MARKER = re.compile(r"(?i:BEGIN (SOLUTION|HIDDEN|MARK))|BEGIN [A-Z]|data-notes")
_HIDES = re.compile(r"solution|notes|hidden|only", re.I)


@dataclass(frozen=True)
class Heading:
    text: str
    id: str = ""
    numbered: bool = True
    written: bool = True
    """False for a title made of the file's name."""


def find_heading(
    path: str, title: Value | None, lines: list[Line], *, in_body: bool
) -> tuple[Heading, list[Line]]:
    """The title, and the lines without the heading that gave it."""
    if title and title.data() not in (None, ""):
        return _heading(title.text()), lines
    if in_body and (index := _opening_heading(lines)) is not None:
        return _heading(lines[index].text[1:]), lines[:index] + lines[index + 1 :]
    words = re.sub(r"[-_]+", " ", Path(path).stem)
    return Heading(words[:1].upper() + words[1:], written=False), lines


def _opening_heading(lines: list[Line]) -> int | None:
    """The first line of a page, or of a notebook's cell that follows nothing but prose."""
    seen = set()
    for index, line in enumerate(lines):
        if line.text.startswith(("```", ":::", "##")) or _MARKER.search(line.text):
            break
        if line.text.strip() and line.where.cell not in seen:
            seen.add(line.where.cell)
            if re.match(r"# +\S", line.text):
                attributes = _ATTRIBUTES.search(line.text)
                return None if attributes and _HIDES.search(attributes[1]) else index
    return None


def _heading(text: str) -> Heading:
    match = _ATTRIBUTES.search(text)
    attributes = Attributes.parse(match[1] if match else "")
    words = " ".join(text[: match.start() if match else None].split())
    return Heading(words, attributes.id, {"unnumbered", "-"}.isdisjoint(attributes.classes))
