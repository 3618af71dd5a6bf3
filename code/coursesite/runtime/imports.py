"""Lists the imports in Python source, wherever in it they stand."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from coursesite.tools.python_source import parse_python

_CATCH_A_FAILED_IMPORT = {"ImportError", "ModuleNotFoundError"}


class Import(NamedTuple):
    module: str
    """With leading dots, if it is relative."""
    names: list[str]
    line: int
    optional: bool
    """The code goes on without it."""


def imports_in(source: bytes) -> list[Import]:
    """Raises SyntaxError. Imports that only a type checker sees are left out."""
    return list(_imports(parse_python(source), optional=False))


def lazy_names(source: bytes) -> dict[str, str]:
    """Name -> its module, in a package whose `__getattr__` imports what type checkers are shown."""
    if b"__getattr__" not in source:
        return {}
    body = parse_python(source).body
    if not any(isinstance(node, ast.FunctionDef) and node.name == "__getattr__" for node in body):
        return {}
    guards = (node for node in body if isinstance(node, ast.If))
    shown = (n for node in guards if _last_name(node.test) == "TYPE_CHECKING" for n in node.body)
    imports = (found for node in shown for found in _imports(node, optional=False))
    return {name: found.module for found in imports for name in found.names}


def _imports(node: ast.AST, optional: bool) -> Iterator[Import]:
    children = list(ast.iter_child_nodes(node))
    guarded: list[ast.stmt] = []
    match node:
        case ast.Import(names=names):
            yield from (Import(alias.name, [], node.lineno, optional) for alias in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            wanted = [alias.name for alias in names]
            yield Import("." * level + (module or ""), wanted, node.lineno, optional)
        case ast.Call(func=function, args=[ast.Constant(value=str(module)), *_]):
            if _last_name(function) in ("import_module", "__import__"):
                yield Import(module, [], node.lineno, optional)
        case ast.If(test=test) if _last_name(test) == "TYPE_CHECKING":
            children = list(node.orelse)
        case ast.Try(handlers=handlers):
            kinds = [
                part for handler in handlers if handler.type for part in ast.walk(handler.type)
            ]
            if _CATCH_A_FAILED_IMPORT & set(map(_last_name, kinds)):
                guarded = node.body
    for child in children:
        yield from _imports(child, optional or child in guarded)


def _last_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")
