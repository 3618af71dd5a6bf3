"""Results for a page that does not run: the outputs that its notebook was saved with."""

import json
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError
from coursesite.execution.outputs import stored_outputs
from coursesite.execution.script import Step
from coursesite.reading.text import read_text


def stored_results(root: Path, steps: list[Step]) -> list[Any]:
    """One result for each step, as a run gives them."""
    for step in steps:
        if step.inline:
            raise CourseError(
                "This page's code does not run, so inline code has no value. To run it, put "
                "'execute: {enabled: true}' in its front matter.",
                step.places[0],
            )
    results: dict[int, list[Any]] = {}
    for path in dict.fromkeys(step.places[0].path for step in steps if step.places[0].cell):
        notebook = json.loads(read_text(root, path))
        cells = dict(enumerate(notebook["cells"], 1))
        shown = {
            index: where.cell
            for index, step in enumerate(steps)
            if (where := step.places[0]).path == path
            and where.cell
            and _is_whole(cells[where.cell], step)
        }
        # One record holds all widgets, so it is left out if it could give a hidden one away.
        hidden = [cells[number].get("outputs") for number in cells.keys() - shown.values()]
        widgets = notebook.get("metadata", {}).get("widgets")
        if "jupyter.widget-view" in json.dumps(hidden):
            widgets = None
        for index, number in shown.items():
            results[index], widgets = _outputs(cells[number].get("outputs", []), widgets), None
    return [results.get(index, []) for index in range(len(steps))]


def _is_whole(cell: dict[str, Any], step: Step) -> bool:
    """A cell that has lost lines to hiding must not show what they printed."""
    saved = (line.strip() for line in "".join(cell.get("source", "")).splitlines())
    shown = {line.strip() for line in step.code.splitlines()}
    return all(line in shown for line in saved if line and not line.startswith(("#|", "# |")))


def _outputs(saved: list[dict[str, Any]], widgets: Any) -> list[dict[str, Any]]:
    """An error that was saved is there to be read, with its traceback."""
    errors = (output for output in saved if output["output_type"] == "error")
    outputs = stored_outputs(saved, widgets)
    return [next(errors) if output["output_type"] == "error" else output for output in outputs]
