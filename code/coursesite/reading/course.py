"""Finds a course's pages and reads everything but their bodies' blocks."""

import os
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from coursesite.errors import CourseError, Location, Problems
from coursesite.reading.pages import SUFFIXES, Page, read_page, section_of
from coursesite.reading.paths import resolve
from coursesite.reading.schedule import Schedule, read_schedule
from coursesite.reading.settings import Settings, read_settings
from coursesite.reading.source import INCLUDE, read_lines
from coursesite.reading.text import folded

MAX_PAGES = 2000
NOT_SOURCES = ("_site", "_staff", "_freeze", "node_modules", "__pycache__")
_REPOSITORY_FILES = re.compile(r"(readme|licen[cs]e|changelog|contributing|agents|claude)\.")


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings
    schedule: Schedule
    pages: tuple[Page, ...]
    """Hidden ones too: the scheduled pages in order of date, then the rest by name."""
    includes: dict[str, set[str]]
    """Page -> the files that it includes, directly or not."""
    notices: tuple[str, ...] = ()
    """Settings that have no effect here, each with its place. Every build prints them."""

    @property
    def fragments(self) -> set[str]:
        return {path for paths in self.includes.values() for path in paths}


def list_files(root: Path) -> list[str]:
    """The instructor's files: no build products, dot files or environments."""
    found = []
    for folder, folders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        loops = here.is_symlink() and any(here.samefile(parent) for parent in here.parents)
        if loops or ("pyvenv.cfg" in names and here != root):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in NOT_SOURCES]
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        found += [prefix + name for name in names if name[0] != "."]
    return sorted(found)


def read_course(root: Path) -> Course:
    settings = read_settings(root)
    sources = [
        path
        for path in list_files(root)
        if path.lower().endswith(SUFFIXES)
        and not any(part.startswith(("_", "~$")) for part in path.split("/"))
        and not _REPOSITORY_FILES.match(folded(Path(path).name))
    ]
    schedule = read_schedule(root, sources)
    scheduled = [path for meeting in schedule.meetings for path in meeting.pages]
    others = [path for path in sources if path not in scheduled and _is_page(root, path, settings)]
    paths = [*scheduled, *sorted(others, key=_natural_order)]
    if len(paths) > MAX_PAGES:
        raise CourseError(f"A course may have {MAX_PAGES:,} pages at most.")

    drafts = [folded(pattern) for pattern in settings.drafts]
    pages, problems = [], Problems()
    for path in paths:
        with problems.noted():
            page = read_page(root, path, settings)
            listed = any(fnmatchcase(folded(path), pattern.lstrip("./")) for pattern in drafts)
            pages.append(replace(page, draft=True) if listed else page)
    problems.stop_if_any()
    # A fragment may be a solution, or part of a draft. It is never a page of its own.
    includes = {page.path: _included(root, page) for page in pages}
    fragments = set().union(*includes.values())
    pages = [page for page in pages if page.path not in fragments or page.path in scheduled]
    _check_outputs(pages)
    return Course(root, settings, schedule, tuple(pages), includes)


def _is_page(root: Path, path: str, settings: Settings) -> bool:
    if section_of(path) in ("lectures", "labs"):
        return True
    if any(fnmatchcase(folded(path), folded(pattern)) for pattern in settings.pages):
        return True
    # Loose notes and notebooks at the root stay private, unless they have front matter.
    if "/" in path or path.lower().endswith(".ipynb"):
        return False
    if path.lower().endswith(".qmd") or path.lower() == "index.md":
        return True
    with (root / path).open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline().strip() == "---"


def _natural_order(path: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", folded(path))]


def _included(root: Path, page: Page) -> set[str]:
    pending, seen = [page.lines], {page.path}
    while pending:
        for line in pending.pop():
            if "{{<" in line.text and (match := INCLUDE.match(line.text)):
                path = resolve(page.path, match[2])
                if path not in seen and (root / path).is_file():
                    seen.add(path)
                    pending.append(read_lines(root, path))
    return seen - {page.path}


def _check_outputs(pages: list[Page]) -> None:
    owners: dict[str, Page] = {}
    for page in pages:
        for output in page.outputs.values():
            if (owner := owners.setdefault(folded(output), page)) is not page:
                raise CourseError(
                    f"This page and {owner.path} would both become {output}. Rename one.",
                    Location(page.path),
                )
    if "index.html" not in owners:
        raise CourseError("The course has no home page. Add index.qmd beside _quarto.yml.")
