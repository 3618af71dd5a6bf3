"""Runs Quarto on a few pages, in a folder of their own that holds nothing else.

So Quarto never touches the sources or sees a hidden file, several can run at once, and the
cost of one page does not grow with the course.
"""

import os
import posixpath
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coursesite.cache import Record
from coursesite.context import Context
from coursesite.reading.layers import FOLDER_FILES
from coursesite.reading.pages import SUFFIXES, Format, Page
from coursesite.reading.paths import local_address
from coursesite.reading.settings import Settings
from coursesite.rendering.chapters import label_numbers
from coursesite.rendering.diagnosis import unresolved
from coursesite.rendering.diagrams import browser_for_diagrams
from coursesite.rendering.document import Document
from coursesite.rendering.helpers import install_helpers
from coursesite.rendering.mentions import Mentions, add_linked_files
from coursesite.rendering.project import install_extension, write_json
from coursesite.rendering.stylesheets import kept_stylesheets
from coursesite.tools.quarto import find_quarto

# Plug-ins load their own files by computed names.
_PLUG_IN = re.compile(r"site_libs/(quarto-contrib|revealjs/plugin)/[^/]+/")
_WARNING = re.compile(r"COURSE WARNING (.*)")

Run = Callable[[Path, list[str], dict[str, str], Context], str]
"""Has Quarto render a folder, or these files in it, with these variables. Gives its log."""


class QuartoFailed(Exception):
    """Carries Quarto's log."""


@dataclass(frozen=True)
class Job:
    """One page in one format."""

    document: Document
    format: Format
    sources: tuple[str, ...]
    key: str
    listed: tuple[Document, ...] = ()
    """The pages that a listing on this one can show."""
    neighbours: dict[str, str] = field(default_factory=dict)
    """Those pages as built, which give a listing its summaries and pictures: path -> digest."""

    @property
    def output(self) -> str:
        return self.document.page.output(self.format)


@dataclass(frozen=True)
class Rendered:
    unresolved: list[str]
    """The labels and citations that refer to nothing."""
    warnings: list[str]
    source_links: list[str]
    """The addresses of sources that raw HTML, a template or the page's code has linked to."""
    numbers: dict[str, str]
    """Label -> number, in a book."""


def _write_notebook(folder: Path, document: Document, formats: Iterable[Format]) -> None:
    write_json(folder / f".course/pages/{document.page.stem}.json", document.notebook(formats))


@dataclass(frozen=True)
class Project:
    configuration: dict[str, Any]
    settings: Settings
    theme_key: str
    """A digest of all that a theme could import."""


def _run_quarto(
    folder: Path, arguments: list[str], variables: dict[str, str], context: Context
) -> str:
    finished = find_quarto().run(
        "render", *arguments, folder=folder, variables=variables, stop=context.stop
    )
    log = finished.log.replace(f"{folder}/", "")
    if finished.code:
        raise QuartoFailed(log)
    return log


def render(
    jobs: list[Job], project: Project, context: Context, run: Run = _run_quarto
) -> list[Record[Rendered]]:
    with TemporaryDirectory(prefix="course-stage-", ignore_cleanup_errors=True) as name:
        # Deep enough that ../refs.bib has a place too.
        depth = max((path.count("../") for job in jobs for path in job.sources), default=0)
        folder = Path(name).resolve().joinpath(*["course"] * depth)
        inputs = _set_up(folder, jobs, context)
        install_extension(folder, project.settings)
        install_helpers(folder, context)
        write_json(folder / "_quarto.yml", project.configuration)
        named = inputs if jobs[0].listed else []
        printed = (job.document.text for job in jobs if job.format is Format.PDF)
        with (
            kept_stylesheets(folder, project.theme_key) as themes,
            browser_for_diagrams(printed) as browser,
        ):
            profiles = {"QUARTO_PROFILE": ",".join(project.settings.profiles)}
            log = run(folder, named, themes | browser | profiles, context)
        sources = {path for job in jobs for path in job.sources}
        add_linked_files(folder / "_site", (job.output for job in jobs), folder, sources)
        return _collect(folder, jobs, log, context)


def _set_up(folder: Path, jobs: list[Job], context: Context) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    # Without a .gitignore, Quarto starts git to learn whether it should write one.
    (folder / ".gitignore").touch()
    for path in {path for job in jobs for path in job.sources}:
        # Each page's front matter holds the settings of its folders already.
        if not Path(path).is_absolute() and posixpath.basename(path) not in FOLDER_FILES:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(context.root / path, folder / path)
    for job in jobs:
        context.cache.export(job.neighbours, folder / "_site")
    for document in {d.page.path: d for job in jobs for d in (*job.listed, job.document)}.values():
        formats = [job.format for job in jobs if job.document is document]
        _write_notebook(folder, document, formats or document.page.formats[:1])
        source, header = folder / _input(document.page), document.notebook([])["cells"][0]
        source.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".ipynb":
            write_json(source, {"cells": [header], "metadata": {}})
        else:
            source.write_text("".join(header["source"]), encoding="utf-8")
        changed = (context.root / document.page.path).stat().st_mtime
        os.utime(source, (changed, changed))  # For a listing's `file-modified`.
    return list(dict.fromkeys(f"./{_input(job.document.page)}" for job in jobs))


def _input(page: Page) -> str:
    """With its own suffix, for listings' patterns and for links to the repository."""
    return page.stem + posixpath.splitext(page.path)[1].lower()


def _collect(folder: Path, jobs: list[Job], log: str, context: Context) -> list[Record[Rendered]]:
    """Each job's page and what it refers to, so that no record depends on its batch."""
    site = folder / "_site"
    written = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    if missing := [job.output for job in jobs if job.output not in written]:
        raise QuartoFailed(f"ERROR: Quarto did not write {missing[0]}.")
    # Without a home page, Quarto writes one that redirects.
    others = written - {job.output for job in jobs}
    others -= {path for job in jobs for path in job.neighbours}
    others -= {"index.html", "search.json", "sitemap.xml", "robots.txt"}
    mentions, records = Mentions(site, others.__contains__), []
    blobs: dict[str, str] = {}
    for job in jobs:
        paths = mentions.closure([job.output])
        plug_ins = tuple({match[0] for path in paths if (match := _PLUG_IN.match(path))})
        paths |= {path for path in others if path.startswith(plug_ins)}
        if stands_alone(job):
            paths |= {path for path in others if not path.startswith("site_libs/")}
        for path in paths - blobs.keys():
            blobs[path] = context.cache.put((site / path).read_bytes())
        warnings = _WARNING.findall(log) if job.format is Format.PDF else []
        front, numbers = job.document.front, {}
        if "course-chapter" in front and job.format is Format.NOTES:
            numbers = label_numbers(folder, _input(job.document.page), job.output, front)
        output = site / job.output
        missing = unresolved(log, job.document, output)
        rendered = Rendered(missing, warnings, _source_links(output), numbers)
        records.append(Record(rendered, {path: blobs[path] for path in sorted(paths)}))
    return records


def _source_links(output: Path) -> list[str]:
    from lxml import html

    if output.suffix != ".html":
        return []
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    addresses = html.fromstring(output.read_bytes(), parser=parser).xpath("//a/@href")
    paths = ((str(each), local_address("", each)) for each in dict.fromkeys(addresses))
    return [each for each, found in paths if found and found.path.lower().endswith(SUFFIXES)]


def stands_alone(job: Job) -> bool:
    """Listings and aliases write files that their page does not name."""
    return job.output.endswith(".html") and not {"listing", "aliases"}.isdisjoint(
        job.document.front
    )
