"""Runs a program in the browser's Python at build time, and packs it for a page."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, overload

import msgspec

from coursesite.cache import Record
from coursesite.context import Context
from coursesite.errors import Location
from coursesite.runtime import deno
from coursesite.runtime.launch import Download, Launch, Part
from coursesite.runtime.libraries import Packer, Prepared, Used, prepared
from coursesite.runtime.packs import pack
from coursesite.runtime.process import CallFailed, Child
from coursesite.runtime.program import Program
from coursesite.tools.bundler import PROGRAMS, bundle, hashed_name

Shape = TypeVar("Shape")
_SECONDS_TO_START = 120


@dataclass(frozen=True)
class Bundle:
    launch: Launch
    """What `Python.load` takes in the page, as JSON."""
    worker: str
    """The site path of the script that `Python` starts."""
    files: dict[str, str]
    """Path from the site's root -> digest in the cache."""


@dataclass(frozen=True)
class Caller:
    """A running program."""

    program: Program
    where: Location
    child: Child

    @overload
    def call(self, target: str, argument: object = None) -> Any: ...
    @overload
    def call(self, target: str, argument: object, shape: type[Shape]) -> Shape: ...
    def call(self, target: str, argument: object = None, shape: Any = Any) -> Any:
        """Calls "module:function". JSON goes in, and what comes out is read as `shape`."""
        answer = self.ask(target=target, argument=json.dumps(msgspec.to_builtins(argument)))
        return msgspec.convert(json.loads(answer), shape)

    def take_messages(self, shape: type[Shape]) -> list[Shape]:
        """What the program has passed to `course_runtime.emit` since the last time."""
        messages = [msgspec.convert(json.loads(text), shape) for text in self.child.messages]
        self.child.messages.clear()
        return messages

    def ask(self, **request: Any) -> str:
        try:
            return self.child.ask(program=1, **request)
        except CallFailed as error:
            raise self.program.error(error.failure, self.where) from error


@dataclass(frozen=True)
class Interpreter(Caller):
    context: Context
    libraries: list[Record[Prepared]]
    _first_imports: set[str] = field(default_factory=set)

    def first_use_done(self) -> None:
        """A library that is first imported after this is downloaded only when that happens."""
        if not self._first_imports:
            self._first_imports.update(self.call("course_packing:imported", None, list[str]))

    def bundle(self) -> Bundle:
        """What the calls so far used comes with its library. The rest is fetched piece by piece."""
        self.first_use_done()
        used = self.call("course_packing:used", None, dict[str, Used])
        scripts = bundle(deno.BROWSER / "worker.js", cache=self.context.cache)
        files = scripts.files | _site_files(self.libraries)
        packer = Packer(self.context.cache, files)
        parts = tuple(self._part(record.data, used, packer) for record in self.libraries)

        sources = sorted(path for path in self.program.files if path.endswith(".py"))
        bytecode = self.call("course_packing:bytecode", sources, dict[str, bytes])
        compiled = self.call("course_packing:compiled_in_imports", None, dict[str, bytes])
        content = pack(self.program.contents | bytecode | compiled)
        path = f"{PROGRAMS}/{hashed_name('program.pack', content)}"
        files[path] = self.context.cache.put(content)
        launch = _launch(self.libraries, parts, Download(f"../{path}", len(content)))
        return Bundle(launch, scripts.paths["worker.js"], files)

    def _part(self, library: Prepared, used: dict[str, Used], packer: Packer) -> Part:
        part = library.part
        more = packer.put_used(
            part.name, [used[name] for name in library.on_demand if name in used]
        )
        at_start = not part.modules or not self._first_imports.isdisjoint(part.modules)
        return replace(part, packs=(*part.packs, *more), at_start=at_start)


@contextmanager
def start(program: Program, context: Context, where: Location) -> Iterator[Interpreter]:
    libraries = [prepared(library, context) for library in program.libraries]
    parts = tuple(
        replace(record.data.part, at_start=library in program.first or not record.data.part.modules)
        for library, record in zip(program.libraries, libraries, strict=True)
    )
    files = {path: context.cache.path(blob) for path, blob in _site_files(libraries).items()}
    with TemporaryDirectory(prefix="course-program-") as temporary:
        own = Path(temporary, "program.pack")
        size = own.write_bytes(pack(program.contents, level=0))
        with deno.worker(files | {own.name: own}, context, where) as child:
            interpreter = Interpreter(program, where, child, context, libraries)
            # Starting is our work, so a short limit on the program's calls does not apply to it.
            launch = _launch(libraries, parts, Download(own.name, size))
            interpreter.ask(launch=launch, least_seconds=_SECONDS_TO_START)
            yield interpreter


def _site_files(libraries: list[Record[Prepared]]) -> dict[str, str]:
    return {path: blob for record in libraries for path, blob in record.files.items()}


def _launch(libraries: list[Record[Prepared]], parts: tuple[Part, ...], own: Download) -> Launch:
    engine = libraries[0].data.engine
    assert engine
    return Launch(engine, parts, own)
