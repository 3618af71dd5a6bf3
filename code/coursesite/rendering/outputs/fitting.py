"""Decides what the page and the PDF show for each output."""

import json
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass

from coursesite.errors import Location
from coursesite.execution.outputs import WIDGET_CHANGES, Output
from coursesite.language import Words
from coursesite.reading.markdown import raw, to_markdown
from coursesite.rendering.outputs.charts import Chart, Data, chart_in, joined, only_prepares
from coursesite.rendering.outputs.jupyter_widgets import VIEW, Models, widget_chart
from coursesite.rendering.outputs.libraries import WEB, CannotShow, Libraries
from coursesite.rendering.outputs.snapshots import Camera
from coursesite.tools.templates import fill_macro

_HTML, _MARKDOWN, _PLAIN, _LATEX = "text/html", "text/markdown", "text/plain", "text/latex"
_SCRIPT = "application/javascript"
_FOR_PAPER = (_MARKDOWN, "image/svg+xml", "image/png", "image/jpeg")
_NEEDS_A_BROWSER = re.compile(r"<(script|svg|canvas|input)\b|<iframe[^>]*\bsrc(doc=|=.data:)")
# What Python says of an object that has nothing to say.
_NO_WORDS = re.compile(r"\s*(<[\w.]+[^\n]*>|[\w.]+\(\.\.\.\))?\s*")
# Jupyter had these on every page, and Quarto loads them from another host.
_ASSUMED = {
    r"\bjQuery\(|\$\(": ("jquery", "3.7.1", "dist/jquery.min.js"),
    r"\brequire(js)?(\.config\(|\(\s*\[)": ("requirejs", "2.3.7", "require.js"),
}


@dataclass(frozen=True)
class Chunk:
    where: Location
    label: str
    """Its alt text."""
    clue: str
    """A line of its code."""


