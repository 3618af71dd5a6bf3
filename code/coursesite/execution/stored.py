"""Results for a page that does not run: the outputs that its notebook was saved with."""

import json
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError
from coursesite.execution.outputs import outputs_from
from coursesite.execution.script import Step
from coursesite.reading.text import read_text


def stored_results(root: Path, steps: list[Step]) -> list[Any]:
    """One result for each step, as a run gives them."""
    notebooks: dict[str, list[dict[str, Any]]] = {}
    results = []
    for step in steps:
        where = step.places[0]
        if step.inline:
            raise CourseError(
                "This page's code does not run, so inline code has no value. To run it, put "
                "'execute: {enabled: true}' in its front matter.",
                where,
            )
        if where.cell and where.path not in notebooks:
            notebooks[where.path] = json.loads(read_text(root, where.path))["cells"]
        cell = notebooks[where.path][where.cell - 1] if where.cell else {}
        results.append(_outputs(cell) if _is_whole(cell, step) else [])
    return results


def _is_whole(cell: dict[str, Any], step: Step) -> bool:
    """A cell that has lost lines to hiding must not show what they printed."""
    saved = (line.strip() for line in "".join(cell.get("source", "")).splitlines())
    shown = {line.strip() for line in step.code.splitlines()}
    return all(line in shown for line in saved if line and not line.startswith(("#|", "# |")))


def _outputs(cell: dict[str, Any]) -> list[dict[str, Any]]:
    saved = cell.get("outputs", [])
    outputs = outputs_from([_message(output) for output in saved])
    # An error that was saved is there to be read, with its traceback.
    errors = (output for output in saved if output["output_type"] == "error")
    return [next(errors) if output["output_type"] == "error" else output for output in outputs]


def _message(output: dict[str, Any]) -> dict[str, Any]:
    """The kernel's message that made an output. A file holds its texts as lists of lines."""
    content = {"metadata": {}, **output}
    if "text" in output:
        content["text"] = "".join(output["text"])
    if "data" in output:
        content["data"] = {
            kind: "".join(value) if isinstance(value, list) and "json" not in kind else value
            for kind, value in output["data"].items()
        }
    return {"msg_type": content.pop("output_type"), "content": content}
