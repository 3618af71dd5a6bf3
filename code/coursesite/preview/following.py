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
from coursesite.preview.open_page import OpenPage
from coursesite.preview.sketch import WaitingQuarto
from coursesite.rendering.document import Document
from coursesite.rendering.maths import Typesetter
from coursesite.visibility.audience import Edition

# Each holds a Quarto and a kernel.
MAX_FOLLOWED = 3


class Follower:
    def __init__(self, board: Board) -> None:
        self.kernels = WaitingKernels(self._on_progress)
        self._board, self._typesetter = board, Typesetter()
        self._pages: dict[str, OpenPage] = {}
        self._quartos: dict[str, WaitingQuarto] = {}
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

    def sketch_what_is_left(self, documents: list[Document]) -> None:
        """The results of a changed module or file, or of the chunks after an edited one."""
        for page in self._pages.values():
            for document in (d for d in documents if page.output in d.page.outputs.values()):
                if document.key != self._shown.get(page.output, page.document.key):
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
            output: OpenPage(output, files[output], prepared, edition, context)
            for output in outputs
        }
        for output in self._quartos.keys() - self._pages.keys():
            self._quartos.pop(output).close()
        self.kernels.keep_only({page.draft.page.path for page in self._pages.values()})
        for output, page in self._pages.items():
            self._quartos[output] = page.start_quarto(page.document, self._quartos.get(output))
            task = page.draft.task
            if task.steps and (trace := prepared.runner.traces.get(task.page)):
                # Before any edit, a page's first chunk is the best guess: it holds the imports.
                self.kernels.get_ready(task, self._edited_step.get(task.page, 1), trace, context)
            if "$" in page.document.text:
                self._typesetter.html("x", display=False)

    def close(self) -> None:
        self._sketcher.shutdown()
        self.kernels.keep_only(set())
        self._typesetter.close()
        for quarto in self._quartos.values():
            quarto.close()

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

    def _start_sketch(self, page: OpenPage, document: Document) -> None:
        self._shown[page.output] = document.key
        if "listing" not in document.front:
            self._sketches.append(self._sketcher.submit(self._sketch, page, document, self._stop))

    def _sketch(self, page: OpenPage, document: Document, stop: Event) -> None:
        if stop.is_set():
            return
        quarto = page.start_quarto(document, self._quartos.pop(page.output, None))
        try:
            if (interim := page.sketch(document, quarto, stop)) and not stop.is_set():
                self._board.show_interim(page.output, interim)
        finally:
            quarto.close()
            self._quartos[page.output] = page.start_quarto(document, None)
