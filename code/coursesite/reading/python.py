"""What the Python in a chunk defines and uses, without running it."""

import ast
import re
import symtable
from collections.abc import Iterator

from coursesite.tools.python_source import parse_python

# A line that only IPython reads. The Python after `%time` stays.
_MAGIC = re.compile(r"^([ \t]*)(?:%time(?:it)? +(?!-)|(?:%[%a-z]|![^=]).*|[\w.]+\?\??$)", re.M)


def statements(code: str) -> list[ast.stmt] | None:
    """None if it is not Python."""
    plain = _MAGIC.sub(lambda line: line[1] + ("" if line[0].endswith(" ") else "pass"), code)
    for text in dict.fromkeys((code, plain)):
        try:
            return parse_python(text).body
        except (SyntaxError, ValueError, RecursionError):
            continue
    return None


def names_used(statement: ast.stmt) -> set[str]:
    """The page's variables that it reads, also from inside its functions."""
    names = {n.id for n in ast.walk(statement) if isinstance(n, ast.Name)}
    try:
        table = symtable.symtable(ast.unparse(statement), "chunk", "exec")
    except SyntaxError:
        return names
    return set(_globals_read(table)) | names_changed(statement)


def names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    found = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            found.add(node.name)
    return found


def names_changed(statement: ast.stmt) -> set[str]:
    """The variables whose values it may change in place, as `table["x"] = 1` or `model.fit()`."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return set()
    places: list[ast.expr] = []
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                places.append(node)
            case ast.AugAssign(target=place) | ast.Expr(ast.Call(func=ast.Attribute() as place)):
                places.append(place)
    return {name for place in places if (name := _base_name(place))}


def _base_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or table.get_type() == "module"):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)
