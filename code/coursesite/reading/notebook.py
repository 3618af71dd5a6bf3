"""A Jupyter notebook as lines of Pandoc's Markdown that read as they do in Jupyter."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

from coursesite.errors import CourseError, Location
from coursesite.reading.inline import VERBATIM, masked, replaced
from coursesite.reading.markdown import Line, fence_for, numbered

TAGGED = "cell-tags"
"""The class of a div around a cell. Its other classes are the cell's tags."""

_GONE = "\0"  # Stands for a line to drop, so that the others keep their numbers.
_RAW_FORMATS = {"text/html": "html", "html": "html", "text/latex": "latex", "latex": "latex"}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n\s*[\w\"'#-].*:.*\n(---|\.\.\.)\s*$", re.S | re.M)
_OTTER_SETTINGS = re.compile(r"\s*# ?((BEGIN|END) QUESTION|ASSIGNMENT CONFIG)\s*$", re.M)
_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s")
_INTERRUPTS = re.compile(r" {0,3}(#{1,6} |>|([-*+]|1[.)]) +\S|\*\*\*+\s*$|___+\s*$)")
_TABLE_RULE = re.compile(r"(?=.*\|)[\s|:]*-[\s|:-]*")
_CHUNK = re.compile(r"^([ \t>]*`{3,})\s*\{(python|r|bash|sh)\b.*\}[ \t]*$", re.M | re.I)
_DOLLARS = re.compile(r"\\.|\$\$.+?\$\$|\$((?:\\.|(?!\n\s*\n)[^$\\])+)\$", re.S)
_TEX_FOR_QUARTO = re.compile(
    r"\\((re)?newcommand|def|let|Declare|begin|end|(eq)?ref|newpage|pagebreak|[vh]space)"
)


