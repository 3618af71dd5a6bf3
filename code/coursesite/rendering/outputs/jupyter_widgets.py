"""Jupyter widgets as they stood when the page had run. They move, but no Python answers them."""

import json
import re
from collections.abc import Iterable
from typing import Any

from coursesite.execution.outputs import WIDGET_CHANGES, Output
from coursesite.rendering.outputs.charts import Chart, joined
from coursesite.rendering.outputs.libraries import CannotShow, Libraries

VIEW = "application/vnd.jupyter.widget-view+json"
_STATE = "application/vnd.jupyter.widget-state+json"
_REFERENCE = re.compile(r'(?:IPY_MODEL_|"model_id": ")(\w+)')
_MANAGER = ("@jupyter-widgets/html-manager", "1.0.15", "dist/embed.js")

Models = dict[str, dict[str, Any]]


def final_models(outputs: Iterable[Output]) -> Models:
    models: Models = {}
    for output in outputs:
        for name, change in output.get("data", {}).get(WIDGET_CHANGES, {}).items():
            model = models.setdefault(name, {"state": {}, "buffers": []})
            model["state"] |= change.get("state", {})
            model["buffers"] += change.get("buffers", [])
            if "captured" in change:
                earlier = [] if change["cleared"] else model["state"].get("outputs", [])
                model["state"]["outputs"] = earlier + list(map(_in_one_piece, change["captured"]))
    return models


def _in_one_piece(output: Output) -> Output:
    return output | {"data": joined(output["data"])} if "data" in output else output


def widget_chart(view: dict[str, Any], models: Models, prefix: str, libraries: Libraries) -> Chart:
    """Holds only the models that this view needs, under names that are the same on every run."""
    needed = _needed(view["model_id"], models)
    state = {}
    for name in needed:
        if "_model_module" not in (own := models.get(name, {}).get("state", {})):
            raise CannotShow("The widget's state is gone. Run the page, and leave it open.")
        if not own["_model_module"].startswith("@jupyter-widgets/"):
            raise CannotShow(
                f"Widgets of {own['_model_module']} need scripts that the site doesn't have. "
                "Show a figure of it, or the HTML that it exports."
            )
        fields = ("model_name", "model_module", "model_module_version")
        state[name] = {field: own[f"_{field}"] for field in fields} | models[name]
    parts = {_STATE: {"version_major": 2, "version_minor": 0, "state": state}, VIEW: view}
    text = json.dumps(parts)
    for number, name in enumerate(needed):
        text = text.replace(name, f"{prefix}_{number}")
    return Chart("widget", [libraries.npm(*_MANAGER)], json.loads(text))


def _needed(first: str, models: Models) -> list[str]:
    def named_by(name: str) -> list[str]:
        return _REFERENCE.findall(json.dumps(models.get(name, {}).get("state")))

    needed = [first]
    for name in needed:
        needed += [other for other in dict.fromkeys(named_by(name)) if other not in needed]
    # A link names the widgets that it joins, and nothing names it.
    links = (n for n in models if models[n]["state"].get("_model_name", "").endswith("LinkModel"))
    return needed + [name for name in links if set(named_by(name)) <= set(needed)]
