"""A page that is open in a browser: what its build was made from, and quicker ways to follow it."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from threading import Event
from typing import Any

from coursesite.context import Context
from coursesite.drafts import Draft, as_document, read_draft, with_browser_parts
from coursesite.execution.task import Task, what_runs
from coursesite.preparation import Prepared
from coursesite.preview.board import Interim
from coursesite.preview.outline import Outline
from coursesite.preview.prose import BuiltPage
from coursesite.preview.resident import ResidentQuarto
from coursesite.preview.skeleton import skeleton
from coursesite.preview.sketch import sketched
from coursesite.reading.pages import read_page
from coursesite.rendering.document import Document
from coursesite.rendering.maths import Typesetter
from coursesite.rendering.renderer import Renderer
from coursesite.rendering.stage import Job
from coursesite.visibility.audience import Edition
from coursesite.visibility.links import Links

# Characters. Such a page takes Quarto little longer than an empty one.
_SHORT_PAGE = 20_000


@dataclass(frozen=True)
class NewSettings:
    """They may alter any section, so those on the screen are sketched: `in_sight` are headings."""

    renderer: Renderer
    in_sight: list[str]


class OpenPage:
    def __init__(
        self,
        output: str,
        files: dict[str, str],
        prepared: Prepared,
        edition: Edition,
        context: Context,
    ) -> None:
        """`files` are what the build made."""
        self.output, self._files, self._edition = output, files, edition
        self._context = replace(context, stop=Event(), say=lambda _: None)
        self._sources, self._links = prepared.sources, Links(edition)
        self.draft = next(d for d in prepared.drafts if output in d.page.outputs.values())
        self.document = next(d for d in prepared.documents if d.page is self.draft.page)
        self._results = prepared.runner.results(self.draft.task)
        self._renderer = Renderer(edition, prepared.configuration, self._sources, self._context)
        self._outline = Outline.of(self.document)
        self._built = BuiltPage(context.cache.read(files[output]), self._outline)
        page = self.draft.page
        self.paths = {page.path, *edition.course.includes[page.path]}

    def read_again(self) -> Draft | None:
        """From its own files alone. None if the change could alter what is hidden."""
        old, course = self.draft.page, self._edition.course
        page = read_page(course.root, old.path, course.settings)
        shown = ("title", "subtitle", "author", "date", "description")
        front = page.front | {key: old.front[key] for key in shown if key in old.front}
        if (
            replace(page, lines=old.lines, heading=old.heading, front=front, notices=old.notices)
            != old
        ):
            return None
        draft = read_draft(page, self._edition, self._links, self._context)
        return draft if {line.where.path for line in draft.lines} <= self.paths else None

    def with_results(self, draft: Draft, fresh: list[Any], stop: Event) -> Document | None:
        """Steps that have yet to run keep their old results. None while one has none."""
        old, new = ([what_runs(step) for step in d.task.steps] for d in (self.draft, draft))
        results = dict(enumerate(fresh))
        for was, now, count in SequenceMatcher(
            None, old, new, autojunk=False
        ).get_matching_blocks():
            for offset in range(count):
                results.setdefault(now + offset, self._results[was + offset])
        if len(results) < len(new):
            return None
        context = replace(self._context, stop=stop)
        expanded = with_browser_parts(draft, self._edition, context)
        ordered = [results[index] for index in range(len(new))]
        return as_document(expanded, ordered, self._sources, self._edition, context)[0]

    def has_code_of(self, task: Task) -> bool:
        return self.draft.task.key == task.key

    def edits(self, document: Document, typesetter: Typesetter) -> Interim | None:
        def typeset(tex: str, display: bool) -> str | None:
            return typesetter.html(tex, display=display, page=document.text)

        if document.front != self.document.front:
            return None
        edits = self._built.edits(Outline.of(document), typeset)
        return None if edits is None else Interim(edits)

    def sketch(
        self,
        document: Document,
        quarto: ResidentQuarto,
        stop: Event,
        settings: NewSettings | None = None,
    ) -> Interim | None:
        is_whole = settings and len(document.text) < _SHORT_PAGE
        renderer = settings.renderer if settings else self._renderer
        job = self.job(document, renderer)
        if not is_whole:
            in_sight = settings.in_sight if settings else []
            cells = skeleton(Outline.of(document), self._outline, in_sight)
            job = replace(job, document=replace(job.document, cells=cells))
        context = replace(self._context, stop=stop)
        return sketched(job, renderer.project, quarto, self._files, context)

    def has_settings_of(self, document: Document, renderer: Renderer) -> bool:
        """Whether all that Quarto reads besides the text is as it was."""
        old = self.job(replace(self.document, cells=[]), self._renderer)
        return old.key == self.job(replace(document, cells=[]), renderer).key

    def job(self, document: Document, renderer: Renderer) -> Job:
        return next(job for job in renderer.jobs(document, []) if job.output == self.output)
