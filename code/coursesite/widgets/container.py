"""The HTML that stands for a widget in its page, and the scripts and styles that widgets share."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from coursesite.cache import Cache, Record, digest
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.runtime.launch import Launch
from coursesite.tools.bundler import bundle
from coursesite.tools.templates import fill
from coursesite.widgets.block import Block

WEB = Path(__file__).parent / "web"
_DEFAULT_HEIGHT = 600
_DEFAULT_EDITOR_HEIGHT = 300


class Bundled(msgspec.Struct, frozen=True, tag="bundled", tag_field="runtime"):
    launch: Launch
    worker: str
    front: str
    """The address of Shiny's scripts, from the frame."""


class OnShinylive(msgspec.Struct, frozen=True, tag="shinylive", tag_field="runtime"):
    page: str


@dataclass(frozen=True)
class Widget:
    """Its paths are from the site's root."""

    running: Bundled | OnShinylive
    frame: str
    edit: str
    """A path, a whole address, or nothing."""
    typst: str


@dataclass(frozen=True)
class Scripts:
    paths: dict[str, str]
    files: dict[str, str]
    widget_start: str
    frame_start: str
    """These two go into the HTML, since they must run even if no download succeeds."""


def scripts(cache: Cache) -> Scripts:
    names = ("widget.js", "widget.css", "frame.js", "frame.css")
    linked = bundle(*(WEB / name for name in names), cache=cache, classic=True)
    inline = bundle(WEB / "widget-start.js", WEB / "frame-start.js", cache=cache, classic=True)
    text = {name: cache.read(inline.files[path]).decode() for name, path in inline.paths.items()}
    return Scripts(linked.paths, linked.files, text["widget-start.js"], text["frame-start.js"])


def container(widget: Widget, block: Block, name: str, root: str, context: Context) -> str:
    """`root` leads from the page to the root of the site."""
    height = block.viewer_height or _DEFAULT_HEIGHT
    stacked = block.layout == "vertical" or block.mode == "editor-terminal-viewer"
    editor_height = (block.editor_height or _DEFAULT_EDITOR_HEIGHT) if stacked else 0
    shared = scripts(context.cache)
    config = msgspec.to_builtins(widget.running) | {"root": root}
    if isinstance(widget.running, OnShinylive):
        config |= {"mode": block.mode, "height": height + editor_height}
        config |= {"styles": shared.paths["frame.css"]}
    values = {
        "name": name,
        "column": block.column,
        "runtime": config["runtime"],
        "config": msgspec.json.encode(config).decode(),
        "title": block.title,
        "height": height,
        "frame": root + widget.frame,
        "edit": root + widget.edit if widget.edit and "://" not in widget.edit else widget.edit,
        "worker": root + widget.running.worker if isinstance(widget.running, Bundled) else "",
        "script": root + shared.paths["widget.js"],
        "styles": root + shared.paths["widget.css"],
        "start": shared.widget_start,
        "words": context.words,
    }
    # An unchanged build need not import Jinja.
    key = digest("container", values, of_tool("widgets"))
    return context.cache.remember(
        key, lambda: Record(fill(WEB / "container.html", **values)), str
    ).data
