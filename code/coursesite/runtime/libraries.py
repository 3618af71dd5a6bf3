"""Splits a library into a first download, as bytecode, and packs that are fetched on demand.

The split is found by importing the library in Pyodide. That takes seconds, so all of a user's
courses share the result.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from filelock import FileLock

from coursesite.cache import Cache, Record, digest
from coursesite.context import Context
from coursesite.errors import CourseError
from coursesite.fingerprints import of_tool
from coursesite.runtime import deno
from coursesite.runtime.launch import Download, Engine, Launch, Part
from coursesite.runtime.packs import Module, chunks, index_file, module_name, pack
from coursesite.runtime.process import CallFailed
from coursesite.runtime.versions import SITE_PACKAGES
from coursesite.tools.bundler import FOLDER, hashed_name
from coursesite.tools.quarto import user_cache

_SECONDS_TO_PREPARE = 900
_BYTES_ON_DEMAND = 600_000
# A download that blocks an import can only report its progress between packs.
_BYTES_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Contents:
    files: dict[str, bytes]
    """By absolute path in the browser."""
    site_files: dict[str, bytes] = field(default_factory=dict)
    """Licences and whatever else goes to the site with the library."""
    engine: Engine | None = None
    """Only Python itself has one."""


@dataclass(frozen=True)
class Library:
    name: str
    modules: Collection[str]
    """Those at the top level."""
    contents: Callable[[Context], Contents]
    version: Callable[[], str] = str
    """Changes when `contents` would."""
    imports: tuple[str, ...] = ()
    """Imported as soon as the library arrives. What they need makes the first download."""
    needs: "tuple[Library, ...]" = ()
    """For those imports, starting with Python itself."""
    introspects: bool = False
    """It may read its own docstrings and sources, so they are kept."""


@dataclass(frozen=True)
class Prepared:
    part: Part
    engine: Engine | None
    on_demand: tuple[str, ...]
    """The names of the packs that hold the rest of the library."""


@dataclass(frozen=True)
class Used:
    """What a run took from one pack that is fetched on demand."""

    modules: dict[str, Module]
    files: dict[str, bytes]


@dataclass(frozen=True)
class Packer:
    """Puts packs in a cache, as files of the site."""

    cache: Cache
    files: dict[str, str]

    def put(self, name: str, content: bytes) -> Download:
        download = Download(hashed_name(f"{name}.pack", content), len(content))
        self.files[f"{FOLDER}/{download.name}"] = self.cache.put(content)
        return download

    def put_used(self, name: str, used: Sequence[Used]) -> list[Download]:
        index = {module: entry for some in used for module, entry in some.modules.items()}
        files = {path: content for some in used for path, content in some.files.items()}
        bytecode = {module: entry.bytecode or b"" for module, entry in index.items()}
        for chunk in chunks(bytecode, _BYTES_AT_ONCE):
            files |= index_file(f"{name} {min(chunk)}", {module: index[module] for module in chunk})
        return [self.put(name, pack(chunk)) for chunk in chunks(files, _BYTES_AT_ONCE)]


def prepared(library: Library, context: Context) -> Record[Prepared]:
    """With the library's site files, in the course's cache."""

    def copy() -> Record[Prepared]:
        shared = Cache(user_cache() / "libraries")
        record = _prepared_once(library, replace(context, cache=shared))
        for blob in record.files.values():
            context.cache.put(shared.read(blob))
        return record

    return context.cache.remember(_key(library), copy, Prepared)


def _key(library: Library) -> str:
    needs = [_key(other) for other in library.needs]
    return digest("library", library.name, library.version(), needs, of_tool("runtime"))


def _prepared_once(library: Library, context: Context) -> Record[Prepared]:
    key = _key(library)
    context.cache.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(context.cache.folder / f"{key}.lock"):
        return context.cache.remember(key, lambda: _split(library, context), Prepared)


def _split(library: Library, context: Context) -> Record[Prepared]:
    contents = library.contents(context)
    files = _with_packages_marked(contents.files)
    packer = Packer(
        context.cache, {p: context.cache.put(c) for p, c in contents.site_files.items()}
    )
    # Python itself is there before any import could ask for it.
    modules = () if contents.engine else tuple(sorted(library.modules))
    part = Part(library.name, digest(library.version())[:8], (), modules, library.imports)
    used = (
        _import(library, files, part, contents.engine, packer, context) if library.imports else []
    )

    first = {path for some in used for path in some.files}
    if not library.introspects:
        first |= {entry.path for some in used for entry in some.modules.values()}
    rest = {path: content for path, content in files.items() if path not in first}
    pack_of: dict[str, str] = {}
    for chunk in chunks(rest, _BYTES_ON_DEMAND):
        pack_of |= dict.fromkeys(chunk, packer.put(f"{library.name}-more", pack(chunk)).name)
    listing = packer.put(library.name, _listing(library, files, pack_of, {}))
    part = replace(part, packs=(listing, *packer.put_used(library.name, used)))
    on_demand = tuple(sorted(set(pack_of.values())))
    return Record(Prepared(part, contents.engine, on_demand), packer.files)


def _with_packages_marked(files: dict[str, bytes]) -> dict[str, bytes]:
    """Gives each namespace package an `__init__.py`, since only the index is searched."""
    names = {
        name for path in files if path.startswith(SITE_PACKAGES) if (name := module_name(path))
    }
    parents = {name[:end] for name in names for end, letter in enumerate(name) if letter == "."}
    marks = (f"{SITE_PACKAGES}/{name.replace('.', '/')}/__init__.py" for name in parents - names)
    return files | dict.fromkeys(marks, b"")


def _listing(
    library: Library,
    paths: Collection[str],
    pack_of: Mapping[str, str],
    held: Mapping[str, bytes],
    level: int = 6,
) -> bytes:
    """A pack that tells where each module and file of the library is."""
    optimize = 0 if library.introspects else 2
    # An extension wins over a source of the same name.
    named = {module_name(path): path for path in sorted(paths, key=lambda p: p.endswith(".so"))}
    index = {name: Module(p, pack_of.get(p, ""), optimize) for name, p in named.items() if name}
    sources = {entry.path for entry in index.values() if entry.path.endswith(".py")}
    elsewhere = {p: pack_of[p] for p in pack_of if library.introspects or p not in sources}
    return pack({**held, **index_file(library.name, index)}, elsewhere=elsewhere, level=level)


def _import(
    library: Library,
    files: dict[str, bytes],
    part: Part,
    engine: Engine | None,
    packer: Packer,
    context: Context,
) -> list[Used]:
    """What the library's imports use, of itself and of the standard library."""
    needs = [_prepared_once(other, context) for other in library.needs]
    context.say(f"Preparing {library.name} for the browser (once on this machine)")
    with TemporaryDirectory(prefix="course-library-") as temporary:
        whole, listing = Path(temporary, "whole.pack"), Path(temporary, "listing.pack")
        whole.write_bytes(pack(files, level=0))
        # Python can fetch nothing until it has started.
        held = files if engine else {}
        listing.write_bytes(_listing(library, files, dict.fromkeys(files, whole.name), held, 0))
        parts = [
            replace(record.data.part, at_start=not record.data.part.modules) for record in needs
        ]
        parts.append(replace(part, packs=(Download(listing.name, listing.stat().st_size),)))
        engine = engine or needs[0].data.engine
        assert engine
        # Column numbers only serve tracebacks, and would be a fifth of the bytecode.
        launch = Launch(engine, tuple(parts), environment={"PYTHONNODEBUGRANGES": "1"})
        blobs = packer.files | {
            path: blob for record in needs for path, blob in record.files.items()
        }
        available = {path: context.cache.path(blob) for path, blob in blobs.items()}
        available |= {whole.name: whole, listing.name: listing}
        with deno.worker(available, context, None) as child:
            try:
                child.ask(_SECONDS_TO_PREPARE, launch=launch)
                answer, compiled = (
                    child.ask(_SECONDS_TO_PREPARE, target=f"course_packing:{name}", argument="0")
                    for name in ("used", "compiled_in_imports")
                )
            except CallFailed as failure:
                cause = f"{library.name} does not run in Pyodide: {failure}"
                raise CourseError(cause) from failure
    wanted = {whole.name, *(needs[0].data.on_demand if needs else ())}
    used = msgspec.json.decode(answer, type=dict[str, Used])
    results = Used({}, msgspec.json.decode(compiled, type=dict[str, bytes]))
    return [*(some for name, some in used.items() if name in wanted), results]
