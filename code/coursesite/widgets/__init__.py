"""Turns `{shinylive-python}` blocks into widgets: Shiny apps that run in the reader's browser.

A widget is a frame that holds the app's controls and a first picture, drawn at build time.
Python then takes over, on the bundled runtime or on Shinylive.
"""

from collections.abc import Sequence

from coursesite.context import Context, Expanded
from coursesite.errors import CourseError, Problems
from coursesite.reading.markdown import Code, Node, raw, rewrite
from coursesite.widgets.block import ENGINE, read_block
from coursesite.widgets.building import build
from coursesite.widgets.container import container

__all__ = ["expand"]


def expand(
    nodes: list[Node], page: str, context: Context, packages: Sequence[str] = ()
) -> Expanded:
    """`packages` are those that the page lists."""
    files: dict[str, str] = {}
    names: list[str] = []
    problems = Problems()

    def replace(node: Node) -> list[Node] | None:
        if not (isinstance(node, Code) and node.engine == ENGINE):
            return None
        with problems.noted():
            block = read_block(node, packages)
            name = block.label or f"widget-{len(names) + 1}"
            if name in names:
                raise CourseError(f"Another widget on this page is labelled '{name}'.", node.where)
            names.append(name)
            widget = build(block, context)
            files.update(widget.files)
            html = container(widget.data, block, name, "../" * page.count("/"), context)
            return [raw(html, "html", node.where), raw(widget.data.typst, "typst", node.where)]
        return []

    expanded = rewrite(nodes, replace)
    problems.stop_if_any()
    return Expanded(expanded, files)
