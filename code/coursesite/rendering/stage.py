"""Runs Quarto on a few pages, in a folder of their own that holds nothing else.

So Quarto never touches the sources or sees a hidden file, several can run at once, and the
cost of one page does not grow with the course.
"""

import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coursesite.cache import Record
from coursesite.context import Context
from coursesite.reading.pages import Format
from coursesite.reading.settings import Settings
from coursesite.rendering.diagrams import browser_for_diagrams
from coursesite.rendering.document import Document
from coursesite.rendering.helpers import install_helpers
from coursesite.rendering.mentions import Mentions, add_linked_files
from coursesite.rendering.project import install_extension, write_json
from coursesite.rendering.stylesheets import kept_stylesheets
from coursesite.tools.quarto import find_quarto

# Plug-ins load their own files by computed names.
_PLUG_IN = re.compile(r"site_libs/(quarto-contrib|revealjs/plugin)/[^/]+/")
_UNRESOLVED = re.compile(r"Unable to resolve crossref|Citeproc: citation \S+ not found")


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

    @property
    def output(self) -> str:
        return self.document.page.output(self.format)


def write_notebook(folder: Path, document: Document, formats: Iterable[Format]) -> None:
    write_json(folder / f".course/pages/{document.page.stem}.json", document.notebook(formats))


@dataclass(frozen=True)
class Project:
    configuration: dict[str, Any]
    settings: Settings
    theme_key: str
    """A digest of all that a theme could import."""


def render(jobs: list[Job], project: Project, context: Context) -> list[Record]:
    with TemporaryDirectory(prefix="course-stage-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        inputs = _set_up(folder, jobs, context.root)
        install_extension(folder, project.settings)
        install_helpers(folder, context)
        write_json(folder / "_quarto.yml", project.configuration)
        named = inputs if jobs[0].listed else []
        printed = (job.document.text for job in jobs if job.format is Format.PDF)
        with (
            kept_stylesheets(folder, project.theme_key) as themes,
            browser_for_diagrams(printed) as browser,
        ):
            _run_quarto(folder, named, themes | browser, context)
        sources = {path for job in jobs for path in job.sources}
        add_linked_files(folder / "_site", (job.output for job in jobs), folder, sources)
        return _collect(folder / "_site", jobs, context)


def _set_up(folder: Path, jobs: list[Job], root: Path) -> list[str]:
    # Without a .gitignore, Quarto starts git to learn whether it should write one.
    (folder / ".gitignore").touch()
    for path in {path for job in jobs for path in job.sources}:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / path, folder / path)
    documents = {d.page.stem: d for job in jobs for d in (*job.listed, job.document)}
    for stem, document in documents.items():
        formats = [job.format for job in jobs if job.document is document]
        write_notebook(folder, document, formats or [Format.NOTES])
        source = folder / f"{stem}.qmd"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text("".join(document.notebook([])["cells"][0]["source"]), encoding="utf-8")
    return list(dict.fromkeys(f"./{job.document.page.stem}.qmd" for job in jobs))


def _run_quarto(
    folder: Path, arguments: list[str], variables: dict[str, str], context: Context
) -> None:
    variables = variables | {"QUARTO_PROFILE": ""}
    finished = find_quarto().run(
        "render", *arguments, folder=folder, variables=variables, stop=context.stop
    )
    log = finished.log.replace(f"{folder}/", "")
    if finished.code or _UNRESOLVED.search(log):
        raise QuartoFailed(log)


def _collect(site: Path, jobs: list[Job], context: Context) -> list[Record]:
    """Each job's page and what it refers to, so that no record depends on its batch."""
    written = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    entries = json.loads((site / "search.json").read_bytes()) if "search.json" in written else []
    if missing := [job.output for job in jobs if job.output not in written]:
        raise QuartoFailed(f"ERROR: Quarto did not write {missing[0]}.")
    # Without a home page, Quarto writes one that redirects.
    others = written - {job.output for job in jobs}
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
        found = [entry for entry in entries if entry["href"].partition("#")[0] == job.output]
        records.append(Record(found, {path: blobs[path] for path in sorted(paths)}))
    return records


def stands_alone(job: Job) -> bool:
    """Listings and aliases write files that their page does not name."""
    return job.format is Format.NOTES and not {"listing", "aliases"}.isdisjoint(job.document.front)
