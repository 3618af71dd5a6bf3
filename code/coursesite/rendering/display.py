"""Fits a page's cells to its formats: macros for the filters, and outputs that every one shows."""

from dataclasses import dataclass
from typing import Any

from coursesite.context import Context
from coursesite.errors import Location
from coursesite.reading.markdown import raw, to_markdown
from coursesite.reading.pages import Page
from coursesite.reading.settings import Settings
from coursesite.rendering.maths import included_macros

Cell = dict[str, Any]


@dataclass(frozen=True)
class Displayed:
    cells: list[Cell]
    files: dict[str, str]
    """The scripts that the outputs need: path in the site -> digest in the cache."""


def displayed(cells: list[Cell], page: Page, settings: Settings, context: Context) -> Displayed:
    cells = [_without_place(cell) for cell in cells]
    if macros := included_macros(context.root, page, settings):
        cells.append(_for_filters("macros", macros, page))
    return Displayed(cells, {})


def _without_place(cell: Cell) -> Cell:
    """So that a page is not rendered again when only hidden lines have come or gone."""
    return cell | {"metadata": {k: v for k, v in cell["metadata"].items() if k != "where"}}


def _for_filters(name: str, text: str, page: Page) -> Cell:
    block = to_markdown([raw(text, f"course-{name}", Location(page.path))])
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": [f"\n{block}"]}
