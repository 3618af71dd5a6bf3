"""The one archive format that the browser downloads. `browser/files.js` unpacks it.

A pack is the gzip of a line of JSON, which lists [path, size], followed by the contents. In place
of a size, an entry may name another pack, which is fetched when that file is first opened. We
compress packs ourselves, because static hosts do not compress files of an unknown type.
"""

import json
import marshal
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from coursesite.runtime.versions import SITE_PACKAGES, STDLIB

_GZIP = 31


class Module(NamedTuple):
    """An entry in the index that `browser/sitecustomize.py` imports from."""

    path: str
    pack: str = ""
    """To fetch if the source is needed."""
    optimize: int = 0
    bytecode: bytes | None = None


def pack(
    files: Mapping[str, bytes], *, elsewhere: Mapping[str, str] | None = None, level: int = 6
) -> bytes:
    """`elsewhere` gives, for the path of each file that is left out, the pack that has it."""
    paths = sorted(files)
    listing = [*((path, len(files[path])) for path in paths), *sorted((elsewhere or {}).items())]
    parts = [json.dumps(listing).encode(), b"\n", *(files[path] for path in paths)]
    return zlib.compress(b"".join(parts), level, _GZIP)


def index_file(name: str, index: Mapping[str, Module]) -> dict[str, bytes]:
    # Every Python reads format 2, and its bytes do not depend on reference counts.
    return {f"/indexes/{name}": marshal.dumps({n: tuple(index[n]) for n in sorted(index)}, 2)}


def module_name(path: str) -> str | None:
    """The module that a library's file holds, if it holds one."""
    if not (path.startswith(STDLIB) and path.endswith((".py", ".so"))):
        return None
    *folders, file = path.removeprefix(SITE_PACKAGES).removeprefix(STDLIB).lstrip("/").split("/")
    if not all(folder.isidentifier() for folder in folders):
        return None
    return ".".join([*folders, file.split(".")[0]]).removesuffix(".__init__")


def chunks(files: Mapping[str, bytes], size: int) -> Iterator[dict[str, bytes]]:
    """Neighbouring files together, so that one request brings most of a package."""
    chunk: dict[str, bytes] = {}
    held = 0
    for path in sorted(files):
        if chunk and held + len(files[path]) > size:
            yield chunk
            chunk, held = {}, 0
        chunk[path] = files[path]
        held += len(files[path])
    if chunk:
        yield chunk
