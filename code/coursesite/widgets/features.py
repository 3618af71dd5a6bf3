"""Finds the parts of Shiny in an app that rest on packages which the app itself need not import."""

import ast
from collections.abc import Iterator

from coursesite.cache import Record, digest, digest_bytes
from coursesite.context import Context
from coursesite.errors import Location
from coursesite.fingerprints import of_tool
from coursesite.runtime import Program
from coursesite.tools.python_source import parse_python

IMPORTS_OF = {
    "render.plot": "matplotlib",
    "render.table": "pandas",
    "render.data_frame": "narwhals",
    "render.DataGrid": "narwhals",
    "render.DataTable": "narwhals",
}
ONLY_ON_SHINYLIVE = {
    *("ui.Chat", "ui.chat_ui", "ui.MarkdownStream", "ui.output_markdown_stream", "ui.Theme"),
    "bookmark_store",
}


def features_of(program: Program, context: Context) -> dict[str, Location]:
    """Each with a place that uses it."""
    found: dict[str, Location] = {}
    for path, source in program.files.items():
        if path.endswith(".py") and b"shiny" in source.content:
            for name, line in _remembered(source.content, context).items():
                found.setdefault(name, source.locate(line))
    return found


def features_in(source: bytes) -> dict[str, int]:
    """Each with the first line that uses it."""
    tree = parse_python(source)
    known = {*IMPORTS_OF, *ONLY_ON_SHINYLIVE}
    uses = sorted(((line, name) for name, line in _uses(tree) if name in known), reverse=True)
    return {name: line for line, name in uses}


def _remembered(source: bytes, context: Context) -> dict[str, int]:
    key = digest("features", digest_bytes(source), of_tool("widgets"))
    return context.cache.remember(key, lambda: Record(features_in(source)), dict[str, int]).data


def _uses(tree: ast.AST) -> Iterator[tuple[str, int]]:
    """Keywords, and Shiny's names from below `shiny` or `shiny.express`, however imported."""
    meanings: dict[str, str] = {}
    stars: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            meanings |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            meanings |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
            stars += [f"{node.module}." for alias in node.names if alias.name == "*"]
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg:
            yield node.arg, node.lineno
        elif isinstance(node, ast.Name | ast.Attribute) and (parts := _dotted(node)):
            written = ".".join([meanings.get(parts[0], parts[0]), *parts[1:]])
            for name in (prefix + written for prefix in ["", *stars]):
                if name.startswith("shiny."):
                    yield name.removeprefix("shiny.").removeprefix("express."), node.lineno


def _dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
        return [*owner, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []
