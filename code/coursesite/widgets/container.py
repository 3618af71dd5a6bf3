"""The HTML that stands for a widget in its page, and the scripts and styles that widgets share."""

import json
from pathlib import Path
from typing import Any

from coursesite.cache import Cache
from coursesite.tools.bundler import Bundled, bundle
from coursesite.tools.templates import fill
from coursesite.widgets.block import Block

WEB = Path(__file__).parent / "web"
_DEFAULT_HEIGHT = 600


def shared_files(cache: Cache) -> Bundled:
    entries = (WEB / name for name in ("widget.js", "widget.css", "frame.js", "frame.css"))
    return bundle(*entries, cache=cache, classic=True)


def container(widget: dict[str, Any], block: Block, name: str, root: str) -> str:
    """`root` leads from the page to the root of the site."""
    height = block.viewer_height or _DEFAULT_HEIGHT
    if "shinylive" in widget:
        stacked = block.layout == "vertical" or block.mode == "editor-terminal-viewer"
        config = {"page": root + widget["shinylive"], "mode": block.mode}
        config |= {"height": height + (block.editor_height or 300) * stacked}
        config |= {"styles": root + widget["shared"]["frame.css"]}
    else:
        config = {"launch": widget["launch"], "client": root + widget["client"]}
        config |= {"front": widget["front"]}
    edit = widget["edit"] or ""
    return fill(
        WEB / "container.html",
        name=name,
        classes=f"column-{block.column}" if block.column else "",
        runtime="shinylive" if "shinylive" in widget else "bundled",
        config=json.dumps(config),
        title=block.title or f"Interactive example ({name})",
        height=height,
        frame=root + widget["frame"],
        edit=root + edit if edit and "://" not in edit else edit,
        script=root + widget["shared"]["widget.js"],
        styles=root + widget["shared"]["widget.css"],
    )
