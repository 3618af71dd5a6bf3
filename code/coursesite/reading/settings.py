"""Reads _quarto.yml: our settings under `course`, and the rest for Quarto."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.language import Words
from coursesite.reading.book import Book, read_book
from coursesite.reading.formats import for_quarto
from coursesite.reading.layers import FILE_NAME, Layers, merged, project_layers
from coursesite.reading.paths import resolve
from coursesite.reading.words import read_words
from coursesite.reading.yaml_file import Value

KEYS = (
    *("title", "instructor", "id", "url", "logo", "colour", "dark-colour", "color", "dark-color"),
    *("runtime", "time-limit", "pages", "publish-to", "sources", "layout", "plain", "outputs"),
)
# Keys of ours that a page, a folder or the whole course may set.
PAGE_FLAGS = ("draft", "notes", "slides", "pdf", "public", "graded")


class Runtime(StrEnum):
    AUTO = "auto"
    BUNDLED = "bundled"
    SHINYLIVE = "shinylive"


@dataclass(frozen=True)
class Settings:
    title: str
    instructor: str
    id: str
    url: str
    """The site's address with its final slash, or empty."""
    logo: str
    colour: str
    dark_colour: str
    runtime: Runtime
    time_limit: float
    pages: tuple[str, ...]
    """Patterns for pages outside the usual places."""
    plain: tuple[str, ...]
    """Patterns for the files in lectures/ and labs/ that are plain pages."""
    as_quarto: bool
    """Quarto's rules say which files are pages, and Quarto's defaults how they look."""
    stored_outputs: bool
    book: Book | None
    profiles: tuple[str, ...]
    publish_to: str
    public_sources: bool
    """The instructor accepts that the repository shows hidden material."""
    output_dir: str
    runs_beside_page: bool
    words: Words
    quarto: dict[str, Any]
    layers: Layers
    """The files that all this came from."""


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file():
            return folder.resolve()
    raise CourseError(
        f"There is no {FILE_NAME} here or above. Go to your course's folder, "
        "start one with 'course new DIR', or take this folder's pages in with 'course init'."
    )


def read_settings(root: Path) -> Settings:
    layers, profiles = project_layers(root)
    if (section := layers.get("course")) is None:
        raise CourseError(
            "The 'course:' section is missing. To add it, run: course init", Location(FILE_NAME, 1)
        )
    # A project that moved in may have keys of its own there, which its pages print.
    moved_in = layers.get("course", "layout")
    known = (*KEYS, *(k for k in section.mapping() if moved_in and not did_you_mean(k, KEYS)))
    fields = {
        key.replace("color", "colour"): value
        for each in layers.all("course")
        for key, value in each.mapping(known).items()
    }
    if "title" not in fields:
        raise section.error("The course has no title. Add 'title: …' under 'course:'.")
    project = {k: v for each in layers.all("project") for k, v in each.mapping().items()}
    for value in (*layers.all("website"), *layers.all("book")):
        value.mapping()  # Refuses anything else.
    ours = ("profile", "packages", *PAGE_FLAGS)
    quarto = {key: value for key, value in layers.data().items() if key.lower() not in ours}
    quarto |= {key: quarto.get(key) or {} for key in ("project", "website")}
    if not moved_in:
        quarto = {key: value for key, value in quarto.items() if key.lower() != "course"}
    quarto["format"] = for_quarto(quarto.get("format", {}))
    words = read_words(root, quarto.get("lang"), (layers.get("lang") or section).where)
    book, described = None, quarto.pop("book", None)
    if described and quarto["project"].get("type") == "book":
        book = read_book(described, words("Appendices"))
        quarto["website"] = merged(book.website, quarto["website"])

    def text(key: str, default: str = "") -> str:
        return fields[key].text() if key in fields else default

    logo = text("logo").replace("\\", "/")
    if logo and not (root / logo).is_file():
        raise fields["logo"].error(f"There is no file '{logo}'.")
    url = (
        text("url")
        or str(quarto["website"].get("site-url") or "")
        or os.environ.get("COURSE_URL", "")
    )
    if "url" in fields and not re.fullmatch(r"https?://\S+", url):
        raise fields["url"].error("The address must begin with https:// and hold no spaces.")
    return Settings(
        title=text("title"),
        instructor=text("instructor"),
        id=text("id", text("title")),
        url=url and url.rstrip("/") + "/",
        logo=logo,
        colour=_colour(fields["colour"]) if "colour" in fields else "#0b5d8a",
        dark_colour=_colour(fields["dark-colour"]) if "dark-colour" in fields else "",
        runtime=Runtime(_choice(fields, "runtime", tuple(Runtime))),
        time_limit=_seconds(fields["time-limit"]) if "time-limit" in fields else 300,
        pages=layers.texts("course", "pages"),
        plain=layers.texts("course", "plain"),
        as_quarto=_choice(fields, "layout", ("course", "quarto")) == "quarto",
        stored_outputs=_choice(fields, "outputs", ("run", "stored")) == "stored",
        book=book,
        profiles=profiles,
        publish_to=text("publish-to"),
        public_sources=_choice(fields, "sources", ("private", "public")) == "public",
        output_dir=_replaceable(root, layers),
        runs_beside_page=_choice(project, "execute-dir", ("project", "file")) == "file",
        words=words,
        quarto=quarto,
        layers=layers,
    )


def output_dir(layers: Layers) -> str:
    if (value := layers.get("project", "output-dir")) is None:
        return "_site"
    folder = resolve("", value.text())
    if value.text().startswith("/") or re.match(r"\.|\w:|(code|data|_staff|_freeze)(/|$)", folder):
        raise value.error("Every build replaces this folder whole. Name one such as _site or docs.")
    return folder


def _replaceable(root: Path, layers: Layers) -> str:
    folder, value = root / output_dir(layers), layers.get("project", "output-dir")
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if value and names - {"CNAME", ".DS_Store"} and names.isdisjoint({".nojekyll", "site_libs"}):
        raise value.error(
            f"{folder.name}/ holds files but no built site, and a build would replace it whole. "
            "Move them, or name another folder."
        )
    return output_dir(layers)


def _colour(value: Value) -> str:
    typed = str(value.node.value).strip().removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", typed, re.I):
        raise value.error('Write a colour in hex and in quotes, as in "#0b5d8a".')
    return f"#{typed.lower()}"


def _choice(fields: dict[str, Value], key: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    name = fields[key].text().lower() if key in fields else choices[0]
    if name not in choices:
        hint = did_you_mean(name, choices)
        raise fields[key].error(f"'{key}' is one of {', '.join(choices)}.{hint}")
    return name


def _seconds(value: Value) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", value.text()) or not float(value.text()):
        raise value.error("The time limit is a number of seconds, such as 600.")
    return float(value.text())