@dataclass
class Fitter:
    """For the outputs of one page."""

    libraries: Libraries
    models: Models
    camera: Camera | None
    """None if the page has no PDF."""
    words: Words
    say: Callable[[str], None]
    _widgets: int = 0

    def fitted(self, output: Output, chunk: Chunk) -> Output | None:
        if "data" not in output:
            return output
        data = joined(output["data"])
        if WIDGET_CHANGES in data or only_prepares(data) or not data:
            return None
        metadata = dict(output["metadata"])
        try:
            data = self._for_the_web(data, chunk)
            if self.camera and not any(name in data for name in _FOR_PAPER):
                self._add_for_paper(data, metadata, self.camera, chunk)
        except CannotShow as error:
            return self.notice(str(error), chunk)
        return output | {"data": _in_lines(data), "metadata": metadata}

    def notice(self, cause: str, chunk: Chunk) -> Output:
        """Stands in for an output that can't be shown. `course check` finds it."""
        self.say(f"{chunk.where}: This output can't be shown. {cause}")
        notice = self.words("This output can't be shown here.")
        markup = _piece("unshown", cause=cause, clue=chunk.clue, notice=notice)
        data = {_HTML: markup, _MARKDOWN: _block(markup, "html")}
        return {"output_type": "display_data", "data": _in_lines(data), "metadata": {}}

    def _for_the_web(self, data: Data, chunk: Chunk) -> Data:
        if markup := self._interactive(data, chunk):
            return {_HTML: markup}
        if _SCRIPT in data:
            data[_HTML] = f"<script>{data.pop(_SCRIPT)}</script>"
            data.setdefault(_MARKDOWN, "\n")
        if _HTML in data:
            data.pop(_LATEX, None)  # Quarto would prefer it for the PDF, and then drop it.
            data[_HTML] = self._assumed_scripts(data[_HTML]) + data[_HTML]
        elif _LATEX in data and _MARKDOWN not in data:
            data[_MARKDOWN] = _as_markdown(data.pop(_LATEX))
        elif not any(name in data for name in _FOR_PAPER):
            data |= _other_kind(data, chunk)
        return data

    def _interactive(self, data: Data, chunk: Chunk) -> str | None:
        if VIEW in data:
            self._widgets += 1
            prefix = f"widget{self._widgets}"
            return self._drawn(widget_chart(data[VIEW], self.models, prefix, self.libraries), chunk)
        if chart := chart_in(data, self.libraries):
            return self._drawn(chart, chunk)
        if "folium-map" in data.get(_HTML, ""):
            from coursesite.rendering.outputs.maps import map_in

            if found := map_in(data[_HTML], self.libraries):
                label = chunk.label or self.words("Map")
                return _piece("map", document=found.document, size=found.size, label=label)
        return None

    def _drawn(self, chart: Chart, chunk: Chunk) -> str:
        from jinja2.utils import htmlsafe_json_dumps

        # In order, since a library may draw in the order of the keys.
        parts = {name: htmlsafe_json_dumps(value) for name, value in chart.specification.items()}
        loader = self.libraries.own("outputs.js")
        return _piece("drawn", chart=chart, specification=parts, label=chunk.label, loader=loader)

    def _assumed_scripts(self, markup: str) -> str:
        scripts = "".join(re.findall(r"<script\b(?![^>]*json)[^>]*>(.*?)</script>", markup, re.S))
        used = [file for sign, file in _ASSUMED.items() if re.search(sign, scripts)]
        return "".join(f'<script src="{self.libraries.npm(*file)}"></script>' for file in used)

    def _add_for_paper(self, data: Data, metadata: Data, camera: Camera, chunk: Chunk) -> None:
        if _HTML not in data:
            return
        if not _NEEDS_A_BROWSER.search(data[_HTML]):
            data[_MARKDOWN] = _block(data[_HTML], "html")
        elif not _NO_WORDS.fullmatch(data.get(_PLAIN, "")) and "<script" not in data[_PLAIN]:
            data[_MARKDOWN] = _block(data[_PLAIN], "")
        elif snapshot := camera.snapshot(data[_HTML]):
            data["image/png"] = b64encode(snapshot.png).decode()
            metadata["image/png"] = {"width": snapshot.width}
            if snapshot.missing:
                self.say(
                    f"{chunk.where}: The PDF's picture of this output lacks {snapshot.missing[0]}, "
                    "which could not be fetched. Mend the address, or build again when online."
                )
        else:
            data[_MARKDOWN] = "\n"


def _in_lines(data: Data) -> dict[str, list[str]]:
    return {name: v.splitlines(keepends=True) for name, v in data.items() if isinstance(v, str)}


def _piece(name: str, **values: object) -> str:
    return fill_macro(WEB / "outputs.html", name, **values)


def _block(text: str, format_name: str) -> str:
    """Raw for a format, or without one, code."""
    return to_markdown([raw(text, format_name, Location(""))]).replace("{=}", "", 1)


def _as_markdown(latex: str) -> str:
    """Jupyter allows spaces and blank lines inside the dollars, and Pandoc does not."""
    latex = latex.strip()
    if found := re.fullmatch(r"(\$\$?)((?:\\.|[^$\\])*)\1", latex, re.S):
        return found[1] + re.sub(r"\n\s*\n", "\n", found[2].strip()) + found[1]
    return latex


def _other_kind(data: Data, chunk: Chunk) -> Data:
    """For an output that Quarto has no way to show but as plain text."""
    from html import escape

    if image := next((name for name in data if name.startswith("image/")), None):
        source = f"data:{image};base64,{''.join(data[image].split())}"
        return {_HTML: f'<img src="{source}" alt="{escape(chunk.label)}">'}
    if "application/json" in data:
        return {_PLAIN: json.dumps(data["application/json"], indent=2, ensure_ascii=False)}
    others = sorted(data.keys() - {_PLAIN})
    if others and _NO_WORDS.fullmatch(data.get(_PLAIN, "")):
        raise CannotShow(
            f"A web page has no way to draw {', '.join(others)}. "
            "Have the chunk give a PNG or SVG picture, HTML or text."
        )
    return {}
