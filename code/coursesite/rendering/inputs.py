"""What a rendering depends on besides the course's listed files."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError, Location
from coursesite.reading.layers import as_list, names_file
from coursesite.reading.paths import resolve
from coursesite.reading.patterns import matching
from coursesite.reading.text import read_text
from coursesite.rendering.document import Document

# The settings whose values Quarto opens as files.
_FILES = re.compile(
    r"bibliography|csl|citation-abbreviations|include-(in-header|before-body|after-body)|filters"
    r"|shortcodes|template(-partials)?|theme|css|brand|logo|language|highlight-style"
    r"|syntax-(definitions?|highlighting)"
)


def outside_files(root: Path, page: str, settings: dict[str, Any]) -> set[str]:
    """The files that settings name outside the course or in a dot folder, as ../refs.bib."""
    found = set()
    for typed in _named_files(settings):
        path = resolve(page, typed)
        if Path(typed).is_absolute() and not names_file(root, path):
            path = typed
        elif not re.search(r"(^|/)\.", path) or path.startswith(".course/"):
            continue
        if names_file(root, path):
            found.add(path)
            if path.endswith(".scss"):  # It may import its neighbours by partial names.
                found |= {
                    str(Path(path).with_name(p.name)) for p in (root / path).parent.glob("*.scss")
                }
    return found


def _named_files(value: Any, inside: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _named_files(item, inside or bool(_FILES.fullmatch(str(key))))
    elif isinstance(value, list):
        for item in value:
            yield from _named_files(item, inside)
    elif inside and isinstance(value, str):
        yield value


def listed_by(
    document: Document, others: Iterable[Document], root: Path, staged: Collection[str]
) -> tuple[Document, ...]:
    """The pages that the listings on a page may show. `staged` are the files that Quarto gets."""
    by_path = {other.page.path: other for other in others if other.page.path != document.page.path}
    page, paths = document.page.path, set()
    for listing in as_list(document.front.get("listing")):
        for entry in as_list(listing.get("contents", ".") if isinstance(listing, dict) else "."):
            if isinstance(entry, str) and not entry.endswith((".yml", ".yaml")):
                paths.update(matching([entry], by_path, page))
                continue
            # Items that are written out may name pages by their `path`.
            file = resolve(page, entry) if isinstance(entry, str) else ""
            if names_file(root, file) and file not in staged:
                cause = f"The listing would publish '{file}', which is private. Rename the file."
                raise CourseError(cause, Location(page, 1))
            text = read_text(root, file) if names_file(root, file) else str(entry)
            paths.update(path for path in by_path if Path(path).name in text)
    return tuple(other for path, other in by_path.items() if path in paths)
