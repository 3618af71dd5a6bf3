"""A page: its settings, its lines and the files that it becomes."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError, Location
from coursesite.reading import notices
from coursesite.reading.blocks import later_settings
from coursesite.reading.formats import DOWNLOADS, Target, for_quarto, is_latex, kind_of, targets
from coursesite.reading.formats import Format as Format
from coursesite.reading.freezer import has_inline_code, read_frozen
from coursesite.reading.layers import (
    Layers,
    file_layers,
    folder_settings,
    merged,
    names_file,
    with_named_files,
)
from coursesite.reading.markdown import Line
from coursesite.reading.notices import Notice
from coursesite.reading.paths import resolve
from coursesite.reading.patterns import matching
from coursesite.reading.settings import PAGE_FLAGS, Settings
from coursesite.reading.source import read_lines, split_front_matter, with_includes
from coursesite.reading.text import folded
from coursesite.reading.titles import Heading, find_heading

SUFFIXES = (".qmd", ".md", ".ipynb")
# Keys that an author would expect to hide the page. Ignoring one would publish it.
_MISTYPED_DRAFT = re.compile(r"drafts|is.?draft|darft|dratf|draf")
_WOULD_HIDE = ("hidden", "hide", "private", "publish", "published")
_NOT_FOR_QUARTO = ("title", "draft", "jupyter", "engine", "knitr", "server")
_LABELS = {
    Format.NOTES: "Notes",
    Format.SLIDES: "Slides",
    Format.PDF: "PDF",
    Format.NOTEBOOK: "Notebook",
    Format.WORD: "Word",
    Format.POWERPOINT: "PowerPoint",
}
_SWITCHES = {Format.NOTES: "notes", Format.SLIDES: "slides", Format.PDF: "pdf"}


@dataclass(frozen=True)
class Page:
    path: str
    heading: Heading
    front: dict[str, Any]
    """Its front matter over that of its folders, with paths as the page would write them."""
    draft: bool
    targets: dict[Format, Target]
    lines: list[Line]
    """The body, before includes."""
    is_lecture: bool
    is_lab: bool
    public: bool
    """Shown even if no meeting lists it, or it is named like solutions."""
    graded: bool
    packages: tuple[str, ...]
    """For the browser's Python, besides those that the code imports."""
    working_folder: str
    """Where its code runs, from the course's root."""
    stored_outputs: bool
    """Its code does not run. A notebook shows the outputs that it was saved with."""
    notices: tuple[Notice, ...]
    frozen: "Page | None" = None
    """The page with its results from _freeze/, for when its code fails here."""

    @property
    def title(self) -> str:
        return self.heading.text

    @property
    def stem(self) -> str:
        return _stem(self.path)

    @property
    def section(self) -> str:
        return section_of(self.path)

    @property
    def to_root(self) -> str:
        return "../" * self.path.count("/")

    @property
    def formats(self) -> tuple[Format, ...]:
        """Those that are read on the site. `targets` has its downloads too."""
        return tuple(kind for kind in self.targets if kind not in DOWNLOADS)

    @property
    def options(self) -> dict[str, Any]:
        """What the instructor set for its first format, `eval` and `error` among them."""
        return self.targets[self.formats[0]].options

    @property
    def outputs(self) -> dict[str, str]:
        """Label -> path in the site."""
        if self.is_lab:
            return {"Lab": self.output(), "Notebook": f"{self.stem}.ipynb"}
        return {_LABELS[kind]: target.path for kind, target in self.targets.items()}

    def output(self, format: Format | None = None) -> str:
        """Without a format, the file that links to the page lead to."""
        return self.targets[format or self.formats[0]].path


def section_of(path: str) -> str:
    """The top folder in lower case; empty for a file at the root."""
    return folded(path).partition("/")[0] if "/" in path else ""


def read_page(root: Path, path: str, settings: Settings) -> Page:
    if sign := re.search(r"[#?%]", path):
        raise CourseError(f"A web address can't hold '{sign[0]}'. Rename the file.", Location(path))
    written, lines = split_front_matter(read_lines(root, path))
    blocks = Layers((written,) if written else ()) + later_settings(lines)
    own = with_named_files(root, path, blocks)
    inherited, folders = _inherited(root, path)
    local = folders + own
    found = [*notices.of_options(local), *_misplaced_keys(local, settings)]
    flags = _flags(settings.layers + local, settings)

    role = "" if matching(settings.plain, [path]) else section_of(path)
    # A course that moved in may use the word for a listing, on pages that hold nothing to mark.
    if flags.get("graded") and (not settings.as_quarto or _has_tasks(root, path, lines)):
        role = "labs"
    names = _formats(role, local, settings)
    if role != "labs":
        names = _switched(path, names, flags)
    levels = [_for_quarto(level, flags) for level in (inherited, own.data())]
    built = targets(path, _stem(path), names, settings.quarto, *levels)
    front, options, title = (
        _one_level(*levels),
        next(iter(built.values())).options,
        local.get("title"),
    )

    stored = role != "labs" and _is_stored(path, options, settings)
    if stored and path.lower().endswith(".ipynb"):
        options["eval"] = True  # `eval: false` is a common way to keep a notebook's outputs.
    if not stored and any(line.text.lstrip("` ").startswith("{python") for line in lines):
        found += notices.of_running(settings.layers + local, stored_outputs=settings.stored_outputs)
    is_deck = next(iter(built)) is Format.SLIDES
    heading, body = find_heading(path, title, lines, in_body=not is_deck)
    page = Page(
        path,
        heading,
        front,
        draft=flags.get("draft", False) or any(value.flag() for value in own.all("draft")),
        targets=built,
        lines=body,
        is_lecture=role == "lectures",
        is_lab=role == "labs",
        public=flags.get("public", False),
        graded=flags.get("graded", False) and role == "labs",
        packages=(settings.layers + local).texts("packages"),
        working_folder=posixpath.dirname(path) if settings.runs_beside_page else "",
        stored_outputs=stored,
        notices=tuple(found),
    )
    thaws = settings.stored_outputs and options.get("freeze") and role != "labs" and not stored
    if not (thaws and (frozen := read_frozen(root, path, lines))):
        return page
    heading, body = find_heading(path, frozen.title(title), frozen.lines, in_body=not is_deck)
    # What is left of its chunks is there to be read.
    unrun = {kind: replace(t, options=t.options | {"eval": False}) for kind, t in built.items()}
    as_frozen = replace(
        page,
        heading=heading,
        front=frozen.front_matter(front),
        targets=unrun,
        lines=body,
        stored_outputs=True,
    )
    runs = (
        options["freeze"] == "auto"
        and frozen.is_python
        and not has_inline_code([front, title and title.data()])
    )
    return replace(page, frozen=as_frozen) if runs else as_frozen


