"""Where a path or an address on a page leads, and which files stay private."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from coursesite.reading.text import folded

_OUTSIDE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)
_PAGE_SOURCES = (".qmd", ".md", ".rmd", ".ipynb")
_SETTINGS = re.compile(r"(_quarto([-.].*)?|_?schedule)\.ya?ml(\.local)?|_environment.*")


@dataclass(frozen=True)
class Address:
    path: str
    """From the course's root."""
    rest: str = ""
    """The query and the fragment, with their signs."""


def resolve(page: str, typed: str) -> str:
    """The path from the root that a file at `page` means. A leading slash is the root.

    A path that leaves the course keeps its `..`.
    """
    path = posixpath.join("/", posixpath.dirname(page), typed.strip().replace("\\", "/"))
    return posixpath.normpath(path.lstrip("/"))


def local_address(page: str, address: str) -> Address | None:
    """Where a link on `page` leads. None for another site, or a place on the page itself."""
    typed = re.split("[#?]", address, maxsplit=1)[0]
    if not typed.strip() or _OUTSIDE.match(typed.strip()):
        return None
    return Address(resolve(page, unquote(typed)), address[len(typed) :].strip())


def address_from(page: str, path: str) -> str:
    """What a link on `page` says to reach `path`."""
    return quote(posixpath.relpath(f"/{path}", f"/{posixpath.dirname(page)}"))


def is_private(path: str) -> bool:
    """Whether a file may hold hidden text or secrets, so that it is never published as it is."""
    path = folded(path)
    return (
        path.endswith(_PAGE_SOURCES)
        or bool(_SETTINGS.fullmatch(path))
        or any(part.startswith(".") for part in path.split("/"))
    )
