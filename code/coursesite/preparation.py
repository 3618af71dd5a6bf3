"""Takes visible pages from source to documents that Quarto can render."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from coursesite.context import Context
from coursesite.drafts import Draft, as_document, read_draft, with_browser_parts
from coursesite.errors import Problems
from coursesite.execution.runner import Kernels, Runner
from coursesite.reading.pages import Page
from coursesite.rendering.document import Document
from coursesite.rendering.project import configuration
from coursesite.rendering.sources import Sources
from coursesite.tools.processes import side_by_side
from coursesite.visibility.asides import without_note_settings
from coursesite.visibility.audience import Edition
from coursesite.visibility.links import Links

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Prepared:
    documents: list[Document]
    configuration: dict[str, Any]
    sources: Sources
    files: dict[str, str]
    """What the site needs besides Quarto's output: path -> digest in the cache."""
    drafts: list[Draft]
    runner: Runner


def prepare(
    edition: Edition,
    pages: list[Page],
    context: Context,
    problems: Problems,
    kernels: Kernels | None = None,
) -> Prepared:
    """A page that fails is left out, and its error goes to `problems`."""

    def each(items: Iterable[Item], stage: Callable[[Item], Result]) -> list[Result]:
        return _without_failures(items, stage, context, problems)

    def read(page: Page) -> Draft:
        return read_draft(page, edition, links, context)

    def as_run(draft: Draft) -> Draft:
        if not (draft.page.frozen and (error := runner.failure(draft.page.path))):
            return draft
        context.say(f"warning {error}\n        So the page shows its results from _freeze/.")
        return read(draft.page.frozen)

    def fill_in(draft: Draft) -> tuple[Document, dict[str, str]]:
        return as_document(draft, runner.results(draft.task), sources, edition, context)

    links, wanted = Links(edition), {page.path for page in pages}

    # Read and hide. Every page is read, since any may write a file that a wanted one reads.
    drafts = each(pages, read)
    others = [page for page in edition.pages if page.path not in wanted]
    tasks = {
        d.page.path: d.task for d in drafts + _without_failures(others, read, context, Problems())
    }

    # Run. Labs and widgets write nothing, so they come after.
    runner = Runner(
        [tasks[p.path] for p in edition.pages if p.path in tasks], context, kernels or Kernels()
    )
    runner.settle(wanted, problems, with_writers=any(d.has_browser_parts for d in drafts))
    context.daily.update(runner.daily)
    drafts = each([d for d in drafts if d.page.frozen or not runner.failure(d.page.path)], as_run)

    # Expand.
    drafts = each(drafts, lambda draft: with_browser_parts(draft, edition, context))

    # Fill in the results.
    settings = configuration(edition)
    if not edition.shows_notes:
        settings = without_note_settings(settings)
    sources = Sources(edition, settings)
    finished = each(drafts, fill_in)
    documents = [document for document, _ in finished]

    files = {path: blob for _, own in finished for path, blob in own.items()}
    for path in sources.published(documents, runner.used, context.say, runner.left_behind):
        files[path] = context.cache.put((context.root / path).read_bytes())
    return Prepared(documents, settings, sources, files, drafts, runner)


def _without_failures(
    items: Iterable[Item], stage: Callable[[Item], Result], context: Context, problems: Problems
) -> list[Result]:
    def attempt(item: Item) -> list[Result]:
        context.check_stop()
        with problems.noted():
            return [stage(item)]
        return []

    return [result for found in side_by_side(attempt, items, context.stop) for result in found]
