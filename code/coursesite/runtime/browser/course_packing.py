"""Tells the build what a run has used, so that it can pack that for the page."""

import binascii
import importlib.util
import marshal
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import course_compiled
import course_worker
from sitecustomize import compiled, finder

_UNCHECKED_PYC = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
_READ_BEFORE_THE_FINDER = ("encodings", "encodings.aliases", "encodings.utf_8", "sitecustomize")


def imported(_: None) -> list[str]:
    return sorted({name.partition(".")[0] for name in sys.modules})


def used(_: None) -> dict[str, Any]:
    """For each pack that is fetched on demand, `Used` in libraries.py."""
    packs: dict[str, Any] = {}

    def of(pack: str) -> Any:
        return packs.setdefault(pack, {"modules": {}, "files": {}})

    reads = Counter(map(tuple, course_worker.opened().to_py()))
    for name, code in finder.from_source.items():
        path, pack, optimize, _ = finder.index[name]
        reads[path, pack] -= 1  # To compile it.
        if name != __name__:
            of(pack)["modules"][name] = (path, "", optimize, _text(code))
    for path, pack in +reads:
        of(pack)["files"][path] = _text(Path(path).read_bytes())
    for name in _READ_BEFORE_THE_FINDER:
        if (path := sys.modules[name].__file__ or "").endswith(".py"):
            code = _UNCHECKED_PYC + compiled(path, path, optimize=2)
            of(finder.index[name][1])["files"][f"{path}c"] = _text(code)
    return packs


def bytecode(paths: list[str]) -> dict[str, str]:
    """For the program's own modules, which keep their docstrings."""
    return {
        importlib.util.cache_from_source(path): _text(_UNCHECKED_PYC + compiled(path, path))
        for path in paths
    }


def compiled_in_imports(_: None) -> dict[str, str]:
    content = marshal.dumps(course_compiled.new)
    return {f"{course_compiled.FOLDER}/{binascii.crc32(content)}": _text(content)}


def _text(content: bytes) -> str:
    return binascii.b2a_base64(content, newline=False).decode()
