"""Fits Shiny's HTML to a static site: plain sliders, described plots, scripts on the site."""

import base64
import functools
from pathlib import Path
from typing import Any

from course_calls import patch
from htmltools import HTMLDependency, Tag, tags
from shiny import App, ui
from shiny._app import is_uifunc
from shiny.render import _render, _try_render_plot
from shiny.ui import _include_helpers

front = ""
"""The address of Shiny's `www` folder, from a frame."""


@functools.wraps(ui.input_slider)
def _slider(*arguments: Any, **options: Any) -> Tag:
    """The browser's own slider needs no script to show, and works with a screen reader."""
    group = _stock_slider(*arguments, **options)
    label, stock, *animation = [child for child in group.children if isinstance(child, Tag)]
    if stock.attrs["data-data-type"] == "number":
        _move_to_steps(stock.attrs)
    data = {name.removeprefix("data-"): value for name, value in stock.attrs.items()}
    if animation or "to" in data or data["data-type"] != "number":
        return group
    marks = {name: str(data.get(name, "")) for name in ("prefix", "postfix", "prettify-separator")}
    number = f"{float(data['from']):,.12g}".replace(",", marks["prettify-separator"])
    shown = tags.span(f"{marks['prefix']}{number}{marks['postfix']}", aria_hidden="true")
    slider = tags.input(
        {name: data[name] for name in ("id", "min", "max", "step")},
        {f"data-{name}": mark for name, mark in marks.items()},
        type="range",
        value=data["from"],
    )
    return tags.div(group.attrs, label, shown, slider, class_="course-slider")


def _move_to_steps(slider: Any) -> None:
    """Every slider does so in a browser, and the picture must show the same numbers."""
    low, high, step = (float(slider[f"data-{name}"]) for name in ("min", "max", "step"))
    for end in {"data-from", "data-to"} & slider.keys() if step else ():
        steps = min((float(slider[end]) - low) / step + 0.5, (high - low) / step)
        slider[end] = f"{round(low + step * int(max(0, steps) + 1e-9), 12):.15g}"


def _paths(dependency: HTMLDependency, **options: Any) -> Any:
    paths = _stock_paths(dependency, **options)
    if inside := _inside_www(dependency):
        paths["href"] = f"{front}/{inside}"
    return paths


def _inside_www(dependency: HTMLDependency) -> str:
    source: Any = dependency.source or {}
    is_shinys = source.get("package") == "shiny"
    return source["subdir"].removeprefix("www/").strip("/") if is_shinys else ""


def _file_key(path: Path | str) -> str:
    """Shiny names an included file by its folder and time stamp, which differ on every run."""
    return f"{Path(path).name}{Path(path).is_file() and Path(path).read_bytes()!r}"


def _described_plot(plot: object, *, alt: str | None, **options: Any) -> Any:
    """Without an `alt`, a screen reader gets the titles and the names of the axes."""
    if alt is None and (
        figure := _try_render_plot.get_matplotlib_figure(plot, options["allow_global"])
    ):
        texts = [figure.get_suptitle()]
        for axes in figure.axes:
            texts += [axes.get_title(side) for side in ("left", "center", "right")]
            texts += [axes.get_xlabel(), axes.get_ylabel()]
        alt = "; ".join(dict.fromkeys(filter(None, texts)))
    return _stock_plot(plot, alt=alt, **options)


def _with_page_on_request(app: App, ui: Any, *arguments: Any, **options: Any) -> None:
    """Only the build asks for an app's page, so a visit need not write it."""
    # Shiny refuses bookmarks with a fixed page, and must see that it is one.
    has_bookmarks = options.get("bookmark_store", "disable") != "disable"
    page = ui if has_bookmarks or is_uifunc(ui) or isinstance(ui, Path) else lambda _request: ui
    _stock_app(app, page, *arguments, **options)


def assets(app: App) -> dict[str, Any]:
    mounts = {point.strip("/"): path for point, path in app._static_assets.items()}
    dependencies = list(app._registered_dependencies.values())
    for dependency in dependencies:
        paths = dependency.source_path_map(lib_prefix=app.lib_prefix)
        if paths["source"] and not _inside_www(dependency):
            named = [script["src"] for script in dependency.script]
            named += [sheet["href"] for sheet in dependency.stylesheet]
            for name in [""] if dependency.all_files or not named else named:
                mounts[f"{paths['href']}/{name}"] = Path(paths["source"], name)
    files = {
        Path(point, file.relative_to(path)).as_posix(): base64.b64encode(file.read_bytes()).decode()
        for point, path in mounts.items()
        for file in [path, *path.rglob("*")]
        if file.is_file() and file.suffix != ".pyc"
    }
    heads = {
        f"{d.name}[{d.version}]": str(d.as_html_tags(lib_prefix=app.lib_prefix))
        for d in dependencies
    }
    return {"dependencies": heads, "files": files}


_stock_app = patch(App, "__init__", _with_page_on_request)
_stock_slider = patch(ui, "input_slider", _slider)
_stock_paths = patch(HTMLDependency, "source_path_map", _paths)
_stock_plot = patch(_render, "try_render_matplotlib", _described_plot)
patch(_include_helpers, "get_file_key", _file_key)
