"""A book's numbers and its references between chapters, each of which is rendered alone."""

import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import msgspec

from coursesite.reading.course import Course
from coursesite.reading.layers import as_list
from coursesite.reading.pages import Page
from coursesite.reading.paths import address_from, resolve
from coursesite.reading.source import with_includes
from coursesite.reading.text import read_text
from coursesite.visibility.audience import Edition

_KINDS = "fig|tbl|eq|sec|lst|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg|nte|tip|wrn|imp|cau"
_LABEL = re.compile(rf"""(?:[{{ ]#|\blabel: *["']?)((?:{_KINDS})-[\w-]+)""")
_CITED = re.compile(r"@(\w[\w:./-]*\w)")
# chapters.lua writes these, with words that serve where the number can't be had.
_BLANK = re.compile(r'<span data-course-label="([\w-]+)">[^<]*</span>')


def chapter_numbers(course: Course) -> dict[str, str]:
    """Hidden chapters count, so that a release changes no number."""
    if not (book := course.settings.book):
        return {}
    numbered = {page.path for page in course.pages if page.heading.numbered}
    chapters = [path for path in book.chapters if path in numbered]
    appendices = [path for path in book.appendices if path in numbered]
    numbers = {path: str(number) for number, path in enumerate(chapters, 1)}
    return numbers | dict(zip(appendices, ascii_uppercase, strict=False))


class Chapters:
    def __init__(self, edition: Edition) -> None:
        self._course = course = edition.course
        self._numbers = chapter_numbers(course)
        self._owners: dict[str, Page] = {}
        self._cited: set[str] = set()
        for page in edition.pages if course.settings.book else ():
            text = "\n".join(
                line.text for line in with_includes(course.root, page.path, page.lines)
            )
            self._owners |= dict.fromkeys([*_LABEL.findall(text), page.heading.id], page)
            self._cited.update(_CITED.findall(text))

    def front_matter(self, page: Page, title: str, text: str) -> dict[str, Any]:
        """What a page gains by its place in the book."""
        if not (book := self._course.settings.book) or page.path not in book.paths:
            return {}
        front: dict[str, Any] = {"number-sections": False}
        if number := self._numbers.get(page.path):
            lettered = number in ascii_uppercase
            offset = ascii_uppercase.index(number) + 1 if lettered else int(number)
            shown = page.options.get("number-sections", True)
            front = {
                "number-sections": shown,
                "number-offset": [offset],
                "crossref": {"chapters": True},
                "title": f"{number}\N{NO-BREAK SPACE} {title}" if shown else title,
            }
            if lettered:  # Quarto keeps this option for itself, and refuses it from an author.
                front["crossref"]["chapters-alpha"], front["validate-yaml"] = True, False
        if page.stem == "index":
            front["course-cover"] = book.cover
            if "title" in book.title_page:
                front["course-heading"] = front.get("title", title) if page.heading.written else ""
                front["title"] = book.title_page["title"]
        if re.search(r"\{ *#refs\b", text):
            front["nocite"] = ", ".join(f"@{key}" for key in sorted(self._cited & self._keys()))
        front["course-chapter"] = True
        labels = {name[:1].lower() + name[1:] for name in _CITED.findall(text)}
        front["course-labels"] = {
            label: self._described(label, page)
            for label in sorted(labels & self._owners.keys())
            if self._owners[label] is not page or label == page.heading.id
        }
        return {key: value for key, value in front.items() if value not in ("", {})}

    def _described(self, label: str, page: Page) -> dict[str, Any]:
        owner = self._owners[label]
        number = self._numbers.get(owner.path, "")
        is_chapter = label == owner.heading.id
        return {
            "address": address_from(page.path, owner.output())
            + ("" if is_chapter else f"#{label}"),
            "title": owner.title,
            "chapter": is_chapter,
            "number": number if owner.options.get("number-sections", True) else "",
        }

    def _keys(self) -> set[str]:
        names = as_list(self._course.settings.quarto.get("bibliography"))
        paths = [resolve("", name) for name in names if (self._course.root / name).is_file()]
        text = "\n".join(read_text(self._course.root, path) for path in paths)
        return set(re.findall(r"""(?:@\w+ *\{|\bid"?:)\s*"?([^\s",]+)""", text))


@dataclass(frozen=True)
class _Order:
    number: int = 0
    section: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _Entry:
    key: str
    order: _Order
    parent: str = ""
    caption: str = ""


@dataclass(frozen=True)
class _Index:
    entries: list[_Entry]


def label_numbers(stage: Path, source: str, output: str, front: dict[str, Any]) -> dict[str, str]:
    """Label -> number, from the index that Quarto wrote while it rendered a chapter."""
    folder = stage / ".quarto/xref"
    files = msgspec.json.decode((folder / "INDEX").read_bytes(), type=dict[str, dict[str, str]])
    file = folder / files[source][Path(output).name]
    entries = msgspec.json.decode(file.read_bytes(), type=_Index).entries if file.is_file() else []
    chapter = [str(number) for number in front.get("number-offset", ())]
    if chapter and "chapters-alpha" in front["crossref"]:
        chapter = [ascii_uppercase[int(chapter[0]) - 1]]
    numbers = {}
    for entry in sorted(entries, key=lambda entry: bool(entry.parent)):
        if entry.key.startswith("sec-"):
            levels = [str(level) for level in entry.order.section[1:] if level]
            numbered = front.get("number-sections")
            numbers[entry.key] = ".".join(chapter + levels) if numbered else f"“{entry.caption}”"
        elif entry.parent in numbers:
            letter = ascii_uppercase[(entry.order.number - 1) % 26].lower()
            numbers[entry.key] = f"{numbers[entry.parent]} ({letter})"
        else:
            numbers[entry.key] = ".".join([*chapter, str(entry.order.number)])
    return numbers


def with_numbers(page: str, numbers: dict[str, str]) -> str:
    return _BLANK.sub(
        lambda match: escape(numbers[match[1]]) if match[1] in numbers else match[0], page
    )
