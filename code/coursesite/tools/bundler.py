"""Bundles this package's ES modules and style sheets, with the esbuild that comes with Quarto."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from coursesite.cache import Cache, Record, digest, digest_bytes, write_whole
from coursesite.errors import CourseError
from coursesite.fingerprints import PACKAGE, files_under, of_tool
from coursesite.tools.deno import quarto_tool
from coursesite.tools.npm import Pins
from coursesite.tools.processes import run

FOLDER = "runtime"
"""Where the site keeps our files and third parties', named by their content."""
PROGRAMS = "programs"
"""Where it keeps the course's own code and data, which go when their page does."""
_SOURCES = (".js", ".mjs", ".cjs", ".json", ".css", ".woff2", ".svg")
_OPTIONS = (
    *("--bundle", "--minify", "--log-level=error", "--metafile=made.json", "--outdir=made"),
    *("--target=safari16.4,firefox115,chrome111", "--entry-names=[name]-[hash]"),
    *("--loader:.woff2=file", "--loader:.svg=dataurl"),
)


@dataclass(frozen=True)
class Bundled:
    paths: dict[str, str]
    """The name of an entry, such as "lab.js" -> its path from the site's root."""
    files: dict[str, str]
    """Path from the site's root -> digest in the cache. Shared chunks and licences are in it."""


def bundle(
    *entries: Path,
    cache: Cache,
    packages: Path | None = None,
    classic: bool = False,
    say: Callable[[str], None] = print,
) -> Bundled:
    """Entries that are bundled together share one copy of any module that they both import.

    `packages` is a file of `npm.Pins`. A `classic` script loads without `type="module"`, so it can
    run before the page is painted; each holds its own copy of what it imports.
    """
    names = [entry.relative_to(PACKAGE).as_posix() for entry in entries]

    def make() -> Record[dict[str, str]]:
        with TemporaryDirectory(prefix="course-bundle-") as temporary:
            folder = Path(temporary)
            contents = _lay_out(folder, Pins.read(packages) if packages else None, say)
            made = _esbuild(folder, names, classic)
            contents |= {f"{FOLDER}/{name}": (folder / "made" / name).read_bytes() for name in made}
        paths = {Path(entry).name: f"{FOLDER}/{n}" for n, entry in made.items() if entry in names}
        return Record(paths, {path: cache.put(content) for path, content in contents.items()})

    key = digest("bundle", names, packages and packages.name, classic, of_tool())
    record = cache.remember(key, make, dict[str, str])
    return Bundled(record.data, record.files)


def hashed_name(name: str, content: bytes) -> str:
    stem, _, suffix = name.rpartition(".")
    return f"{stem}-{digest_bytes(content)[:12]}.{suffix}"


def _lay_out(folder: Path, pins: Pins | None, say: Callable[[str], None]) -> dict[str, bytes]:
    """Copies the sources, since esbuild's names depend on their paths. Gives the licences."""
    for path in files_under(PACKAGE):
        if path.suffix in _SOURCES:
            write_whole(folder / path.relative_to(PACKAGE), path.read_bytes())
    if not pins:
        return {}
    files = pins.files(say)
    for name, content in files.items():
        if name.endswith(_SOURCES):
            write_whole(folder / "node_modules" / name, content)
    return {f"licences/{pins.name.lower()}.txt": pins.licences(files)}


def _esbuild(folder: Path, entries: list[str], classic: bool) -> dict[str, str]:
    """Each file that it wrote -> the entry that it came from."""
    form = ["--format=iife"] if classic else ["--format=esm", "--splitting"]
    command = [quarto_tool("esbuild"), *entries, *_OPTIONS, *form]
    result = run(command, folder=folder)
    if result.code:
        raise CourseError(f"{', '.join(entries)} could not be bundled.\n{result.log.strip()}")
    outputs = json.loads((folder / "made.json").read_bytes())["outputs"]
    return {Path(path).name: about.get("entryPoint", "") for path, about in outputs.items()}
