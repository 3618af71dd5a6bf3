"""Finds a course's pages and reads everything but their bodies' blocks."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from coursesite.errors import CourseError, Location, Problems, did_you_mean
from coursesite.reading import freezer, notices
from coursesite.reading.layers import FILE_NAME, project_layers
from coursesite.reading.notices import Notice
from coursesite.reading.pages import SUFFIXES, Page, read_page, section_of
from coursesite.reading.paths import resolve
from coursesite.reading.patterns import matching, without_excluded
from coursesite.reading.schedule import Schedule, read_schedule
from coursesite.reading.settings import Settings, output_dir, read_settings
from coursesite.reading.source import INCLUDE, read_lines, split_front_matter
from coursesite.reading.text import folded

MAX_PAGES = 2000
NOT_SOURCES = ("_site", "_staff", "_book", "renv", "node_modules", "__pycache__")
_FOR_TOOLS = re.compile(r"(readme|agents|claude)\.")
_FOR_DEVELOPERS = re.compile(r"(licen[cs]e|changelog|contributing)\.")
# What Quarto's `keep-md` leaves beside a page, solutions and all.
_INTERMEDIATE = re.compile(
    r"\.(html|revealjs|typst|typ|pdf|latex|beamer|docx|pptx|ipynb|llms)\.md$"
)

_TWIN = "This is no page, since a .qmd or .ipynb of the same name is."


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
    site = output_dir(project_layers(root)[0]) if (root / FILE_NAME).is_file() else "_site"
    found = []
    for folder, folders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        loops = here.is_symlink() and any(here.samefile(parent) for parent in here.parents)
        built = here == root / site or here.name == freezer.RESULTS
        if loops or built or ".private" in names or ("pyvenv.cfg" in names and here != root):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in NOT_SOURCES]
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        found += [prefix + name for name in names if name[0] != "."]
    return sorted(found)


def read_course(root: Path) -> Course:
    settings = read_settings(root)
    files = list_files(root)
    render = settings.layers.texts("project", "render")
    sources = without_excluded(render, page_sources(files, as_quarto=settings.as_quarto))
    schedule = read_schedule(root, sources)
    scheduled = [path for meeting in schedule.meetings for path in meeting.pages]
    others = _pages_among(sources, render, settings, root) - set(scheduled)
    paths = [*scheduled, *sorted(others, key=_natural_order)]
    if len(paths) > MAX_PAGES:
        raise CourseError(f"A course may have {MAX_PAGES:,} pages at most.")

    drafts, pages, problems = _drafts(settings, paths), [], Problems()
    twins = _twins(paths) if settings.as_quarto else {}
    drafts |= {twins[path] for path in drafts & twins.keys()}
    for path in (path for path in paths if path not in twins or path in scheduled):
        with problems.noted():
            page = read_page(root, path, settings)
            pages.append(replace(page, draft=True) if path in drafts else page)
    problems.stop_if_any()
    # A fragment may be a solution, or part of a draft. It is a page only where it is listed.
    includes = {page.path: _included(root, page) for page in pages}
    navigation = json.dumps(settings.quarto["website"], ensure_ascii=False)
    fragments = {path for paths in includes.values() for path in paths}
    unlisted = {path for path in fragments if not re.search(f'"/?{re.escape(path)}"', navigation)}
    pages = [page for page in pages if page.path not in unlisted or page.path in scheduled]
    _check_outputs(pages)
    found = [
        *notices.of_project(settings.layers),
        *(Notice(Location(path), _TWIN) for path in twins),
        *_unread_front_matter(root, unlisted),
        *_unread_files(root, files if settings.as_quarto else []),
        *(notice for page in pages for notice in page.notices),
    ]
    return Course(root, settings, schedule, tuple(pages), includes, notices.summary(found))


def page_sources(files: list[str], *, as_quarto: bool) -> list[str]:
    """The files that could be pages."""
    return [
        path
        for path in files
        if path.lower().endswith(SUFFIXES)
        and not any(part.startswith(("_", "~$")) for part in path.split("/"))
        and not _INTERMEDIATE.search(name := folded(posixpath.basename(path)))
        and not _FOR_TOOLS.match(name)
        and (as_quarto or not _FOR_DEVELOPERS.match(name))
    ]


def _pages_among(
    sources: list[str], render: tuple[str, ...], settings: Settings, root: Path
) -> set[str]:
    patterns = [folded(pattern) for pattern in settings.pages]
    named = {path for path in sources if any(fnmatchcase(folded(path), p) for p in patterns)}
    if settings.book:
        for path in set(settings.book.paths) - set(sources):
            where = (settings.layers.get("book") or settings.layers.documents[0]).where
            raise CourseError(f"There is no chapter '{path}'.{did_you_mean(path, sources)}", where)
        labs = set(matching(["/labs"], sources)) - set(matching(settings.plain, sources))
        return {*named, *settings.book.paths, *labs, *matching(["/404.*", "/index.*"], sources)}
    if any(not pattern.startswith("!") for pattern in render):
        return named | set(matching([*render, "/index.*"], sources))
    return named | {path for path in sources if settings.as_quarto or _is_page(root, path)}


def _is_page(root: Path, path: str) -> bool:
    if section_of(path) in ("lectures", "labs"):
        return True
    # Loose notes and notebooks at the root stay private, unless they have front matter.
    if "/" in path or path.lower().endswith(".ipynb"):
        return False
    if path.lower().endswith(".qmd") or path.lower() == "index.md":
        return True
    with (root / path).open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline().strip() == "---"


def _drafts(settings: Settings, paths: list[str]) -> set[str]:
    found: set[str] = set()
    layers = settings.layers
    for value in (*layers.items("website", "drafts"), *layers.items("book", "drafts")):
        name = folded(resolve("", value.text()))
        patterns = (name, f"{name}/*", *(name + suffix for suffix in SUFFIXES))
        matches = {
            p
            for p in paths
            if folded(p) == name or any(fnmatchcase(folded(p), each) for each in patterns)
        }
        if not matches:
            raise value.error(
                f"No page matches '{value.text()}', so nothing would be hidden."
                + did_you_mean(name, paths)
            )
        found |= matches
    return found


def _twins(paths: list[str]) -> dict[str, str]:
    """Each file that would give the same page as another, such as its notebook -> that other."""
    first: dict[str, str] = {}
    order = (".qmd", ".ipynb", ".md")
    for path in sorted(paths, key=lambda path: order.index(posixpath.splitext(path)[1].lower())):
        first.setdefault(posixpath.splitext(path)[0], path)
    return {path: kept for path in paths if (kept := first[posixpath.splitext(path)[0]]) != path}


def _unread_front_matter(root: Path, fragments: set[str]) -> Iterator[Notice]:
    for path in sorted(path for path in fragments if path.lower().endswith("md")):
        front = split_front_matter(read_lines(root, path))[0]
        if front and front.is_mapping and front.mapping().keys() - {"title", "draft"}:
            text = "An included file's front matter has no effect. Move it to the page."
            yield Notice(front.where, text)


def _unread_files(root: Path, files: list[str]) -> list[Notice]:
    found = [
        Notice(Location(path), "R Markdown is not built. Rename it to .qmd if it runs no R.")
        for path in files
        if path.lower().endswith(".rmd") and not re.search("(^|/)(_|readme)", path, re.I)
    ]
    if (root / "_environment").is_file():
        text = "This file is not read. Set its variables before you build."
        found.append(Notice(Location("_environment"), text))
    return found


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
