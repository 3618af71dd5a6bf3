"""Fits a page's cells to its formats: outputs that every one shows, and facts for the filters."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from coursesite.context import Context
from coursesite.errors import Location
from coursesite.reading.markdown import raw, to_markdown
from coursesite.reading.pages import Format, Page
from coursesite.reading.settings import Settings
from coursesite.rendering.maths import included_macros
from coursesite.rendering.outputs.fitting import Chunk, Fitter
from coursesite.rendering.outputs.jupyter_widgets import final_models
from coursesite.rendering.outputs.libraries import Libraries
from coursesite.rendering.outputs.snapshots import Camera
from coursesite.rendering.paper import remote_pictures, web_folder

Cell = dict[str, Any]


@dataclass(frozen=True)
class Displayed:
    cells: list[Cell]
    files: dict[str, str]
    """The scripts that the outputs need: path in the site -> digest in the cache."""


def displayed(cells: list[Cell], page: Page, settings: Settings, context: Context) -> Displayed:
    has_pdf = Format.PDF in page.formats
    libraries = Libraries(page.to_root, context)
    models = final_models(output for cell in cells for output in cell.get("outputs", ()))
    with Camera(page.output(), libraries.files, context) as camera:
        fitter = Fitter(libraries, models, camera if has_pdf else None, settings.words, context.say)
        cells = [_fitted(cell, page, fitter) for cell in cells]
    if macros := included_macros(context.root, page, settings):
        cells.append(_for_filters("macros", macros))
    if has_pdf:
        pictures = remote_pictures(list(_markup(cells)), page, context)
        facts = {"web": web_folder(page, settings.url), "pictures": pictures}
        if any(facts.values()):
            cells.append(_for_filters("paper", json.dumps(facts)))
    return Displayed(cells, libraries.files)


def _fitted(cell: Cell, page: Page, fitter: Fitter) -> Cell:
    if cell["cell_type"] != "code":
        return cell
    # Taken out, so that a page is not rendered again when only hidden lines have come or gone.
    metadata = dict(cell["metadata"])
    where = metadata.pop("where", Location(page.path))
    options, code = options_and_code(cell["source"])
    label = options.get("fig-alt")
    chunk = Chunk(where, label if isinstance(label, str) else "", code[-1] if code else "")
    if not (options.get("include", True) and options.get("output", True)):
        return cell | {"metadata": metadata, "outputs": []}
    outputs = [shown for output in cell["outputs"] if (shown := fitter.fitted(output, chunk))]
    name = str(options.get("label"))
    has_run = (page.options | options).get("eval", True)
    if name.startswith(("fig-", "tbl-")) and has_run and not outputs:
        cause = (
            f"The chunk '{name}' gives no figure or table. "
            "End it with the value to show, or call display() on that."
        )
        outputs.append(fitter.notice(cause, chunk))
    return cell | {"metadata": metadata, "outputs": outputs}


def options_and_code(source: list[str]) -> tuple[dict[str, Any], list[str]]:
    """A cell opens with its options, each value as JSON."""
    options = {}
    for line in source:
        name, _, value = line.removeprefix("#| ").partition(": ")
        if not line.startswith("#| "):
            break
        try:
            options[name] = json.loads(value)
        except ValueError:
            break  # A comment at the top of the code.
    return options, [line.strip() for line in source[len(options) :] if line.strip()]


def _markup(cells: list[Cell]) -> Iterator[str]:
    yield "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        yield "".join(output.get("data", {}).get("text/markdown", ""))


def _for_filters(name: str, text: str) -> Cell:
    block = to_markdown([raw(text, f"course-{name}", Location(""))])
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": [f"\n{block}"]}
