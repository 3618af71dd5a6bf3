"""Turns the log of a failed Quarto run into errors at the page's own lines."""

import posixpath
import re
from pathlib import Path

from coursesite.errors import CourseError, Location
from coursesite.reading.layers import FILE_NAME, folder_settings
from coursesite.reading.source import read_lines
from coursesite.rendering.document import Document
from coursesite.rendering.tex_errors import tex_errors

_MISSING = re.compile(
    r"Unable to resolve crossref @(\S+)|Citeproc: citation (\S+) not found"
    r"|label `<(\S+)>` does not exist"
)
_STACK = re.compile(
    r"WARN: Error encountered|Stack trace:|stack traceback:|\s+at .*|\s+\S+\.lua:\d+.*|\s+\[C\]"
)
_INVALID = re.compile(r"\(line \d+, columns? [\d-]+\) (.*)")
_KEY = re.compile(r'(?:Field "|property name )([\w-]+)')
_NO_FILE = re.compile(r"File (.+) not found in resource path|unable to open file (.+)")
_BEGUN = re.compile(r"\[ *\d+/\d+\] (.+)")
_ERROR = re.compile(r"\bERROR\b|Error\b|\berror:")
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


def last_begun(log: str) -> str:
    """The page at which a run of several stopped, without its suffix."""
    return posixpath.splitext("".join(_BEGUN.findall(log)[-1:]).strip().replace("\\", "/"))[0]


def _place_of_setting(pattern: str, page: str, root: Path) -> Location:
    """Quarto saw the settings of the page and its folders as front matter of ours."""
    paths = [page, *reversed(folder_settings(root, page)), FILE_NAME]
    lines = (line for path in paths for line in read_lines(root, path))
    return next((line.where for line in lines if re.search(pattern, line.text)), Location(page))


def _invalid_setting(cause: str, page: str, root: Path) -> CourseError:
    key = _KEY.search(cause)
    where = _place_of_setting(rf"\b{key[1]}\W? *:", page, root) if key else Location(page)
    return CourseError(f"Quarto refuses this setting. {cause[:300]}", where)


def explain(log: str, document: Document, root: Path) -> list[CourseError]:
    if errors := tex_errors(log, document.page.path, document.lines):
        return errors
    if names := _missing(log):
        return [refers_to_nothing(name, document) for name in names]
    if "Validation of YAML" in log and (causes := dict.fromkeys(_INVALID.findall(log))):
        return [_invalid_setting(cause, document.page.path, root) for cause in causes]
    if absent := _NO_FILE.search(log):
        name = posixpath.basename((absent[1] or absent[2]).strip("'"))
        where = _place_of_setting(re.escape(name), document.page.path, root)
        return [CourseError(f"There is no file '{name}' where this setting looks for it.", where)]
    where = Location(document.page.path)
    return [CourseError(f"Quarto could not render this page:\n  {cause_in(log)}", where)]


def cause_in(log: str) -> str:
    lines = [line for line in log.splitlines() if line.strip() and not _STACK.match(line)]
    first = next((n for n, line in enumerate(lines) if _ERROR.search(line)), -_MAX_LINES)
    return "\n  ".join(dict.fromkeys(line[:300] for line in lines[first:][:_MAX_LINES]))
