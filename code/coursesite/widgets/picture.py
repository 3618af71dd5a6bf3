"""Draws a widget's first picture, by playing the part of a browser to the running app."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from lxml import html
from lxml.html import HtmlElement, builder

from coursesite.runtime.interpreter import Caller
from coursesite.runtime.process import Failure
from coursesite.widgets import controls

SHOWN = "shiny-conditional--shown"
DRAWING = re.compile("\ue000([0-9]+)\ue001")
_SESSION = "build"
_MAX_ROUNDS = 10
_PLOT_WIDTH, _PLOT_HEIGHT, _PIXEL_RATIO = 700, 400, 1.5
_OUTPUTS = (
    ".//*[@id][contains(@class, 'shiny-') and contains(@class, '-output')]"
    " | .//shiny-data-frame[@id]"
)
_SECOND_HEAD = re.compile(r"</head>\s*<body>\s*<html([^>]*)>\s*<head>")


@dataclass(frozen=True)
class _Message:
    texts: tuple[str, ...] = ()
    output: str | None = None
    failure: Failure | None = None


@dataclass(frozen=True)
class _Response:
    body: bytes


@dataclass(frozen=True)
class _Assets:
    dependencies: dict[str, str]
    files: dict[str, bytes]


@dataclass
class Picture:
    """The app's page with its outputs filled in."""

    document: HtmlElement = field(init=False)
    drawings: list[str] = field(default_factory=list)
    """Each SVG as it was written, because an HTML parser would change it. `DRAWING` marks it."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """name[version] -> the tags that load it."""
    files: dict[str, bytes] = field(default_factory=dict)
    """What the app serves, by path from its page."""

    def without_drawings(self, markup: str) -> str:
        kept, depth, start = [], 0, 0
        for tag in re.finditer(r"<svg\b[^>]*(?<!/)>|</svg\s*>", markup):
            if not tag[0].startswith("</"):
                if (depth := depth + 1) == 1:
                    kept.append(markup[start : tag.start()])
                    start = tag.start()
            elif depth and (depth := depth - 1) == 0:
                kept.append(f"\ue000{len(self.drawings)}\ue001")
                self.drawings.append(markup[start : tag.end()])
                start = tag.end()
        return "".join(kept) + markup[start:]

    def markup(self) -> str:
        text = html.tostring(self.document, encoding="unicode", doctype="<!DOCTYPE html>")
        return DRAWING.sub(lambda mark: self.drawings[int(mark[1])], text)


def is_hidden(element: HtmlElement) -> bool:
    """Whether this element itself starts out folded away."""
    classes = element.classes
    return (
        ("tab-pane" in classes and "active" not in classes)
        or ("collapse" in classes and "show" not in classes)
        or ("data-display-if" in element.attrib and SHOWN not in classes)
    )


def draw(python: Caller, front: str) -> Picture:
    """Raises the app's error if it can't start, or if an output that shows at first fails."""
    python.call("course_shiny:load", front)
    python.call("course_shiny:connect", _SESSION)
    page = python.call("course_shiny:request", {"method": "GET", "url": ""}, _Response)
    picture = Picture()
    markup = _SECOND_HEAD.sub("", page.body.decode(), count=1)
    picture.document = html.document_fromstring(picture.without_drawings(markup))
    sent: dict[str, Any] = {}
    failures: dict[str | None, Failure] = {}
    # An output may bring new controls and outputs, and an effect may move a control.
    for round_number in range(_MAX_ROUNDS):
        state = _browser_state(picture.document)
        if not (changed := dict(item for item in state.items() if item not in sent.items())):
            break
        sent |= changed
        text = json.dumps({"method": "update" if round_number else "init", "data": changed})
        python.call("course_shiny:deliver", {"session": _SESSION, "text": text})
        for message in python.take_messages(_Message):
            if message.failure:
                failures[message.output] = message.failure
            for answer in message.texts:
                _receive(json.loads(answer), picture, failures)
    for failure in failures.values():
        raise python.program.error(failure, python.where)
    assets = python.call("course_shiny:assets", None, _Assets)
    picture.dependencies, picture.files = assets.dependencies, assets.files
    return picture


def _browser_state(document: HtmlElement) -> dict[str, Any]:
    state = {control.key: control.value for control in controls.controls(document)}
    by_name = {key.partition(":")[0]: value for key, value in state.items()}
    for panel in document.xpath(".//*[@data-display-if]"):
        (panel.classes.add if controls.holds(panel, by_name) else panel.classes.discard)(SHOWN)
    address = dict.fromkeys(["hostname", "port", "search", "hash", "hash_initial"], "")
    client = {f"url_{part}": text for part, text in address.items()}
    client |= {"url_protocol": "https:", "url_pathname": "/", "pixelratio": _PIXEL_RATIO}  # type: ignore[dict-item]
    for output in document.xpath(_OUTPUTS):
        facts: dict[str, Any] = {"hidden": any(map(is_hidden, [output, *output.iterancestors()]))}
        if "shiny-image-output" in output.classes:
            size = dict(re.findall(r"\b(width|height):\s*(\d+)px", output.get("style", "")))
            facts["width"] = int(size.get("width", _PLOT_WIDTH))
            facts["height"] = int(size.get("height", _PLOT_HEIGHT))
        client |= {f"output_{output.get('id')}_{name}": value for name, value in facts.items()}
    return state | {f".clientdata_{name}": value for name, value in client.items()}


def _receive(
    content: dict[str, Any], picture: Picture, failures: dict[str | None, Failure]
) -> None:
    document = picture.document
    for name, value in content.get("values", {}).items():
        failures.pop(name, None)
        if (output := document.get_element_by_id(name, None)) is not None:
            output[:], output.text = [], None
            _show(output, value, picture)
    for change in content.get("inputMessages", []):
        if (element := document.get_element_by_id(change["id"], None)) is not None:
            controls.update(element, change["message"])


def _show(output: HtmlElement, value: Any, picture: Picture) -> None:
    match value:
        case str() if "shiny-text-output" in output.classes:
            output.text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", value)
        case {"html": markup}:
            holder = html.fragment_fromstring(picture.without_drawings(markup), create_parent=True)
            # The live output will run them.
            for script in holder.xpath(".//script[not(@type='application/json')]"):
                script.drop_tree()
            output.text, output[:] = holder.text, holder
        case {"src": source}:
            style = "max-width:100%;max-height:100%"
            output.append(builder.IMG(src=source, alt=value.get("alt") or "", style=style))
        case {"payload": {"columns": columns, "data": rows}}:
            head = builder.TR(*(builder.TH(str(name)) for name in columns))
            body = (builder.TR(*(builder.TD(str(cell)) for cell in row)) for row in rows[:10])
            output.append(builder.TABLE(builder.CLASS("table table-sm"), head, *body))
