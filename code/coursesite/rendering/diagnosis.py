"""Turns the log of a failed Quarto run into errors at the page's own lines."""

import re
from pathlib import Path

from coursesite.errors import CourseError, Location
from coursesite.rendering.document import Document
from coursesite.rendering.tex_errors import tex_errors

_MISSING = re.compile(
    r"Unable to resolve crossref @(\S+)|Citeproc: citation (\S+) not found"
    r"|label `<(\S+)>` does not exist"
)
_STACK = re.compile(r"Stack trace:|stack traceback:|\s+at .*|\s+\S+\.lua:\d+.*|\s+\[C\]")
_MAX_LINES = 15


def unresolved(log: str, document: Document, output: Path) -> list[str]:
    """A log covers many pages, so each name is looked for as Quarto prints it on this one."""
    names = [name for name in _missing(log) if name in document.text]
    if not names or output.suffix != ".html":
        return names if output.suffix == ".pdf" and len(document.page.formats) == 1 else []
    page = output.read_text(encoding="utf-8")
    return [name for name in names if f"?@{name}" in page or f"{name}?" in page]


def refers_to_nothing(name: str, document: Document) -> CourseError:
    return CourseError(
        f"@{name} refers to nothing. It must be a label on this page (on slides, outside "
        "notes-only) or a key of the bibliography.",
        document.find(f"@{name}"),
    )


def _missing(log: str) -> list[str]:
    return list(dict.fromkeys("".join(groups) for groups in _MISSING.findall(log)))


def explain(log: str, document: Document) -> list[CourseError]:
    if errors := tex_errors(log, document.page.path, document.lines):
        return errors
    if names := _missing(log):
        return [refers_to_nothing(name, document) for name in names]
    lines = [line for line in log.splitlines() if line.strip() and not _STACK.match(line)]
    first = next((n for n, line in enumerate(lines) if re.search("error", line, re.I)), -_MAX_LINES)
    cause = "\n  ".join(dict.fromkeys(line[:300] for line in lines[first:][:_MAX_LINES]))
    return [
        CourseError(f"Quarto could not render this page:\n  {cause}", Location(document.page.path))
    ]
