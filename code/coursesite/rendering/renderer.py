"""Gives each page's files from the cache, or has Quarto render what changed."""

import math
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.errors import Problems
from coursesite.fingerprints import of_tool
from coursesite.reading.layers import merged
from coursesite.reading.pages import Format
from coursesite.rendering import stage
from coursesite.rendering.chapters import Chapters, with_numbers
from coursesite.rendering.diagnosis import cause_in, explain, last_begun, refers_to_nothing
from coursesite.rendering.document import Document
from coursesite.rendering.inputs import listed_by, outside_files
from coursesite.rendering.navigation import Navigation
from coursesite.rendering.sources import Sources
from coursesite.rendering.stage import Job, QuartoFailed, Rendered
from coursesite.tools.processes import WORKERS, side_by_side
from coursesite.tools.quarto import find_quarto
from coursesite.visibility.audience import Edition

# Quarto's memory grows with every page, and a failure costs its whole batch.
MAX_BATCH = 30
SAME_FAILURES = 2


class Renderer:
    def __init__(
        self, edition: Edition, configuration: dict[str, Any], sources: Sources, context: Context
    ) -> None:
        settings = edition.course.settings
        self._sources, self._context = sources, context
        self._chapters, self._navigation = Chapters(edition), Navigation(edition)
        self._outside = outside_files(context.root, "", configuration)
        colours = (settings.colour, settings.dark_colour)
        given = (colours, settings.profiles, settings.words)
        tools = (of_tool("rendering"), find_quarto().version, given)
        pages = edition.pages
        named = (
            path for page in pages for path in outside_files(context.root, page.path, page.front)
        )
        sheets = {path for path in (*self._outside, *named) if path.endswith(".scss")}
        theme_key = digest(tools, sources.digests(sources.style_sheets | sheets))
        self.project = stage.Project(configuration, settings, theme_key)
        # Only the notes show the navigation, so a new title leaves slides and PDFs alone.
        bare = configuration | {"website": configuration["website"] | {"sidebar": None}}
        self._keys = {
            name: digest(tools, name, configuration if name is Format.NOTES else bare)
            for name in Format
        }

    def jobs(self, document: Document, everything: Iterable[Document]) -> list[Job]:
        page, root = document.page, self._context.root
        if chapter := self._chapters.front_matter(
            page, document.front.get("title", ""), document.text
        ):
            document = replace(document, front=merged(document.front, chapter))
        needed = self._sources.needed_by(page.path, document.text)
        needed |= self._sources.digests(
            self._outside | outside_files(root, page.path, document.front)
        )
        listed = listed_by(document, everything, root, needed)
        for other in listed:
            needed |= self._sources.needed_by(other.page.path, other.text)
        variables = [
            os.environ.get(name) for name in re.findall(r"\{\{< *env +(\w+)", document.text)
        ]
        dated = listed if "file-modified" in str(document.front.get("listing")) else ()
        times = [(root / other.page.path).stat().st_mtime for other in dated]
        content = digest(document.key, needed, variables, times, [other.key for other in listed])
        return [
            Job(document, name, tuple(needed), digest(content, self._keys[name]), listed)
            for name in document.page.targets
        ]

    def records(self, jobs: list[Job], problems: Problems) -> list[Record[None]]:
        done = self._finished([job for job in jobs if not job.listed], problems)
        built = {path: blob for _, record in done for path, blob in record.files.items()}
        done += self._finished([_beside(job, built) for job in jobs if job.listed], problems)
        for job, record in done:
            for name in record.data.unresolved:
                error = refers_to_nothing(name, job.document)
                if not self.project.settings.as_quarto:
                    problems.found.append(error)
                elif job.format is job.document.page.formats[0]:
                    self._context.say(f"warning {error}")
        for text in dict.fromkeys(text for _, record in done for text in record.data.warnings):
            self._context.say(f"warning {text}")
        numbers = {label: n for _, record in done for label, n in record.data.numbers.items()}
        return [Record(None, self._completed(job, record, numbers)) for job, record in done]

    def _completed(
        self, job: Job, record: Record[Rendered], numbers: dict[str, str]
    ) -> dict[str, str]:
        """Fills in what Quarto could not know of other pages."""
        led = self._navigation.built_addresses(record.data.source_links, job.output)
        cites = "course-labels" in job.document.front and job.output.endswith(".html")
        if not (led or cites):
            return record.files
        cache = self._context.cache
        page = with_numbers(cache.read(record.files[job.output]).decode(), numbers)
        for source, built in led.items():
            page = page.replace(f' href="{source}"', f' href="{built}"' if built else "")
        return record.files | {job.output: cache.put(page.encode())}

    def _finished(self, jobs: list[Job], problems: Problems) -> list[tuple[Job, Record[Rendered]]]:
        found = {job.key: self._context.cache.load(job.key, Rendered) for job in jobs}
        batches = _batches([job for job in jobs if found[job.key] is None])
        causes: Counter[str] = Counter()
        waiting: list[list[Job]] = []
        while batches:
            outcomes = side_by_side(self._render, batches, self._context.stop)
            for batch, outcome in zip(batches, outcomes, strict=True):
                if isinstance(outcome, list):
                    found |= {job.key: record for job, record in zip(batch, outcome, strict=True)}
                elif len(_by_page(batch)) > 1:
                    waiting += _around(batch, last_begun(str(outcome)))
                else:
                    problems.found += explain(str(outcome), batch[0].document, self._context.root)
                    causes[cause_in(str(outcome))] += 1
            batches, waiting = waiting[:WORKERS], waiting[WORKERS:]
            # A fault in a theme or a filter fails every page, and each try costs seconds.
            if batches and max(causes.values(), default=0) >= SAME_FAILURES:
                problems.add("Other pages may fail in the same way, and were not tried.")
                break
        return [(job, record) for job in jobs if (record := found[job.key])]

    def _render(self, batch: list[Job]) -> list[Record[Rendered]] | QuartoFailed:
        for jobs in _by_page(batch):
            names = ", ".join(posixpath.basename(job.output) for job in jobs)
            self._context.say(f"render  {jobs[0].document.page.path} → {names}")
        try:
            records = stage.render(batch, self.project, self._context)
        except QuartoFailed as failure:
            return failure
        for job, record in zip(batch, records, strict=True):
            self._context.cache.save(job.key, record)
        return records


