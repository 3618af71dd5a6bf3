"""Finds what a Plotly, Altair or Bokeh chart shows, whichever way it was sent to the notebook."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from coursesite.rendering.outputs.libraries import Libraries

Data = dict[str, Any]
"""An output by media type, with its texts in one piece."""

_PLOTLY = "application/vnd.plotly.v1+json"
_VEGA = re.compile(r"application/vnd\.vega(lite)?\.v\d[+.]json")
_BOKEH = "application/vnd.bokehjs_exec.v0+json"
# By the version of Vega-Lite that a chart was written for. The 5 reads older charts too.
_VEGA_PACKAGES = {
    5: {"vega": "5.33.1", "vega-lite": "5.23.0", "vega-embed": "6.29.0"},
    6: {"vega": "6.4.0", "vega-lite": "6.5.0", "vega-embed": "7.5.0"},
}
_BOKEH_PARTS = {
    "bokeh-gl": r'"output_backend": "webgl"',
    "bokeh-widgets": r'"name": "(\w*(Slider|Button|Select|Input|Group|Picker|Choice|Table)'
    r'|Div|Paragraph|PreText|Toggle|Switch|Checkbox|Dropdown|Spinner)"',
    "bokeh-tables": r'"name": "Data(Table|Cube)"',
    "bokeh-mathjax": r'\$\$|\\\\[(\[]|"name": "(TeX|MathML)"',
}
_PLOTLY_HEIGHT = 450
_BETWEEN_VALUES = re.compile(r"\s*,?\s*")


@dataclass(frozen=True)
class Chart:
    kind: str
    """Its name in web/outputs.js."""
    scripts: list[str]
    specification: dict[str, Any]
    """By the type of the script element that carries it."""
    height: int = 0
    """Pixels to keep free for it, if they are known."""
    reads: tuple[str, ...] = ()
    """The addresses of its data, which must be published with it."""


def joined(data: dict[str, Any]) -> Data:
    """A notebook keeps each text as a list of lines."""
    texts = (name for name in data if isinstance(data[name], list) and not name.endswith("json"))
    return data | {name: "".join(data[name]) for name in texts}


def only_prepares(data: Data) -> bool:
    """Whether an output loads a library, or keeps a place, for charts that `chart_in` finds."""
    markup = data.get("text/html", "")
    return (
        "application/vnd.bokehjs_load.v0+json" in data
        or ("bk-notebook-logo" in markup and "Loading BokehJS" in markup)
        or bool(re.fullmatch(r"\s*<div [^>]*data-root-id=[^>]*></div>\s*", markup))
        or ("window.PlotlyConfig" in markup and "plotly-graph-div" not in markup)
    )


def chart_in(data: Data, libraries: Libraries) -> Chart | None:
    return _plotly(data, libraries) or _vega(data, libraries) or _bokeh(data, libraries)


def _plotly(data: Data, libraries: Libraries) -> Chart | None:
    markup = data.get("text/html", "")
    if _PLOTLY in data:
        figure = data[_PLOTLY]
    elif markup.count('class="plotly-graph-div"') == 1 and "Plotly.newPlot(" in markup:
        # The last call: the library itself may come before it.
        call = markup[markup.rindex("Plotly.newPlot(") :]
        figure = dict(zip(("id", "data", "layout", "config"), _values(call, r"\("), strict=False))
        if "layout" not in figure:
            return None
        del figure["id"]
        figure["frames"] = next(_values(call, r"Plotly\.addFrames\('[^']*',"), [])
    else:
        return None
    scripts = [libraries.installed("plotly", "plotly/package_data/plotly.min.js")]
    if re.search(r'"\$[^"$]*[\\^_][^"$]*\$"', json.dumps(figure)):
        scripts.insert(0, libraries.npm("mathjax", "3.2.2", "es5/tex-svg.js"))
    height = figure.get("layout", {}).get("height", _PLOTLY_HEIGHT)
    return Chart("plotly", scripts, {"application/json": figure}, height)


def _vega(data: Data, libraries: Libraries) -> Chart | None:
    markup = data.get("text/html", "")
    values = [data[name] for name in data if _VEGA.fullmatch(name)]
    if not values and markup.count("(function(spec, embedOpt)") == 1:
        values = list(_values(markup, r"\}\)\((?=\{)"))
    if not values:
        return None
    version = re.search(r"/v(\d+)", values[0].get("$schema", ""))
    packages = _VEGA_PACKAGES[5 if version and int(version[1]) <= 5 else 6]
    scripts = [libraries.npm(name, at, f"build/{name}.min.js") for name, at in packages.items()]
    chart = dict(zip(("specification", "options"), values, strict=False))
    return Chart("vega", scripts, {"application/json": chart}, reads=tuple(_addresses(values[0])))


def _addresses(part: Any) -> Iterator[str]:
    if isinstance(part, list):
        for item in part:
            yield from _addresses(item)
    elif isinstance(part, dict):
        if isinstance(part.get("url"), str):
            yield part["url"]
        # Rows of data may have a column of that name.
        yield from _addresses([v for k, v in part.items() if k not in ("values", "datasets")])


def _bokeh(data: Data, libraries: Libraries) -> Chart | None:
    script = data.get("application/javascript", "") if _BOKEH in data else ""
    documents = next(_values(script, r"(?:const|var) docs_json ="), None)
    if not documents:
        return None
    [document] = documents.values()
    [item] = next(_values(script, r"(?:const|var) render_items ="))
    text = json.dumps(document)
    parts = ["bokeh", *(part for part, sign in _BOKEH_PARTS.items() if re.search(sign, text))]
    scripts = [libraries.installed("bokeh", f"bokeh/server/static/js/{p}.min.js") for p in parts]
    chart = {"document": document, "roots": list(item["roots"])}
    return Chart("bokeh", scripts, {"application/json": chart})


def _values(script: str, lead: str) -> Iterator[Any]:
    """The JSON values, with commas between them, that follow a pattern in a script."""
    found = re.search(lead, script)
    while found and (found := _BETWEEN_VALUES.match(script, found.end())):
        try:
            value, end = json.JSONDecoder().raw_decode(script, found.end())
        except ValueError:
            return
        yield value
        found = _BETWEEN_VALUES.match(script, end)
