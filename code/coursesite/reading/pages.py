"""A page: its settings, its lines and the files that it becomes."""

import posixpath
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError, Location
from coursesite.reading.markdown import Line
from coursesite.reading.paths import resolve
from coursesite.reading.settings import Settings
from coursesite.reading.source import read_lines, split_front_matter
from coursesite.reading.text import folded, read_text
from coursesite.reading.yaml_file import Value, parse_yaml

SUFFIXES = (".qmd", ".md", ".ipynb")
# Keys that an author would expect to hide the page. Ignoring one would publish it.
_WOULD_HIDE = re.compile(r"drafts|is.?draft|darft|dratf|draf|hidden|hide|private|publish(ed)?")


class Format(StrEnum):
    NOTES = "html"
    SLIDES = "revealjs"
    PDF = "typst"


ENDINGS = {Format.NOTES: ".html", Format.SLIDES: "-slides.html", Format.PDF: ".pdf"}


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    front: dict[str, Any]
    draft: bool
    formats: tuple[Format, ...]
    lines: list[Line]
    """The body, before includes."""
    public: bool = False
    """Shown even if no meeting lists it, or it is named like solutions."""
    graded: bool = False
    packages: tuple[str, ...] = ()
    """For the browser's Python, besides those that the code imports."""
    working_folder: str = ""
    """Where its code runs, from the course's root."""

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.path)[0]

    @property
    def section(self) -> str:
        return section_of(self.path)

    @property
    def is_lecture(self) -> bool:
        return self.section == "lectures"

    @property
    def is_lab(self) -> bool:
        return self.section == "labs"

    @property
    def to_root(self) -> str:
        return "../" * self.path.count("/")

    @property
    def outputs(self) -> dict[str, str]:
        """Label -> path in the site."""
        labels = {Format.NOTES: "Notes", Format.SLIDES: "Slides", Format.PDF: "PDF"}
        if self.is_lab:
            return {"Lab": self.output(), "Notebook": f"{self.stem}.ipynb"}
        return {labels[format]: self.output(format) for format in self.formats}

    def output(self, format: Format | None = None) -> str:
        """Without a format, the file that links to the page lead to."""
        return self.stem + ENDINGS[format or self.formats[0]]


def section_of(path: str) -> str:
    """The top folder in lower case; empty for a file at the root."""
    return folded(path).partition("/")[0] if "/" in path else ""


def read_page(root: Path, path: str, settings: Settings) -> Page:
    if sign := re.search(r"[#?%]", path):
        raise CourseError(f"A web address can't hold '{sign[0]}'. Rename the file.", Location(path))
    front, lines = split_front_matter(read_lines(root, path))
    own = front.mapping() if front else {}
    fields = _inherited(root, path, own) | own
    for key, value in fields.items():
        if key in ("release", "solutions"):
            raise value.error(f"'{key}' belongs to the page's meeting in schedule.yml.")
        if _WOULD_HIDE.fullmatch(key):
            raise value.error(f"'{key}' has no effect. To hide the page, write 'draft: true'.")
    if "title" in own:
        title = own["title"].text()
    else:
        title, lines = _title_from_body(path, lines)

    def flag(key: str, default: bool = False) -> bool:
        return fields[key].flag() if key in fields else default

    is_lecture, formats = section_of(path) == "lectures", [Format.NOTES]
    if is_lecture and flag("slides", True):
        formats.append(Format.SLIDES)
    if flag("pdf", is_lecture):
        formats.append(Format.PDF)
    data = (front.data() or {}) if front else {}
    data = {key: value for key, value in data.items() if str(key).lower() not in _OURS}
    if "format" in own:
        data["format"] = _format_options(own["format"])
    packages = fields["packages"].items() if "packages" in fields else []
    return Page(
        path,
        " ".join(title.split()),
        data,
        flag("draft"),
        tuple(formats),
        lines,
        public=flag("public"),
        graded=flag("graded"),
        packages=tuple(name.text() for name in packages),
        working_folder=posixpath.dirname(path) if settings.runs_beside_page else "",
    )


_OURS = ("title", "draft", "slides", "pdf", "public", "graded", "packages", "jupyter", "engine")


def folder_settings(root: Path, path: str) -> list[str]:
    """The _metadata.yml files that apply to a page, outermost first."""
    folders = reversed(Path(path).parents)
    names = (f / name for f in folders for name in ("_metadata.yml", "_metadata.yaml"))
    return [name.as_posix() for name in names if (root / name).is_file()]


def _inherited(root: Path, path: str, own: dict[str, Value]) -> dict[str, Value]:
    """Settings that reach a page from other files. One of them may be `draft`."""
    named = own["metadata-files"].items() if "metadata-files" in own else []
    fields: dict[str, Value] = {}
    for name in [*folder_settings(root, path), *(resolve(path, n.text()) for n in named)]:
        fields |= parse_yaml(read_text(root, name), Location(name, 1)).mapping()
    return fields


def _title_from_body(path: str, lines: list[Line]) -> tuple[str, list[Line]]:
    first = next((index for index, line in enumerate(lines) if line.text.strip()), None)
    if first is not None and (heading := re.fullmatch(r"# +([^{]+)", lines[first].text)):
        return heading[1], lines[first + 1 :]
    words = re.sub(r"[-_]+", " ", Path(path).stem)
    return words[:1].upper() + words[1:], lines


def _format_options(value: Value) -> dict[str, Any]:
    options = value.mapping() if value.is_mapping else {item.text(): item for item in value.items()}
    for name, entry in options.items():
        if name not in list(Format):
            raise CourseError(
                f"The format '{name}' is not built. Options may be set for html (notes), "
                "revealjs (slides) and typst (PDF).",
                entry.where,
            )
        if entry.is_mapping and "output-file" in entry.mapping():
            raise entry.error("Remove 'output-file': a page is named after its source.")
    return {name: entry.data() for name, entry in options.items() if entry.is_mapping}
