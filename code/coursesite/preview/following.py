"""Shows an edit in the open pages ahead of their build. Whatever fails here, the build reports."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import Any

from coursesite.context import Context
from coursesite.drafts import Draft
from coursesite.errors import CourseError
from coursesite.execution.task import Task
from coursesite.preparation import Prepared
from coursesite.preview.board import Board
from coursesite.preview.kernels import WaitingKernels, shared_steps
from coursesite.preview.open_page import NewSettings, OpenPage
from coursesite.preview.resident import ResidentQuarto
from coursesite.rendering.document import Document
from coursesite.rendering.maths import Typesetter
from coursesite.rendering.renderer import Renderer
from coursesite.rendering.stage import Rendered
from coursesite.visibility.audience import Edition

# Each holds a few kernels.
MAX_FOLLOWED = 3


class Follower:
    def __init__(self, board: Board) -> None:
        self.kernels = WaitingKernels(self._on_progress)
        self._board, self._typesetter = board, Typesetter()
        self._pages: dict[str, OpenPage] = {}
        self._quarto = ResidentQuarto()
        self._awaiting_results: dict[str, Draft] = {}
        self._shown: dict[str, str] = {}
        self._edited_step: dict[str, int] = {}
        self._sketcher = ThreadPoolExecutor(1)
        self._sketches: list[Future[None]] = []
        self._stop = Event()

    def follow(self, changed: set[str], stop: Event) -> None:
        """`stop` is that of the build which follows these changes."""
        if stop.is_set():
            return
        self._stop, self._awaiting_results, self._shown = stop, {}, {}
        pages = list(self._pages.values())
        # Any other file, such as the schedule, may have hidden something.
        if not changed <= {path for page in pages for path in page.paths}:
            return
        for page in (page for page in pages if page.paths & changed):
            with suppress(CourseError, OSError):
                if draft := page.read_again():
                    self._follow(page, draft)

    def sketch_what_is_left(self, prepared: Prepared, edition: Edition, context: Context) -> None:
        """New settings, or the results of a module, a file or the chunks after an edited one."""
        renderer = Renderer(edition, prepared.configuration, prepared.sources, context)
        documents = {out: d for d in prepared.documents for out in d.page.outputs.values()}
        for output, page in self._pages.items():
            document = documents.get(output)
            if not document or document.key == self._shown.get(output):
                continue
            if context.cache.load(page.job(document, renderer).key, Rendered):
                continue  # The page has been built like this before.
            if not page.has_settings_of(document, renderer):
                in_sight = self._board.in_sight.get(output, [])
                self._start_sketch(page, document, NewSettings(renderer, in_sight))
            elif document.key != page.document.key:
                self._start_sketch(page, document)
        self.finish_sketches()

    def finish_sketches(self) -> None:
        while self._sketches:
            self._sketches.pop().result()

    def built(
        self, files: dict[str, str], prepared: Prepared, edition: Edition, context: Context
    ) -> None:
        """Gets ready for the next edit of the open pages."""
        made = {out for d in prepared.documents for out in d.page.outputs.values()} & files.keys()
        outputs = [output for output in self._board.open_pages if output in made][-MAX_FOLLOWED:]
        self._pages = {
            output: OpenPage(output, files, prepared, edition, context) for output in outputs
        }
        self.kernels.keep_only({page.draft.page.path for page in self._pages.values()})
        for page in self._pages.values():
            self._sketcher.submit(self._warm_up, page)
            task = page.draft.task
            if task.steps and (trace := prepared.runner.traces.get(task.page)):
                self.kernels.get_ready(task, self._edited_step.get(task.page, 0), trace, context)
            if "$" in page.document.text:
                self._typesetter.html("x", display=False)

    def close(self) -> None:
        self._sketcher.shutdown()
        self._quarto.close()
        self.kernels.close()
        self._typesetter.close()

    def _follow(self, page: OpenPage, draft: Draft) -> None:
        if not page.has_code_of(draft.task):
            self._awaiting_results[page.output] = draft
            self._edited_step[draft.page.path] = shared_steps(
                page.draft.task.steps, draft.task.steps
            )
            self._board.show_running([page.output])
        elif document := page.with_results(draft, [], self._stop):
            if edits := page.edits(document, self._typesetter):
                self._shown[page.output] = document.key
                self._board.show_interim(page.output, edits)
            else:
                self._start_sketch(page, document)

    def _on_progress(self, task: Task, results: list[Any]) -> None:
        for output, page in self._pages.items():
            if page.draft.page.path != task.page:
                continue
            if not results:
                self._board.show_running([output])
            elif (draft := self._awaiting_results.get(output)) and draft.task.key == task.key:
                with suppress(CourseError, OSError):
                    if document := page.with_results(draft, results, self._stop):
                        del self._awaiting_results[output]
                        self._start_sketch(page, document)

    def _start_sketch(
        self, page: OpenPage, document: Document, settings: NewSettings | None = None
    ) -> None:
        def show(stop: Event) -> None:
            interim = not stop.is_set() and page.sketch(document, self._quarto, stop, settings)
            if interim and not stop.is_set():
                self._board.show_interim(page.output, interim)

        self._shown[page.output] = document.key
        if "listing" not in document.front:
            self._sketches.append(self._sketcher.submit(show, self._stop))

    def _warm_up(self, page: OpenPage) -> None:
        """Quarto's first page takes it twice as long as the next."""
        if not self._quarto.is_ready:
            page.sketch(page.document, self._quarto, self._stop)
