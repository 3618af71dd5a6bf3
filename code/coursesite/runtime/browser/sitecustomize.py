"""Imports libraries straight from an index of bytecode. Python runs this first as it starts.

Nothing is searched for on disk and nothing is compiled, except for a module that the first
download lacks: its pack is fetched when it is imported.
"""

import _frozen_importlib as bootstrap
import _frozen_importlib_external as external
import gc
import marshal
import os
import sys

TYPE_CHECKING = False  # `typing` cannot be imported before the finder is in place.
if TYPE_CHECKING:
    from collections.abc import Iterator
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

INDEXES = "/indexes"


class LibraryFinder:
    def __init__(self) -> None:
        self.index: dict[str, tuple[str, str, int, bytes | None]] = {}
        """Its entries are those of `Module` in packs.py."""
        self.from_source: dict[str, bytes] = {}
        """The bytecode that this run had to compile. The build packs it."""
        self.shadowed: set[str] = set()
        """Top-level names that the running program has a file for."""
        self.awaited: set[str] = set()
        """Top-level names whose library may not have been downloaded yet."""

    def read_indexes(self) -> None:
        for name, module in take_entries(INDEXES):
            if name not in self.index or module[-1] is not None:
                self.index[name] = module

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if (top := name.partition(".")[0]) in self.shadowed:
            return None
        if top in self.awaited:
            _worker().fetchLibrary(top)
            self.awaited.remove(top)
            self.read_indexes()
        if name not in self.index:
            return None
        path, pack, _optimize, code = self.index[name]
        # An extension is a file like any other, which is fetched when it is opened.
        if path.endswith(".so"):
            return external.spec_from_file_location(name, path)
        if code is None and not os.path.exists(path):  # noqa: PTH110
            _worker().fetchPack(pack)
        spec = bootstrap.ModuleSpec(name, self, origin=path)  # type: ignore[arg-type]
        spec.has_location = True
        if path.endswith("/__init__.py"):
            spec.submodule_search_locations = [path.rpartition("/")[0]]
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        assert module.__spec__
        exec(self.get_code(module.__spec__.name), module.__dict__)

    def get_code(self, name: str) -> "CodeType":
        path, _, optimize, code = self.index[name]
        if code is None:
            code = self.from_source[name] = compiled(path, path, optimize)
        return marshal.loads(code)

    def get_data(self, path: str) -> bytes:
        """For `pkgutil.get_data`."""
        return external.SourceFileLoader("", path).get_data(path)

    def get_resource_reader(self, name: str) -> object:
        """For `importlib.resources`."""
        return external.SourceFileLoader(name, self.index[name][0]).get_resource_reader(name)


def take_entries(folder: str) -> "Iterator[tuple[Any, Any]]":
    """Of the dictionaries that packs have left in a folder. Each file is read only once."""
    for entry in os.scandir(folder):
        with open(entry, "rb") as file:  # noqa: PTH123
            yield from marshal.loads(file.read()).items()
        os.unlink(entry)  # noqa: PTH108


def compiled(path: str, shown_as: str, optimize: int = 0) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        source = file.read()
    return marshal.dumps(compile(source, shown_as, "exec", dont_inherit=True, optimize=optimize))


def complete_on_demand(name: str) -> None:
    """Runs a lightened package's original `__init__` once a name that it lacks is wanted."""
    package = sys.modules[name]
    names = vars(package)

    def complete() -> None:
        finder.find_spec(f"{name}._whole")
        code = finder.get_code(f"{name}._whole")
        del names["__getattr__"], names["__dir__"]
        kept = dict(names)
        try:
            exec(code, names)
        except BaseException:  # A failed download must not spoil the next try.
            names.update(__getattr__=attribute, __dir__=listing)
            raise
        finally:
            names.update(kept)

    def attribute(wanted: str) -> object:
        if f"{name}.{wanted}" in finder.index:
            __import__(f"{name}.{wanted}")
            return sys.modules[f"{name}.{wanted}"]
        if wanted.startswith("_") and wanted != "__all__":
            raise AttributeError(f"module {name!r} has no attribute {wanted!r}")
        complete()
        return getattr(package, wanted)

    def listing() -> list[str]:
        complete()
        return dir(package)

    names.update(__getattr__=attribute, __dir__=listing)


def _worker() -> "ModuleType":
    """worker.js adds this module once Python has started."""
    return __import__("course_worker")


# Imports make many objects and next to no garbage. `course_runtime` turns collection back on.
gc.disable()
sys.dont_write_bytecode = True
finder = LibraryFinder()
finder.read_indexes()
sys.meta_path.insert(sys.meta_path.index(external.PathFinder), finder)
