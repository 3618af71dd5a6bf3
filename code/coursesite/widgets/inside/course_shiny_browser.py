"""Imports Shiny for the browser, without what only a server needs. That is most of its start."""

import importlib
import sys
from types import ModuleType
from typing import Any, TypeVar

from course_calls import patch
from course_runtime import Workspace

# Compiled, or of no use without a compiled package or a server.
_LEFT_OUT = ("orjson", "shinychat", "opentelemetry")
# Only named while Shiny is imported. They are loaded if it ever uses them.
_PUT_OFF = (
    "shiny.render._data_frame",
    "shiny.render._data_frame_utils",
    "anyio",
    "http.client",
    "http.cookies",
    "http.server",
    "mimetypes",
    "shutil",
    "socket",
    "socketserver",
    "subprocess",
    "tempfile",
    "webbrowser",
    "email.utils",
)


class _Anything(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls

    def __getitem__(cls, _: object) -> Any:
        return cls

    def __call__(cls, *arguments: object, **options: object) -> Any:
        module, name = cls.__module__, cls.__name__
        if module.startswith("opentelemetry"):
            return cls  # Telemetry goes nowhere.
        if _is_in(module, _PUT_OFF):
            return getattr(importlib.import_module(module), name)(*arguments, **options)
        raise RuntimeError(f"{module}.{name} needs Shinylive. Add '#| runtime: shinylive'.")


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if _finder not in sys.meta_path and _is_in(self.__name__, _PUT_OFF):
            return getattr(importlib.import_module(self.__name__), name)
        if name.endswith("T"):
            return TypeVar(name)
        return _Anything(name, (), {"__module__": self.__name__})


class _StandInFinder:
    def find_spec(self, name: str, *_: object) -> Any:
        if _is_in(name, _LEFT_OUT + _PUT_OFF):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: Any) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def _is_in(module: str, packages: tuple[str, ...]) -> bool:
    return f"{module}.".startswith(tuple(f"{package}." for package in packages))


def _import_shiny() -> None:
    sys.meta_path.insert(0, _finder)
    importlib.import_module("shiny")
    sys.meta_path.remove(_finder)
    for name in [name for name, module in sys.modules.items() if isinstance(module, _StandIn)]:
        del sys.modules[name]


def _offer_data_frames() -> None:
    """`render.data_frame` and its kin are imported, with narwhals, when an app asks for one."""
    render = sys.modules["shiny.render"]
    homes = {n: v.__module__ for n, v in vars(render).items() if isinstance(v, _Anything)}
    for name in homes:
        delattr(render, name)

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module 'shiny.render' has no attribute {name!r}")
        return getattr(importlib.import_module(homes[name]), name)

    vars(render)["__getattr__"] = attribute


def _skip_telemetry() -> None:
    """Shiny reads the stack and the source files for each value, only to label its traces."""
    value = sys.modules["shiny.reactive"].Value
    patch(value, "_try_infer_name", lambda self: None)
    patch(value, "_extract_caller_source_ref", lambda self: {})
    quick = {
        "extract_source_ref": lambda function: {},
        "is_otel_tracing_enabled": lambda: False,
        "emit_otel_log": lambda *arguments, **options: None,
    }
    modules = [module for name, module in sys.modules.items() if name.startswith("shiny.")]
    for name, function in quick.items():
        holders = [module for module in modules if name in vars(module)]
        if not holders:
            raise AttributeError(f"Shiny has no {name}")
        for module in holders:
            patch(module, name, function)


def _forget_isolated_reads() -> None:
    """Shiny keeps each read inside `isolate()` until that value changes, which may be never."""
    core = sys.modules["shiny.reactive._core"]
    environment = core._reactive_environment

    def isolate() -> Any:
        spent = core.Context()
        spent.invalidate()
        return environment.use_context(spent)

    patch(environment, "isolate", isolate)


class _CurrentSession:
    """Wraps Shiny's variable, so that an app's code always finds its own modules and files."""

    def __init__(self, variable: Any) -> None:
        self._variable, self.get, self.reset = variable, variable.get, variable.reset
        self._workspaces: dict[str, Workspace | None] = {}

    def set(self, session: Any) -> Any:
        # A session is first made current by a call to its own program.
        if session and not session.is_stub_session():
            workspace = self._workspaces.setdefault(session.id, Workspace.active)
            assert workspace
            workspace.enter()
        return self._variable.set(session)


_finder = _StandInFinder()
_import_shiny()
_offer_data_frames()
_skip_telemetry()
_forget_isolated_reads()
_utils = sys.modules["shiny.session._utils"]
patch(_utils, "_current_session", _CurrentSession(_utils._current_session))