def _beside(job: Job, built: dict[str, str]) -> Job:
    outputs = (document.page.output() for document in job.listed)
    neighbours = {path: built[path] for path in outputs if path in built and path.endswith(".html")}
    return replace(job, neighbours=neighbours, key=digest(job.key, neighbours))


def _batches(jobs: list[Job]) -> list[list[Job]]:
    """Equal shares for every worker. One page's formats are shared out too."""
    alone = [[job] for job in jobs if stage.stands_alone(job)]
    # Once a page has a dark mode, Quarto puts its switch on every later page of the run.
    by_look: dict[str, list[Job]] = {}
    for job in jobs:
        if not stage.stands_alone(job):
            by_look.setdefault(_own_look(job), []).append(job)
    return [share for group in by_look.values() for share in _shares(group)] + alone


def _own_look(job: Job) -> str:
    front = job.document.front
    options = front | front["format"][job.document.page.targets[job.format].name]
    look = [options[key] for key in ("theme", "brand") if key in options]
    return str(look if job.format is Format.NOTES else [])


def _shares(jobs: list[Job]) -> list[list[Job]]:
    count = min(len(jobs), WORKERS * math.ceil(len(jobs) / (WORKERS * MAX_BATCH)))
    cuts = [len(jobs) * index // count for index in range(count + 1)]
    return [jobs[start:end] for start, end in pairwise(cuts)]


def _around(batch: list[Job], stem: str) -> list[list[Job]]:
    """Quarto stops at its first failure. The likely page is tried alone, or else every page."""
    likely = [job for job in batch if job.document.page.stem == stem]
    rest = [job for job in batch if job.document.page.stem != stem]
    return [likely, *_batches(rest)] if likely else _by_page(batch)


def _by_page(jobs: list[Job]) -> list[list[Job]]:
    pages: dict[str, list[Job]] = {}
    for job in jobs:
        pages.setdefault(job.document.page.path, []).append(job)
    return list(pages.values())
