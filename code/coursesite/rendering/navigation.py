"""The navigation, by built file and title, so that Quarto needs no other page to render one."""

import posixpath
import re
from collections.abc import Iterable
from typing import Any

from coursesite.reading.layers import as_list, names_file
from coursesite.reading.links import Link, replace_links
from coursesite.reading.pages import Page
from coursesite.reading.paths import local_address, resolve
from coursesite.reading.patterns import matching
from coursesite.reading.text import folded, read_text
from coursesite.rendering.chapters import chapter_numbers
from coursesite.visibility.audience import Edition

_TARGET_KEYS = ("href", "file", "url", "section")
_AROUND_PAGES = ("body-header", "body-footer", "margin-header", "margin-footer")
_TEXT_KEYS = ("left", "center", "right", "content", "text", "page-footer", "footer", "subtitle")


def title_markdown(title: str) -> str:
    """A title may hold maths, code and emphasis. Nothing in it is HTML, a citation or a list."""
    pattern = r"(`[^`]*`|\$\S[^$]*\$|\{\{<.*?>\}\})|[<>@&\[\]]|^[#+-]"
    # As entities, because Quarto also puts titles into HTML without passing them through Pandoc.
    escaped = re.sub(pattern, lambda match: match[1] or f"&#{ord(match[0])};", title)
    return _no_list(escaped)


def page_title(page: Page, edition: Edition) -> str:
    if edition.course.settings.as_quarto and page.heading.written:
        return _no_list(page.title)
    return title_markdown(page.title)


def _no_list(text: str) -> str:
    return re.sub(r"^(\w{1,4})([.)]) ", lambda match: f"{match[1]}&#{ord(match[2])}; ", text)


class Navigation:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._numbers = chapter_numbers(edition.course)
        self._pages = {
            folded(path): (page, page.output() if path == page.path else path)
            for page in edition.course.pages
            for path in (*page.outputs.values(), page.path)
        }

    def by_folder(self) -> list[dict[str, Any]]:
        """Ours, for a course without a sidebar of its own."""
        words = self._edition.course.settings.words
        titles = {"lectures": words("Lectures"), "labs": words("Labs")}
        sections: dict[str, list[dict[str, Any]]] = {"": [], "lectures": [], "labs": []}
        for page in sorted(self._edition.pages, key=lambda page: page.stem != "index"):
            if page.stem != "404":
                text = words("Home") if page.stem == "index" else ""
                sections.setdefault(page.section, []).append(self._entry(page, text))
        return sections.pop("") + [
            {"section": title_markdown(titles.get(name, name.capitalize())), "contents": entries}
            for name, entries in sections.items()
            if entries
        ]

    def linked(self, value: Any, page: str = "", key: str = "") -> Any:
        """The instructor's settings, with sources led to built files and hidden pages dropped."""
        if key == "contents" and isinstance(value, str):
            return self._automatic(["/"] if value == "auto" else [value])
        if isinstance(value, list):
            return [entry for item in value for entry in self._item(item, page)]
        if isinstance(value, dict):
            return {name: self.linked(item, page, name) for name, item in value.items()}
        if isinstance(value, str) and key == "logo-href":
            return self.built_addresses([value], page).get(value, f".{value}")[1:]
        if isinstance(value, str) and key in _AROUND_PAGES:
            return self.in_text(self._text_or_file(value), page)
        if isinstance(value, str) and key in _TEXT_KEYS:
            return self.in_text(value, page)
        return value

    def in_text(self, text: str, page: str) -> str:
        def led(link: Link) -> str | None:
            built = self.built_addresses([link.target], page).get(link.target)
            if built is None:
                return None
            return link.markdown(f"<{built if page else built[1:]}>") if built else link.label

        return replace_links(text, led)

    def built_addresses(self, addresses: Iterable[str], page: str) -> dict[str, str]:
        """For those that mean a page's source or a hidden page; empty for the hidden."""
        built = {}
        for typed in addresses:
            address = local_address(page, typed)
            if address and (found := self._pages.get(folded(address.path))):
                if not self._edition.shows(found[0]):
                    built[typed] = ""
                elif found[1] != address.path:
                    # Spelt as Quarto does when it renders both pages in one run.
                    built[typed] = ("../" * page.count("/") or "./") + found[1] + address.rest
        return built

    def _text_or_file(self, value: str) -> str:
        """Quarto is given no Markdown file but the pages that it renders."""
        course, path = self._edition.course, resolve("", value)
        if not (path.lower().endswith((".md", ".qmd")) and names_file(course.root, path)):
            return value
        if (page := self._edition.by_path.get(path)) and not self._edition.shows(page):
            return ""
        return re.sub(r"(?s)<!--.*?-->", "", read_text(course.root, path))

    def _item(self, item: Any, page: str) -> list[Any]:
        given = dict(item) if isinstance(item, dict) else {"href": item}
        if "auto" in given:
            return self._automatic(["/"] if given["auto"] is True else as_list(given["auto"]))
        for key in _TARGET_KEYS:
            address = local_address(page, str(given.get(key, "")))
            if address and (found := self._pages.get(folded(address.path))):
                break
        else:
            return [self.linked(item, page)]
        del given[key]
        given = self.linked(given, page)
        if not self._edition.shows(found[0]):
            return (
                [given] if key != "section" and "contents" in given else given.get("contents", [])
            )
        entry = self._entry(found[0], given.pop("text", ""), found[1] + address.rest)
        if "icon" in given and "text" not in item:
            entry["aria-label"] = entry.pop("text")
        if key == "section" or "section" in given:
            entry["section"] = entry.pop("text", "")
        return [entry | given]

    def _entry(self, page: Page, text: str = "", address: str = "") -> dict[str, Any]:
        if not text:
            text = page_title(page, self._edition)
            if page.path in self._numbers and page.options.get("number-sections", True):
                text = f"{self._numbers[page.path]}\N{NO-BREAK SPACE} {text}"
        remark = self._edition.withheld(page)
        return {
            "text": f"{text} ({remark})" if remark else text,
            "href": f"/{address or page.output()}",
        }

    def _automatic(self, patterns: list[str]) -> list[dict[str, Any]]:
        """As Quarto's `auto`: a section for each folder, and pages by `order`, then by name."""
        paths = set(matching(patterns, (page.path for page in self._edition.pages)))
        pages = [
            p for p in self._edition.pages if p.path in paths and p.stem not in ("index", "404")
        ]
        pages.sort(key=lambda page: (_order(page), page.path))
        top = posixpath.commonpath([posixpath.dirname(p.path) for p in pages]) if pages else ""
        return self._tree(pages, f"{top}/" if top else "")

    def _tree(self, pages: list[Page], folder: str) -> list[dict[str, Any]]:
        groups: dict[str, list[Page]] = {}
        for page in pages:
            name, slash, _ = page.path.removeprefix(folder).partition("/")
            groups.setdefault(name + slash, []).append(page)
        entries = []
        for name, members in groups.items():
            if not name.endswith("/"):
                entries.append(self._entry(members[0]))
                continue
            index = next((page for page in members if page.stem == f"{folder}{name}index"), None)
            words = re.sub(r"[-_]+", " ", name[:-1]).title()
            entry = self._entry(index) if index else {"text": title_markdown(words)}
            if contents := self._tree([p for p in members if p is not index], folder + name):
                entry |= {"section": entry.pop("text"), "contents": contents}
            entries.append(entry)
        return entries


def _order(page: Page) -> float:
    order = page.front.get("order")
    return order if isinstance(order, int | float) else float("inf")