def _stem(path: str) -> str:
    stem = posixpath.splitext(path)[0]
    return "index" if stem.lower() == "index" else stem


def _inherited(root: Path, page: str) -> tuple[dict[str, Any], Layers]:
    def from_page(value: Any, file: str) -> Any:
        if isinstance(value, dict):
            return {key: from_page(item, file) for key, item in value.items()}
        if isinstance(value, list):
            return [from_page(item, file) for item in value]
        if not isinstance(value, str) or value.startswith("/"):
            return value
        if names_file(root, path := resolve(file, value)):
            return os.path.relpath(root / path, (root / page).parent).replace(os.sep, "/")
        return value

    data: dict[str, Any] = {}
    layers = Layers()
    for file in folder_settings(root, page):
        each = file_layers(root, file)
        data, layers = merged(data, from_page(each.data(), file)), layers + each
    return data, layers


def _misplaced_keys(layers: Layers, settings: Settings) -> Iterator[Notice]:
    for key, value in (pair for each in layers.documents for pair in each.mapping().items()):
        if key in ("release", "solutions"):
            text = f"'{key}' belongs to the page's meeting in schedule.yml."
        elif _MISTYPED_DRAFT.fullmatch(key) or key in _WOULD_HIDE:
            text = f"'{key}' has no effect. To hide the page, write 'draft: true'."
        else:
            continue
        # A course that moved in may use real words for listings or filters of its own.
        if not settings.as_quarto or _MISTYPED_DRAFT.fullmatch(key):
            raise value.error(text)
        yield Notice(value.where, text)


def _flags(layers: Layers, settings: Settings) -> dict[str, bool]:
    """In a course that moved in, `slides: week1.html` is a field of its own."""
    given = {key: value for key in PAGE_FLAGS if (value := layers.get(key))}
    return {
        key: value.flag()
        for key, value in given.items()
        if key == "draft"
        or isinstance(value.data(), bool)
        or not (settings.as_quarto or key == "notes")
    }


def _has_tasks(root: Path, path: str, lines: list[Line]) -> bool:
    opening = re.compile(r":::.*\b(exercise|question)\b", re.I)
    return any(opening.search(line.text) for line in with_includes(root, path, lines))


def _formats(role: str, local: Layers, settings: Settings) -> dict[Format, str]:
    """Each format that the page gets unless it is turned off, and Quarto's name for it."""
    asked = [name for name, _ in notices.named_formats(local)]
    if settings.as_quarto and (settings.book or not asked):
        asked = [name for name, _ in notices.named_formats(settings.layers)]
        if Format.SLIDES not in map(kind_of, asked):
            asked.append(Format.NOTES)  # A site needs pages, also where Quarto made only PDFs.
    names: dict[Format, str] = {}
    for name in asked:
        if kind := kind_of(name):
            names.setdefault(kind, Format.PDF if is_latex(name) else name)
    if role == "labs":
        return {Format.NOTES: names.get(Format.NOTES, Format.NOTES)}
    if role == "lectures":
        return {kind: kind.value for kind in _SWITCHES} | names
    return names if names.keys() - set(DOWNLOADS) else {Format.NOTES: Format.NOTES, **names}


def _switched(path: str, names: dict[Format, str], flags: dict[str, bool]) -> dict[Format, str]:
    wanted = [kind for kind in Format if flags.get(_SWITCHES.get(kind, ""), kind in names)]
    if set(wanted) <= set(DOWNLOADS):
        raise CourseError("All of this page's formats are turned off.", Location(path, 1))
    return {kind: names.get(kind, kind.value) for kind in wanted}


def _for_quarto(level: dict[str, Any], flags: dict[str, bool]) -> dict[str, Any]:
    ours = (*_NOT_FOR_QUARTO, *flags.keys() - {"graded"})
    kept = {key: value for key, value in level.items() if key.lower() not in ours}
    return kept | {"format": for_quarto(level.get("format", {}))}


def _one_level(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """What a page says beside `format` outranks what its folder says under it."""
    values = {key: value for key, value in own.items() if not isinstance(value, list | dict)}
    formats = {
        name: {key: value for key, value in options.items() if key not in values}
        for name, options in inherited["format"].items()
    }
    return merged(inherited | {"format": formats}, own)


def _is_stored(path: str, options: dict[str, Any], settings: Settings) -> bool:
    if not path.lower().endswith(".ipynb"):
        return options.get("enabled") is False
    return not options.get("ipynb", options.get("enabled", not settings.stored_outputs))
