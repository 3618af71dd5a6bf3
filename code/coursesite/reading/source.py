"""Turns a page's file into front matter and lines, with its includes filled in."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from coursesite.errors import CourseError, Location
from coursesite.reading.markdown import Line, numbered
from coursesite.reading.paths import resolve
from coursesite.reading.text import read_text
from coursesite.reading.yaml_file import Value, parse_yaml

MAX_LINES = 100_000
MAX_INCLUDE_DEPTH = 20
INCLUDE = re.compile(r"""(\s*)\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*$""")


include_target = resolve


def read_lines(root: Path, path: str) -> list[Line]:
    text = read_text(root, path)
    if text.count("\n") > MAX_LINES:
        raise CourseError(f"A page may have {MAX_LINES:,} lines at most.", Location(path))
    if not path.lower().endswith(".ipynb"):
        return numbered(text, path)
    try:
        return list(_notebook_lines(json.loads(text)["cells"], path))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        where = Location(path, getattr(error, "lineno", None))
        raise CourseError(f"This is not a Jupyter notebook ({error}).", where) from None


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
    budget = MAX_LINES

    def expand(lines: list[Line], indent: str, within: tuple[str, ...]) -> None:
        nonlocal budget
        for line in lines:
            if (budget := budget - 1) < 0:
                raise CourseError(f"A page may have {MAX_LINES:,} lines at most.", Location(page))
            if re.match(r"\s*\{\{<\s*embed\s", line.text):
                raise CourseError(
                    "'embed' could show stale or hidden results. Use 'include'.", line.where
                )
            if not (match := INCLUDE.match(line.text)):
                expanded.append(Line(indent + line.text, line.where) if indent else line)
                continue
            # As in Quarto, a path is relative to the page, also inside an included file.
            path = resolve(page, match[2])
            if path in within or len(within) > MAX_INCLUDE_DEPTH:
                chain = " → ".join((*within, path))
                raise CourseError(f"These includes loop or nest too deep: {chain}", line.where)
            if not (root / path).is_file():
                raise CourseError(f"There is no file '{path}' to include.", line.where)
            included = read_lines(root, path)
            if path.lower().endswith("md"):
                front, included = split_front_matter(included)
                if front and "draft" in (keys := front.mapping()) and keys["draft"].flag():
                    raise CourseError(f"'{path}' is a draft, so it can't be included.", line.where)
            expand(included, indent + match[1], (*within, path))

    expand(lines, "", (page,))
    return expanded


def _notebook_lines(cells: list[dict], path: str) -> Iterator[Line]:
    """A notebook as Markdown. Its stored outputs are ignored: they may be stale."""
    for number, cell in enumerate(cells, 1):
        source = "".join(cell["source"]).replace("\r\n", "\n")
        metadata = cell.get("metadata", {})
        for name, images in cell.get("attachments", {}).items():
            for media_type, data in images.items():
                address = f"data:{media_type};base64,{''.join(''.join(data).split())}"
                source = source.replace(f"attachment:{name}", address)
        opening, closing = [], [""]
        if cell["cell_type"] == "code":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
            opening, closing = [f"{fence}{{python}}"], [fence, ""]
        # Tags become classes, so that a cell tagged `solution` is hidden like the div.
        tags = [*metadata.get("tags", []), metadata.get("slideshow", {}).get("slide_type", "")]
        if metadata.get("nbgrader", {}).get("solution"):
            tags.append("solution")
        tags = [tag for tag in tags if re.fullmatch(r"[A-Za-z][\w-]*", tag)]
        if tags and not source.lstrip().startswith("---"):
            opening.insert(0, "::: {.cell-tags " + " ".join(f".{tag}" for tag in tags) + "}")
            closing += [":::", ""]
        where = Location(path, 1, number)
        yield from (Line(text, where) for text in opening)
        yield from numbered(source, path, number)
        yield from (Line(text, where) for text in closing)
