"""A page that is ready for Quarto: hidden parts gone, results in, one notebook for all formats."""

import json
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from coursesite.cache import digest
from coursesite.errors import CourseError, Location
from coursesite.reading.inline import as_markdown
from coursesite.reading.markdown import Line
from coursesite.reading.pages import Format, Page
from coursesite.rendering.project import merged, title_markdown
from coursesite.visibility.audience import Edition

STATIC = "site_libs/course"
_DOT = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 2 2"><circle r="1" fill="{}"/></svg>'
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
        front = self.front | {"format": {name: self.front["format"][name] for name in formats}}
        header = f"---\n{json.dumps(front, ensure_ascii=False)}\n---\n"
        first = {"cell_type": "raw", "metadata": {}, "source": header.splitlines(keepends=True)}
        return {"cells": [first, *self.cells], "metadata": {"kernelspec": _KERNEL, "front": front}}

    def find(self, fragment: str) -> Location:
        """The first line that holds a text, or else the page."""
        places = (line.where for line in self.lines if fragment in line.text)
        return next(places, Location(self.page.path))


def front_matter(page: Page, edition: Edition, *, has_maths: bool) -> dict[str, Any]:
    settings = edition.course.settings
    own = {key: value for key, value in page.front.items() if key != "resources"}
    if "`{python}" in page.title + json.dumps(own):
        raise CourseError("Inline code can't run in the front matter.", Location(page.path, 1))
    if own.get("date") in ("today", "now"):
        own["date"] = str(edition.now.astimezone(edition.course.schedule.zone).date())
    elif own.get("date") == "last-modified":
        changed = (edition.course.root / page.path).stat().st_mtime
        own["date"] = str(datetime.fromtimestamp(changed, edition.course.schedule.zone).date())

    head = {"include-in-header": [{"text": _head(page, edition, has_maths)}]}
    byline = {"subtitle": as_markdown(settings.title)} if "subtitle" not in own else {}
    if settings.instructor and "author" not in own:
        byline["author"] = as_markdown(settings.instructor)
    formats = {
        Format.NOTES: head,
        Format.SLIDES: {
            **head,
            **byline,
            "output-file": posixpath.basename(page.output(Format.SLIDES)),
            "footer": format_links(page, but=Format.SLIDES),
        },
        Format.PDF: byline,
    }
    return merged({"title": title_markdown(page.title), "format": formats}, own)


def format_links(page: Page, *, but: Format, base: str = "") -> str:
    """Markdown links to the page's other files. With `base`, they are absolute."""
    links = []
    for label, path in page.outputs.items():
        address = base + quote(path) if base else quote(posixpath.basename(path))
        if path.endswith(".ipynb"):
            links.append(f'[{label}]({address}){{download=""}}')
        elif path != page.output(but):
            links.append(f"[{label}]({address})")
    return " ".join(links)


def _head(page: Page, edition: Edition, has_maths: bool) -> str:
    static = page.to_root + STATIC
    fonts = ["sans", "sans-italic", "serif", *(["maths"] if has_maths else [])]
    tags = [
        *(f'<link rel="preload" as="font" href="{static}/{f}.woff2" crossorigin>' for f in fonts),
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
