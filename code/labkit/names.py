"""The names that a piece of code reads and binds. Code that can't be parsed has none."""

import ast
import warnings
from _thread import allocate_lock
from functools import lru_cache

PARSING = allocate_lock()
"""Python 3.11 keeps one count of recursion for all threads, and fails when two parse at once."""


@lru_cache(maxsize=256)
def nodes_of(code: str) -> tuple[ast.AST, ...]:
    try:
        with PARSING, warnings.catch_warnings(action="ignore"):
            return tuple(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()


def names_read(*codes: str) -> set[str]:
    names = set()
    for node in (node for code in codes for node in nodes_of(code)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) | ast.AugAssign(target=ast.Name(id=name)):
                names.add(name)
    return names


def names_bound(*codes: str) -> set[str]:
    """At any depth. `from x import *` binds the name "*"."""
    names = set()
    for node in (node for code in codes for node in nodes_of(code)):
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
    return names
