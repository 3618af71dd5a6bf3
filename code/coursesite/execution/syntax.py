"""What can be told from Python code without running it."""

import ast
import re
from collections.abc import Iterator

from coursesite.tools.python_source import parse_python

_CLOCKS = {"today", "now", "utcnow", "localtime", "gmtime", "ctime", "asctime", "time", "time_ns"}
_WRITERS = ("to_", "write", "save", "sink_", "export", "imsave", "imwrite")
_OUTSIDE = re.compile(r"(\.\.|~)($|[/\\])|/\w+/|[A-Za-z]:[/\\]")
_LONGEST_NAME = 250


def nodes_in(source: str | bytes) -> list[ast.AST]:
    try:
        return list(ast.walk(parse_python(source)))
    except (SyntaxError, ValueError):
        return []  # Running it gives the error.


def file_names(nodes: list[ast.AST]) -> set[str]:
    """Every text that could name a file, also within quotes, as in a query."""
    return {name for text in _texts(nodes) for name in names_in(text)}


def names_in(text: str) -> set[str]:
    words = {text, *text.replace('"', "'").split("'")}
    return {w for w in words if "." in w and len(w) < _LONGEST_NAME and w.isprintable()}


def written_names(nodes: list[ast.AST]) -> set[str]:
    """A guess, which only decides what is tried first."""
    names = set()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        texts = list(_texts([*call.args, *(keyword.value for keyword in call.keywords)]))
        function = _last_name(call.func)
        if function == "open" and any(mode in ("w", "wb", "wt") for mode in texts[1:]):
            names.add(texts[0])
        elif function in ("write_text", "write_bytes") and isinstance(call.func, ast.Attribute):
            names.update(_texts(list(ast.walk(call.func.value))))
        elif function.startswith(_WRITERS):
            names.update(texts[:1])
    return names & file_names(nodes)


def reads_clock(nodes: list[ast.AST]) -> bool:
    """The clock is read in C, where no hook sees it."""
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.alias) and _last_name(node) in _CLOCKS - {"time"}:
            return True
        if isinstance(node, ast.Call):
            function = _last_name(node.func)
            if function == "time" and not node.args:
                return True
            if function == "strftime" and ast.unparse(node.func) in ("strftime", "time.strftime"):
                return True
    return any(text.lower() in ("today", "now") for text in _texts(nodes))


def may_point_outside(nodes: list[ast.AST]) -> bool:
    climbs = any(_last_name(node) in ("home", "parent", "parents", "pardir") for node in nodes)
    return climbs or any(_OUTSIDE.match(text) for text in _texts(nodes))


def _texts(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def _last_name(node: ast.AST) -> str:
    match node:
        case ast.Attribute(attr=name) | ast.Name(id=name) | ast.alias(name=name):
            return name
    return ""
