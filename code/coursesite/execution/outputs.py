"""A chunk's messages as notebook outputs, alike on every run and fit for every format."""

import re
from base64 import b64encode
from collections import defaultdict
from typing import Any

Output = dict[str, Any]

WIDGET_CHANGES = "application/vnd.course.widget-changes+json"
"""What a chunk did to Jupyter widgets, by model: `state`, `buffers`, `captured` and `cleared`."""
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_IN_A_FILE = re.compile(r"\s*(File |[/~]|[A-Za-z]:\\)")


class _Area:
    """Where outputs land: the chunk itself, or an Output widget that is listening."""

    def __init__(self) -> None:
        self.outputs: list[Output] = []
        self.cleared = self._clears_next = False

    def clear(self, *, wait: bool) -> None:
        self._clears_next = wait
        if not wait:
            self.outputs, self.cleared = [], True

    def add(self, output: Output) -> None:
        if self._clears_next:
            self.clear(wait=False)
        last = self.outputs[-1] if self.outputs else {}
        if "name" in output and last.get("name") == output["name"]:
            last["text"] += output["text"]
        elif not self._repeats_a_figure(output):
            self.outputs.append(output)

    def finished(self) -> list[Output]:
        for output in self.outputs:
            if "text" in output:
                output["text"] = "".join(output["text"]).splitlines(keepends=True)
        return self.outputs

    def _repeats_a_figure(self, output: Output) -> bool:
        """A figure that ends its chunk arrives twice: as the result, and as an open figure."""
        is_image = any(name.startswith("image/") for name in output.get("data", ()))
        return is_image and any(other.get("data") == output["data"] for other in self.outputs)


def outputs_from(messages: list[Any]) -> list[Output]:
    areas: dict[str, _Area] = defaultdict(_Area)
    listening = [""]
    displays: dict[str, Output] = {}
    widgets: dict[str, dict[str, Any]] = {}
    for message in messages:
        kind, content = message["msg_type"], message["content"]
        display_id = content.get("transient", {}).get("display_id")
        area = areas[listening[-1]]
        if kind == "stream":
            text = "".join(content["text"])
            area.add({"output_type": kind, "name": content["name"], "text": [text]})
        elif kind in ("display_data", "execute_result"):
            displays[display_id] = {"output_type": kind, **_display(content)}
            area.add(displays[display_id])
        elif kind == "update_display_data" and display_id in displays:
            displays[display_id].update(_display(content))
        elif kind == "clear_output":
            area.clear(wait=content.get("wait", False))
        elif kind == "error":
            area.add({"output_type": kind, **content, "traceback": _own_frames(content)})
        elif kind in ("comm_open", "comm_msg") and "state" in content.get("data", {}):
            _note_change(message, widgets, listening)
    outputs = areas.pop("", _Area()).finished()
    for model, area in areas.items():
        widgets[model] |= {"captured": area.finished(), "cleared": area.cleared}
    return outputs + _widget_changes(widgets)


def stored_outputs(outputs: list[Output], widget_state: Any = None) -> list[Output]:
    """What a run would give for the outputs that a notebook holds.

    `widget_state` is the notebook's `metadata.widgets`. Give it for one cell only.
    """
    messages = [{"msg_type": output["output_type"], "content": output} for output in outputs]
    saved = (widget_state or {}).get("application/vnd.jupyter.widget-state+json", {})
    # Colab leaves out the level "state".
    return outputs_from(messages) + _widget_changes(saved.get("state", saved))


def _widget_changes(widgets: dict[str, dict[str, Any]]) -> list[Output]:
    output = {"output_type": "display_data", "data": {WIDGET_CHANGES: widgets}, "metadata": {}}
    return [output] if widgets else []


def _own_frames(error: dict[str, Any]) -> list[str]:
    """Without the frames in other files, which show paths of the machine that built the page."""
    frames = (_COLOUR.sub("", frame) for frame in error["traceback"])
    own = [frame for frame in frames if not _IN_A_FILE.match(frame)]
    # A cell's number depends on what else the kernel has run.
    return [re.sub(r"^(\s*Cell) In ?\[\d+\]", r"\1", frame) for frame in own]


def _note_change(message: Any, widgets: dict[str, dict[str, Any]], listening: list[str]) -> None:
    model, data = message["content"]["comm_id"], message["content"]["data"]
    change = widgets.setdefault(model, {"state": {}, "buffers": []})
    state = dict(data["state"])
    # An Output widget names a request for as long as it takes that request's outputs.
    if (request := state.pop("msg_id", None)) is not None and model in listening:
        listening.remove(model)
    if request:
        listening.append(model)
    change["state"] |= state
    for path, content in zip(data.get("buffer_paths", ()), message["buffers"], strict=False):
        buffer = {"path": path, "encoding": "base64", "data": b64encode(content).decode()}
        change["buffers"].append(buffer)


def _display(content: dict[str, Any]) -> Output:
    data = dict(content["data"])
    if "<table" in (markup := "".join(data.get("text/html", ""))):
        from coursesite.execution.tables import tidied_tables

        if tables := tidied_tables(markup):
            data = {"text/html": tables}
    if len(data) > 1 and " at 0x" in "".join(data.get("text/plain", "")):
        del data["text/plain"]
    for name, value in data.items():
        if isinstance(value, str):
            data[name] = value.splitlines(keepends=True)
    return {"data": data, "metadata": content.get("metadata", {})}
