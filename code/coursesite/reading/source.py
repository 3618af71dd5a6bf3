"""Turns a page's file into front matter and lines, with its includes filled in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coursesite.errors import CourseError, Location
from coursesite.reading.markdown import Line, numbered
from coursesite.reading.notebook import notebook_lines
from coursesite.reading.paths import resolve
from coursesite.reading.text import read_text
from coursesite.reading.yaml_file import Value, parse_yaml

MAX_PAGE_KB = 500
MAX_LINES = 20_000
MAX_INCLUDE_DEPTH = 20
INCLUDE = re.compile(r"""(\s*)\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*$""")
_EMBEDDED_IMAGE = re.compile(r";base64,[\w+/=]+")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*(.*)")
_NO_SHORTCODES = re.compile(r"""\bshortcodes\s*=\s*["']?false""")
_LIGHT = 1 / 50  # Pandoc passes raw HTML and embedded images on without parsing them.


@dataclass
class _Size:
    page: str
    lines: float = 0
    characters: float = 0

    def add(self, line: Line, info: str) -> None:
        """`info` is that of the code block that the line is in."""
        share = _LIGHT if info == "{=html}" else 1
        text = _EMBEDDED_IMAGE.sub("", line.text) if ";base64," in line.text else line.text
        self.lines += share
        self.characters += share * (len(text) + 1) + _LIGHT * (len(line.text) - len(text))
        if self.lines > MAX_LINES or self.characters > MAX_PAGE_KB * 1000:
            raise _too_large(self.page)


def read_lines(root: Path, path: str) -> list[Line]:
    text = read_text(root, path)
    is_notebook = path.lower().endswith(".ipynb")
    if not is_notebook and text.count("\n") * _LIGHT > MAX_LINES:
        raise _too_large(path)
    lines = notebook_lines(text, path) if is_notebook else numbered(text, path)
    # A file that is too large alone is refused before any page is built.
    if len(text) > MAX_PAGE_KB * 1000 or len(lines) > MAX_LINES:
        size = _Size(path)
        for line, info in _with_fences(lines):
            size.add(line, info)
    return lines


def split_front_matter(lines: list[Line]) -> tuple[Value | None, list[Line]]:
    first = next((index for index, line in enumerate(lines) if line.text.strip()), 0)
    if not lines or lines[first].text.strip() != "---":
        return None, lines
    for last in range(first + 1, len(lines)):
        if lines[last].text.rstrip() in ("---", "..."):
            text = "\n".join(line.text for line in lines[first + 1 : last])
            return parse_yaml(text, lines[first + 1].where), lines[last + 1 :]
    raise CourseError("The front matter is never closed. End it with ---", lines[first].where)


def with_includes(root: Path, page: str, lines: list[Line]) -> list[Line]:
    expanded: list[Line] = []
    size = _Size(page)

    def expand(lines: list[Line], indent: str, within: tuple[str, ...]) -> None:
        for line, info in _with_fences(lines):
            size.add(line, info)
            verbatim = _NO_SHORTCODES.search(info)
            if not verbatim and re.match(r"\s*\{\{<\s*embed\s", line.text):
                raise CourseError(
                    "'embed' could show stale or hidden results. Use 'include'.", line.where
                )
            if verbatim or not (match := INCLUDE.match(line.text)):
                expanded.append(Line(indent + line.text, line.where) if indent else line)
                continue
            # As in Quarto, a path is relative to the page, also inside an included file.
            path = resolve(page, match[2])
            if path in within or len(within) > MAX_INCLUDE_DEPTH:
                chain = " → ".join((*within, path))
                raise CourseError(f"These includes loop or nest too deep: {chain}", line.where)
            expand(_included(root, path, line.where), indent + match[1], (*within, path))

    expand(lines, "", (page,))
    return expanded


def _with_fences(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Each line, with the attributes of the code block that it is in."""
    fence = info = ""
    for line in lines:
        if match := _FENCE.fullmatch(line.text.rstrip()):
            if not fence and "`" not in match[2]:
                fence, info = match.groups()
            elif match[1].startswith(fence) and not match[2]:
                fence = info = ""
        yield line, info


def _included(root: Path, path: str, where: Location) -> list[Line]:
    if not (root / path).is_file():
        raise CourseError(f"There is no file '{path}' to include.", where)
    lines = read_lines(root, path)
    if path.lower().endswith(("md", ".ipynb")):
        front, lines = split_front_matter(lines)
        if front and "draft" in (keys := front.mapping()) and keys["draft"].flag():
            raise CourseError(f"'{path}' is a draft, so it can't be included.", where)
    return lines


def _too_large(page: str) -> CourseError:
    return CourseError(
        f"With its includes, a page may have {MAX_PAGE_KB} kB of text and {MAX_LINES:,} lines at "
        "most. Split it, or link to the long part as a download.",
        Location(page),
    )
