"""Tells when what a reader sees of one page has changed."""

from coursesite.cache import Cache, digest
from coursesite.rendering.mentions import in_html

_ONLY_LINKED = (".html", ".pdf", ".ipynb", ".ics", ".json")


def page_version(path: str, files: dict[str, str], cache: Cache) -> str:
    """A digest of a page and of the figures, scripts and styles that it shows."""
    if path not in files:
        return ""
    return digest(files[path], shown_files(path, files, cache))


def shown_files(path: str, files: dict[str, str], cache: Cache) -> dict[str, str]:
    named = in_html(cache.read(files[path]).decode(errors="replace"), path)
    return {
        name: files[name] for name in named if name in files and not name.endswith(_ONLY_LINKED)
    }
