"""Reads a page as one edition shows it."""

import re
from collections.abc import Callable

from coursesite.errors import CourseError, Location
from coursesite.reading.engines import as_under_jupyter
from coursesite.reading.layers import FILE_NAME, folder_settings
from coursesite.reading.markdown import Node
from coursesite.reading.pages import Page
from coursesite.reading.source import with_includes
from coursesite.reading.text import read_text
from coursesite.visibility.audience import Edition
from coursesite.visibility.cutting import Access, cut_page
from coursesite.visibility.links import Links
from coursesite.visibility.passages import Cut


def read_visible(
    page: Page, edition: Edition, links: Links, say: Callable[[str], None]
) -> list[Node]:
    """Solutions are still in, as `.solution`, for `settle_solutions`."""
    for path in edition.course.includes[page.path]:
        if (other := edition.by_path.get(path)) and not edition.shows(other):
            raise CourseError(f"It includes {path}, which is not released.", Location(page.path))

    def warn(message: str) -> None:
        say(f"warning {message}")

    nodes, cuts = cut_for(page, edition, warn)
    if edition.course.settings.as_quarto and not _asks_for_knitr(page, edition):
        nodes = as_under_jupyter(nodes, warn)
    if named := [cut for cut in cuts if not cut.plain]:
        say(f"hide    {page.path}: {_summary(named, page)}")
    return links.rewrite(nodes, page, say)


def cut_for(
    page: Page, edition: Edition, warn: Callable[[str], None]
) -> tuple[list[Node], list[Cut]]:
    solutions = edition.shows_solutions(page)
    return cut_page(
        with_includes(edition.course.root, page.path, page.lines),
        page.path,
        Access(solutions, edition.shows_notes, edition.staff, solution_files=page.public),
        is_lab=page.is_lab,
        warn=warn if edition.course.settings.as_quarto else None,
    )


def _asks_for_knitr(page: Page, edition: Edition) -> bool:
    root = edition.course.root
    files = (FILE_NAME, *folder_settings(root, page.path), page.path)
    return any(re.search(r"(?m)^(engine: *\W?knitr|knitr:)", read_text(root, f)) for f in files)


def _summary(cuts: list[Cut], page: Page) -> str:
    places: dict[str, dict[str, None]] = {}
    for cut in cuts:
        where = cut.where
        place = f"cell {where.cell}" if where.cell else f"line {where.line}"
        places.setdefault(cut.what, {})[place if where.path == page.path else where.path] = None
    return "; ".join(f"{what} ({', '.join(found)})" for what, found in places.items())
