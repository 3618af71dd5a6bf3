"""The Python side of the worker: it keeps programs apart and calls their functions."""

import asyncio
import gc
import importlib
import json
import os
import sys
import zlib
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

import course_worker
from course_calls import answer, patch
from sitecustomize import finder


class Workspace:
    """One program's folder and modules. Programs on a page may use the same module names."""

    active: "Workspace | None" = None

    def __init__(self, folder: str) -> None:
        self.folder = folder
        entries = list(Path(folder).iterdir())
        self.shadows = {
            path.stem for path in entries if path.suffix == ".py" or (path / "__init__.py").exists()
        }
        self.names = self.shadows | {path.name for path in entries if path.is_dir()}
        self.modules: dict[str, ModuleType] = {}

    def enter(self) -> None:
        """Lasts for the current task, also after it has waited while other programs ran."""
        _of_task.set(self)
        self.activate()

    def activate(self) -> None:
        if (previous := Workspace.active) is self:
            return
        if previous:
            sys.path.remove(previous.folder)
            previous.modules = {name: sys.modules.pop(name) for name in previous.imported()}
        Workspace.active = self
        sys.modules.update(self.modules)
        sys.path.insert(0, self.folder)
        finder.shadowed = self.shadows
        os.chdir(self.folder)

    def imported(self) -> list[str]:
        inside = [name for name in sys.modules if name.partition(".")[0] in self.names]
        return [name for name in inside if name not in finder.index or self._holds(name)]

    def _holds(self, name: str) -> bool:
        return str(getattr(sys.modules[name], "__file__", "")).startswith(f"{self.folder}/")


_workspaces: dict[str, Workspace] = {}
_of_task: ContextVar[Workspace] = ContextVar("workspace")


def _run_in_workspace(handle: Any) -> None:
    if workspace := handle.get_context().get(_of_task):
        workspace.activate()
    _run_callback(handle)


_run_callback = patch(asyncio.Handle, "_run", _run_in_workspace)


def emit(message: object) -> None:
    """Sends JSON to the page at once, even while Python stays busy."""
    course_worker.emit(json.dumps(message))


def gunzip(content: Any) -> bytes:
    return zlib.decompress(content.to_bytes(), wbits=31)


def expect(modules: str) -> None:
    finder.awaited.update(modules.split())


def install(imports: str) -> None:
    finder.read_indexes()
    gc.disable()
    for name in imports.split():
        importlib.import_module(name)
    gc.freeze()  # Libraries stay for good, so no collection needs to look at them.
    gc.enable()


async def call(folder: str, target: str, argument: str) -> str:
    if folder:
        if folder not in _workspaces:
            _workspaces[folder] = Workspace(folder)
        _workspaces[folder].enter()
    return await answer(folder, target, argument)
