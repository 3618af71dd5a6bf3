"""Reads a Quarto book as a website whose sidebar holds its chapters."""

from dataclasses import dataclass
from typing import Any

from coursesite.reading.layers import as_list
from coursesite.reading.paths import resolve

# What a book says of itself on its first page.
TITLE_KEYS = ("title", "subtitle", "author", "date", "date-format", "abstract", "description")
WEBSITE_KEYS = (
    *("title", "description", "favicon", "site-url", "site-path", "navbar", "sidebar", "search"),
    *("repo-url", "repo-subdir", "repo-branch", "repo-actions", "repo-link-target", "issue-url"),
    *("open-graph", "twitter-card", "image", "margin-header", "margin-footer", "body-header"),
    *("body-footer", "page-footer", "page-navigation", "bread-crumbs", "reader-mode", "comments"),
    *("google-analytics", "cookie-consent", "other-links", "code-links", "announcement"),
)


@dataclass(frozen=True)
class Book:
    chapters: tuple[str, ...]
    appendices: tuple[str, ...]
    parts: tuple[str, ...]
    """The pages that open parts."""
    website: dict[str, Any]
    title_page: dict[str, Any]
    cover: str

    @property
    def paths(self) -> tuple[str, ...]:
        return (*self.chapters, *self.appendices, *self.parts)


def read_book(book: dict[str, Any], appendices_title: str) -> Book:
    chapters = [*as_list(book.get("chapters")), *as_list(book.get("references"))]
    appendices = as_list(book.get("appendices"))
    contents = _sidebar(chapters)
    if appendices:
        contents.append({"section": appendices_title, "contents": _sidebar(appendices)})
    website = {key: value for key, value in book.items() if key in WEBSITE_KEYS}
    sidebar = website["sidebar"] if isinstance(website.get("sidebar"), dict) else {}
    if "repo-url" in book:
        tool = {"icon": "git", "href": book["repo-url"], "aria-label": book["repo-url"]}
        sidebar = sidebar | {"tools": [tool, *as_list(sidebar.get("tools"))]}
    parts = (item.get("part", "") for item in chapters + appendices if isinstance(item, dict))
    return Book(
        _files(chapters),
        _files(appendices),
        _files(list(parts)),
        website | {"sidebar": sidebar | {"contents": contents}},
        {key: value for key, value in book.items() if key in TITLE_KEYS},
        str(book.get("cover-image", "")),
    )


def _sidebar(items: list[Any]) -> list[Any]:
    return [
        {"section": item["part"], "contents": _sidebar(as_list(item.get("chapters")))}
        if isinstance(item, dict) and "part" in item
        else item
        for item in items
    ]


def _files(items: list[Any]) -> tuple[str, ...]:
    found: list[str] = []
    for item in items:
        if isinstance(item, dict):
            found += _files(as_list(item.get("chapters") or item.get("href") or item.get("file")))
        elif str(item).lower().endswith((".qmd", ".md", ".ipynb")) and "://" not in item:
            found.append(resolve("", item))
    return tuple(found)
