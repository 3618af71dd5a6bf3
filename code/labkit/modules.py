"""Keeps a change to an imported module from outliving the run that made it."""

import ast
import sys
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

_CONTAINERS = (list, dict, set)
_as_imported: dict[ModuleType, dict[str, tuple[Any, Any]]] = {}
"""A library's public names, each with its value and a copy of that if it is a container."""


def watch_imports(statements: list[ast.stmt], own: Collection[str]) -> None:
    """Notes what the libraries that code is about to import hold now."""
    names = ["builtins"]
    for statement in statements:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            names += [statement.module, *(f"{statement.module}.{a.name}" for a in statement.names)]
    for name in names:
        if name.partition(".")[0] not in (*own, "sys", "labkit"):
            with suppress(Exception):  # Her own import will meet the error, on her own line.
                _watch(import_module(name))


def _watch(module: ModuleType) -> None:
    if module not in _as_imported:
        _as_imported[module] = {
            name: (value, value.copy() if type(value) in _CONTAINERS else None)
            for name, value in vars(module).items()
            if not name.startswith("_")
        }


def reset(own: Collection[str]) -> None:
    """Libraries are too slow to load again, so they are put back. The course's modules are not."""
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]
    for module, names in _as_imported.items():
        for name, (value, copy) in names.items():
            vars(module)[name] = value
            if isinstance(value, list) and copy is not None:
                value[:] = copy
            elif copy is not None:
                value.clear()
                value.update(copy)
