"""Finds the files that a text names, in Markdown, HTML, CSS, scripts or settings."""

import html
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from coursesite.reading.links import find_definitions, find_links
from coursesite.reading.paths import local_address, resolve

_HTML = (".html", ".htm")
_SCANNED = (*_HTML, ".css", ".scss", ".js", ".mjs", ".lua", ".typ", ".yml", ".yaml", ".csl")
_MAX_SCANNED_BYTES = 20 * 2**20
_TAG = re.compile(r"""<[a-z][\w-]*\s((?:"[^"<]*"|'[^'<]*'|[^<>])*+)>""", re.I)
_ADDRESS_ATTRIBUTE = re.compile(
    r"(data-|xlink:)?(href|src|srcset)|poster|data|data-background(-image|-video|-iframe)?"
)
# Names in languages that we don't parse. One pattern a delimiter, because an apostrophe in
# prose must not hide what follows it.
_STRINGS = [
    re.compile(pattern)
    for pattern in (
        r'"([^"\n]{1,250}\.\w{1,12})(?:[?#][^"\n]{0,99})?\\?"',
        r"'([^'\n]{1,250}\.\w{1,12})(?:[?#][^'\n]{0,99})?'",
        r"""(?:url\(|=|: |- |\{\{<\s*\w+\s+)([^\s"'<>(){}?#]{1,250}\.\w{1,12})""",
    )
]


def candidates(text: str, page: str) -> set[str]:
    """Paths from the root that Markdown or settings at `page` may mean. Most name nothing."""
    return linked_from(text, page) | in_strings(text, page)


def linked_from(text: str, page: str) -> set[str]:
    """Paths from the root that the links, images and HTML tags of Markdown lead to."""
    links = [*find_links(text), *find_definitions(text).values()]
    # Each as an empty element, since a <script> without its end would swallow the others.
    tags = _elements("".join(f"<br {attributes}>" for attributes in _TAG.findall(text)))
    return _paths([*(link.target for link in links), *_addresses(tags)], page)


def in_strings(text: str, page: str) -> set[str]:
    """Paths from the root that a script, a style sheet or settings at `page` may mean."""
    names = {name for pattern in _STRINGS for name in pattern.findall(text) if "://" not in name}
    return {resolve(page, name) for name in names} | _paths(map(html.unescape, names), page)


def in_html(text: str, page: str) -> set[str]:
    """Paths from the root that a built page may load or link to. Its prose names nothing."""
    elements = _elements(text)
    code = [element.text or "" for element in elements if element.tag in ("script", "style")]
    values = [value for element in elements for value in element.values() if "." in value]
    names = [*_addresses(elements), *(value for value in values if len(value) < 500)]
    return _paths(names, page) | in_strings("\n".join(code + values), page)


def add_linked_files(site: Path, pages: Iterable[str], root: Path, usable: Collection[str]) -> None:
    """Copies from `root` what built pages link to and Quarto overlooked, as in a `srcset`."""
    mentions = Mentions(root, usable.__contains__)
    for page in pages:
        if page.endswith(_HTML) and (site / page).is_file():
            elements = _elements((site / page).read_text(encoding="utf-8", errors="replace"))
            linked = filter(usable.__contains__, _paths(_addresses(elements), page))
            for path in mentions.closure(linked):
                if not (site / path).exists():
                    (site / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(root / path, site / path)


class Mentions:
    """Follows names from file to file below one root."""

    def __init__(self, root: Path, exists: Callable[[str], bool]) -> None:
        self._root, self._exists = root, exists
        self._named_by: dict[str, set[str]] = {}

    def in_text(self, text: str, page: str) -> set[str]:
        return self.closure(filter(self._exists, candidates(text, page)))

    def closure(self, paths: Iterable[str], allowed: Callable[[str], bool] = bool) -> set[str]:
        found, pending = set(), list(paths)
        while pending:
            if (path := pending.pop()) not in found and allowed(path):
                found.add(path)
                pending += self._named(path)
        return found

    def _named(self, path: str) -> set[str]:
        if path not in self._named_by:
            file, names = self._root / path, set()
            if path.lower().endswith(_SCANNED):
                text = file.read_text(encoding="utf-8", errors="replace")
                if path.lower().endswith(_HTML):
                    names = in_html(text, path)
                elif path.lower().endswith((".yml", ".yaml")):
                    names = candidates(text, path)
                elif len(text) <= _MAX_SCANNED_BYTES:
                    names = in_strings(text, path)
            self._named_by[path] = set(filter(self._exists, names))
        return self._named_by[path]


def _elements(text: str) -> list[Any]:
    if not text:
        return []
    from lxml import etree

    tree = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    return [] if tree is None else list(tree.iter(etree.Element))


def _addresses(elements: list[Any]) -> Iterator[str]:
    for element in elements:
        for name, value in element.items():
            if _ADDRESS_ATTRIBUTE.fullmatch(name):
                # Settings hold HTML as JSON, with a backslash before each quote.
                yield value.strip('\\"')
                if name.endswith(("srcset", "video")):
                    yield from re.split(r"[\s,]+", value)


def _paths(addresses: Iterable[str], page: str) -> set[str]:
    return {found.path for address in set(addresses) if (found := local_address(page, address))}