def notebook_lines(text: str, path: str) -> list[Line]:
    """Stored outputs are not read here."""
    try:
        cells = json.loads(text)["cells"]
        return [
            line
            for number, cell in enumerate(cells, 1)
            for line in _cell_lines(cell, Location(path, 1, number))
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        where = Location(path, getattr(error, "lineno", None))
        raise CourseError(f"This is not a Jupyter notebook ({error}).", where) from None


def is_handed_in(root: Path, path: str) -> bool:
    """Whether a file is, or is a zip that holds, a notebook downloaded from a lab."""

    def is_a_lab(notebook: bytes) -> bool:
        # Colab drops the metadata.
        return b'"course_lab":' in notebook or b"from labkit.notebook import" in notebook

    if path.lower().endswith(".zip"):
        with suppress(BadZipFile, RuntimeError), ZipFile(root / path) as archive:
            notebooks = (name for name in archive.namelist() if name.lower().endswith(".ipynb"))
            return any(is_a_lab(archive.read(name)) for name in notebooks)
    return path.lower().endswith(".ipynb") and is_a_lab((root / path).read_bytes())


def _cell_lines(cell: dict[str, Any], where: Location) -> Iterator[Line]:
    source = "".join(cell["source"]).replace("\r\n", "\n")
    metadata, kind = cell.get("metadata") or {}, cell["cell_type"]
    if kind != "code" and _FRONT_MATTER.match(source) and (kind == "raw" or where.cell == 1):
        yield from numbered(source + "\n\n", where.path, where.cell)
        return
    if kind != "code" and _OTTER_SETTINGS.match(source):
        return
    opening, closing = [], [""]
    raw_format = _RAW_FORMATS.get(metadata.get("raw_mimetype") or metadata.get("format", ""))
    if kind == "code" or (kind == "raw" and raw_format):
        fence = fence_for(source)
        info = "{python}" if kind == "code" else f"{{={raw_format}}}"
        opening, closing = [fence + info], [fence, ""]
    if tags := _tags(metadata, source):
        opening.insert(0, "::: {" + " ".join(f".{tag}" for tag in (TAGGED, *tags)) + "}")
        closing += [":::", ""]
    yield from (Line(text, where) for text in opening)
    if kind == "markdown":
        yield from _markdown_lines(source, cell.get("attachments") or {}, where)
    else:
        yield from numbered(source, where.path, where.cell)
    yield from (Line(text, where) for text in closing)


def _tags(metadata: dict[str, Any], source: str) -> list[str]:
    tags = [*metadata.get("tags", []), metadata.get("slideshow", {}).get("slide_type", "")]
    # nbgrader takes out a whole answer cell, unless a part of it is marked.
    if metadata.get("nbgrader", {}).get("solution") and "BEGIN SOLUTION" not in source:
        tags.append("nbgrader-solution")
    names = (re.sub(r"\s+", "-", tag.strip()) for tag in tags)
    return [name for name in names if re.fullmatch(r"[A-Za-z][\w-]*", name)]


def _markdown_lines(source: str, attachments: dict[str, Any], where: Location) -> Iterator[Line]:
    source = _with_plain_backslashes(_with_tight_maths(_CHUNK.sub(r"\1\2", source)))
    prose = masked(source).split("\n")
    lines = numbered(_with_attachments(source, attachments), where.path, where.cell)
    in_list = False
    for line, above, text, below in zip(lines, ["", *prose], prose, [*prose[1:], ""], strict=False):
        if not above.strip():
            in_list = bool(_ITEM.match(text)) or (in_list and text.startswith((" ", "\t")))
            if re.fullmatch(r"---+\s*", text):  # Pandoc would read YAML or a table from here.
                yield from (Line("***", line.where), Line("", line.where))
                continue
        elif _starts_block(above, text, below, in_list):
            in_list = bool(_ITEM.match(text))
            yield Line("", line.where)
        if line.text.strip() != _GONE:
            yield line


def _starts_block(above: str, text: str, below: str, in_list: bool) -> bool:
    """Whether Jupyter ends a paragraph here, where Pandoc needs a blank line."""
    if _ITEM.match(text) and in_list:
        return False
    if text.lstrip().startswith(">"):
        return not above.lstrip().startswith(">")
    return bool(_INTERRUPTS.match(text) or ("|" in text and _TABLE_RULE.fullmatch(below)))


def _with_tight_maths(source: str) -> str:
    """Jupyter allows spaces inside the dollars, and blank lines in displayed maths."""
    without_code = VERBATIM.sub(lambda m: "x" * len(m[0]) if m["code"] else m[0], source)

    def tight(match: re.Match[str]) -> str:
        maths = source[match.start() : match.end()]
        if maths.startswith("$$"):
            return re.sub(r"\n[ \t]*(?=\n)", f"\n{_GONE}", maths)
        if match[1] and "\n" not in maths and not _is_prices(match[1]):
            return "$" + re.sub(r"^ +|(?<!\\) +$", "", maths[1:-1]) + "$"
        return maths

    return replaced(source, ((match, tight(match)) for match in _DOLLARS.finditer(without_code)))


def _is_prices(between_dollars: str) -> bool:
    has_words = re.search(r"^\d|^\s*$|[^\W\d]{3} [^\W\d]{2}|\|", between_dollars)
    return bool(has_words) and not re.search(r"[\\^_=]", between_dollars)


def _with_plain_backslashes(source: str) -> str:
    """Pandoc drops what looks like TeX outside maths, such as most of a Windows path."""
    if "\\" not in source:
        return source
    prose = re.sub(r"<[^<>]*>|\]\([^()]*\)", lambda match: "x" * len(match[0]), masked(source))
    prose = re.sub(
        rf"(?m)^.*{_TEX_FOR_QUARTO.pattern}.*|^(    |\t).*", lambda m: "x" * len(m[0]), prose
    )
    return replaced(
        source, ((match, "\\\\") for match in re.finditer(r"\\\\|\\(?=[A-Za-z])", prose))
    )


def _with_attachments(source: str, attachments: dict[str, Any]) -> str:
    for name in sorted(attachments, key=len, reverse=True):
        for media_type, data in attachments[name].items():
            address = f"data:{media_type};base64,{''.join(''.join(data).split())}"
            for spelling in (name, quote(name)):
                source = source.replace(f"attachment:{spelling}", address)
    return source
