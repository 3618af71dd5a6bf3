"""Keeps Quarto's compiled themes between runs.

Quarto compiles Bootstrap afresh on every run, which takes longer than rendering a page. It finds
its own results by a hash of their input, so at worst a kept folder is of no use.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coursesite.cache import Cache, Record
from coursesite.fingerprints import files_under
from coursesite.tools.quarto import find_quarto, user_cache


@contextmanager
def kept_stylesheets(stage: Path, key: str) -> Iterator[dict[str, str]]:
    """Yields the variables that lead Quarto and the engine to a private copy."""
    cache, folder = Cache(user_cache() / "stylesheets"), stage / ".course/stylesheets"
    (folder / "session").mkdir(parents=True)
    kept = (cache.load(key) or Record()).files
    cache.export(kept, folder)
    yield {
        "COURSE_STYLESHEETS": str(folder / "session"),
        **private_user_cache(folder, sys.platform),
        "DENO_DIR": str(user_cache() / "deno"),
        "TYPST_PACKAGE_CACHE_PATH": str(user_cache() / "typst"),
    }
    written = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
    now = {
        name: path for name, path in written.items() if {"session", "sass"} & set(name.split("/"))
    }
    if any(name.endswith(".css") and name not in kept for name in now):
        files = {name: cache.put(path.read_bytes()) for name, path in now.items()}
        cache.save(key, Record(files=files))


def private_user_cache(folder: Path, platform: str) -> dict[str, str]:
    """Quarto rewrites the files of its user cache as it reads them, so runs must not share it."""
    if platform == "win32":
        return {"LOCALAPPDATA": str(folder)}
    if platform == "darwin":
        # Typst looks for the user's fonts below HOME too.
        fonts = [find_quarto().environment.get("TYPST_FONT_PATHS"), f"{Path.home()}/Library/Fonts"]
        return {"HOME": str(folder), "TYPST_FONT_PATHS": ":".join(filter(None, fonts))}
    return {"XDG_CACHE_HOME": str(folder)}
