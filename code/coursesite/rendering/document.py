"""A page that is ready for Quarto: hidden parts gone, results in, one notebook for all formats."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from coursesite.cache import digest
from coursesite.errors import CourseError, Location
from coursesite.reading.formats import options_for
from coursesite.reading.inline import as_markdown
from coursesite.reading.layers import merged
from coursesite.reading.markdown import Line
from coursesite.reading.pages import Format, Page
from coursesite.rendering.navigation import Navigation, page_title
from coursesite.visibility.audience import Edition

STATIC = "site_libs/course"
_DOT = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 2 2"><circle r="1" fill="{}"/></svg>'
_IN_TYPST = {"px": (0.75, "pt"), "rem": (1, "em"), "%": (0.01, "em")}
_KERNEL = {"name": "python3", "language": "python", "display_name": "Python 3"}


@dataclass(frozen=True)
class Document:
    page: Page
    front: dict[str, Any]
    cells: list[dict[str, Any]]
    lines: list[Line]
    """The visible source, for placing errors."""

    @cached_property
    def text(self) -> str:
        """All that readers get but the code of chunks, whose file names are not links."""
        parts = [json.dumps(self.front, ensure_ascii=False)]
        for cell in self.cells:
            if cell["cell_type"] == "markdown":
                parts += cell["source"]
            else:
                parts += [line for line in cell["source"] if line.startswith("#|")]
            for output in cell.get("outputs", ()):
                data = output.get("data", {})
                parts += ["".join(data.get(name, "")) for name in ("text/markdown", "text/html")]
                parts.append("".join(output.get("text", "")))
        return "\n".join(parts)

    @cached_property
    def key(self) -> str:
        return digest(self.page.path, self.front, self.cells)

    def notebook(self, formats: Iterable[Format]) -> dict[str, Any]:
        names = (self.page.targets[kind].name for kind in formats)
        front = self.front | {"format": {name: self.front["format"][name] for name in names}}
        # A key a line, because Quarto joins this to any YAML block in the body.
        entries = (
            json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in front.items()
        )
        header = "\n".join(["---", *entries, "---", ""])
        first = {"cell_type": "raw", "metadata": {}, "source": header.splitlines(keepends=True)}
        return {"cells": [first, *self.cells], "metadata": {"kernelspec": _KERNEL, "front": front}}

    def find(self, fragment: str) -> Location:
        """The first line that holds a text, or else the page."""
        places = (line.where for line in self.lines if fragment in line.text)
        return next(places, Location(self.page.path))


def front_matter(page: Page, edition: Edition) -> dict[str, Any]:
    settings = edition.course.settings
    own = {key: value for key, value in page.front.items() if key != "resources"}
    if settings.book and page.stem == "index":
        own |= {key: value for key, value in settings.book.title_page.items() if key != "title"}
    if page.path.lower().endswith(".ipynb"):
        # Jupyter makes a link of a bare address.
        own["from"] = f"{page.options.get('from', 'markdown')}+autolink_bare_uris"
        if settings.as_quarto:
            own["validate-yaml"] = False  # Quarto does not check a notebook's.
    if "`{python}" in page.title + json.dumps(own):
        raise CourseError("Inline code can't run in the front matter.", Location(page.path, 1))
    formats = {}
    for kind, target in page.targets.items():
        ours = _byline(page, edition) if kind is not Format.NOTES else {}
        if kind is Format.SLIDES and (links := format_links(page, but=kind, words=settings.words)):
            ours["footer"] = links
        ours = {key: value for key, value in ours.items() if key not in target.options}
        if kind in (Format.NOTES, Format.SLIDES):
            ours["include-in-header"] = [{"text": _head(page, edition)}]
        elif kind is Format.PDF and "echo" not in target.options:
            ours["execute"] = {"echo": _shows_code(page, edition)}
        options = merged(ours, own.get("format", {}).get(target.name, {}))
        for key in ("footer", "subtitle"):
            if isinstance(text := target.options.get(key), str) and "](" in text:
                options[key] = Navigation(edition).in_text(text, page.path)
        options |= _dates(target.options, page, edition) | _font_size(target.options, kind)
        # Our default has this option's newer name, and would outrank it.
        if style := options_for(target.name, own).get("highlight-style"):
            options.setdefault("syntax-highlighting", style)
        formats[target.name] = options | {"output-file": posixpath.basename(target.path)}
    # Quarto gives a page without a title no title block, and a deck no title slide.
    untitled = settings.as_quarto and not page.heading.written
    title = {"pagetitle" if untitled else "title": page_title(page, edition)}
    return title | own | _dates(own, page, edition) | {"format": formats}


def _byline(page: Page, edition: Edition) -> dict[str, Any]:
    settings = edition.course.settings
    byline = {"subtitle": settings.title, "author": settings.instructor}
    if settings.as_quarto and not page.is_lecture:
        return {}
    return {key: as_markdown(text) for key, text in byline.items() if text}


def _font_size(options: dict[str, Any], kind: Format) -> dict[str, str]:
    """A size for all formats may have a unit that only the web knows."""
    size = re.fullmatch(r"(\d*\.?\d+)(px|rem|%)", str(options.get("fontsize")))
    if not size or kind is not Format.PDF:
        return {}
    factor, unit = _IN_TYPST[size[2]]
    return {"fontsize": f"{float(size[1]) * factor:g}{unit}"}


def _shows_code(page: Page, edition: Edition) -> bool:
    """Whether the page on the web shows its code unfolded, so that its PDF should too."""
    folds = page.options.get("code-fold", not edition.course.settings.as_quarto) is True
    if page.formats[0] is Format.NOTES:
        return bool(page.options.get("echo", True)) and not folds
    return bool(page.options.get("echo", page.formats[0] is Format.PDF))


def _dates(options: dict[str, Any], page: Page, edition: Edition) -> dict[str, Any]:
    """Left to Quarto, these would keep the day on which the page was last rendered."""
    zone, dates = edition.course.schedule.zone, {}
    for key in ("date", "date-modified"):
        given = options.get(key)
        word = given.get("value") if isinstance(given, dict) else given
        if word not in ("today", "now", "last-modified"):
            continue
        moment = edition.now.astimezone(zone)
        if word == "last-modified":
            moment = datetime.fromtimestamp((edition.course.root / page.path).stat().st_mtime, zone)
        style = given.get("format") if isinstance(given, dict) else options.get("date-format")
        # The time only where it shows, or every build would render the page again.
        timed = word != "today" and re.search("HH?|hh?:", re.sub(r"\[.*?\]", "", str(style)))
        value = f"{moment:%Y-%m-%dT%H:%M:00}" if timed else f"{moment:%Y-%m-%d}"
        dates[key] = given | {"value": value} if isinstance(given, dict) else value
    return dates


def format_links(
    page: Page, *, but: Format, base: str = "", words: Callable[[str], str] = str
) -> str:
    """Markdown links to the page's other files. With `base`, they are absolute."""
    links = []
    for english, path in page.outputs.items():
        label = as_markdown(words(english))
        address = base + quote(path) if base else quote(posixpath.basename(path))
        if path.endswith(".ipynb"):
            links.append(f'[{label}]({address}){{download=""}}')
        elif path != page.output(but):
            links.append(f"[{label}]({address})")
    return " ".join(links)


def _head(page: Page, edition: Edition) -> str:
    static = page.to_root + STATIC
    fonts = ["sans", "sans-italic", "serif"]
    tags = [
        *(f'<link rel="preload" as="font" href="{static}/{f}.woff2" crossorigin>' for f in fonts),
        f'<meta name="quarto:offset" content="{page.to_root or "./"}">',
        f'<link rel="stylesheet" href="{static}/site.css">',
        f'<script type="module" src="{static}/site.js"></script>',
    ]
    if table := edition.course.settings.words.html:
        tags.insert(0, table)
    if not edition.course.settings.logo:
        dot = _DOT.format(edition.course.settings.colour)
        tags.append(f'<link rel="icon" href="data:image/svg+xml,{quote(dot)}">')
    if edition.staff:
        tags.append('<meta name="robots" content="noindex">')
    return "\n".join(tags)
