"""One page on its way from source to document."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from coursesite.context import Context, Expanded
from coursesite.errors import CourseError, Location
from coursesite.execution.display import display_of
from coursesite.execution.script import Script
from coursesite.execution.stored import stored_results
from coursesite.execution.task import Task
from coursesite.labs import expand_lab, expand_questions, without_keys
from coursesite.reading.markdown import (
    Code,
    Div,
    Line,
    Node,
    Text,
    flatten,
    generated,
    lines_of,
    rewrite,
    walk,
)
from coursesite.reading.pages import Format, Page
from coursesite.reading.words import read_words
from coursesite.rendering.display import displayed
from coursesite.rendering.document import Document, format_links, front_matter
from coursesite.rendering.sources import Sources
from coursesite.rendering.timetable import with_timetable
from coursesite.visibility.asides import without_note_settings
from coursesite.visibility.audience import Edition
from coursesite.visibility.files import Files
from coursesite.visibility.links import Links
from coursesite.visibility.passages import settle_solutions
from coursesite.visibility.reader import read_visible
from coursesite.widgets import expand as expand_widgets


@dataclass(frozen=True)
class Draft:
    page: Page
    visible: list[Node]
    """The source, less what is hidden."""
    nodes: list[Node]
    """What becomes of it. A lab keeps its solutions here until they have been proved."""
    task: Task
    files: dict[str, str] = field(default_factory=dict)

    @cached_property
    def has_browser_parts(self) -> bool:
        return self.page.is_lab or any(map(_is_widget, walk(self.visible)))

    @property
    def lines(self) -> list[Line]:
        return [line for block in flatten(self.visible) for line in lines_of(block)]


def read_draft(page: Page, edition: Edition, links: Links, context: Context) -> Draft:
    edition, context = _in_its_language(page, edition, context)
    nodes = read_visible(page, edition, links, context.say)
    shown = edition.shows_solutions(page)
    is_withheld = page.graded and not shown
    visible = settle_solutions(without_keys(nodes) if is_withheld else nodes, shown=shown)
    if page.is_lab:
        return Draft(page, visible, nodes, Task(page.path, []))

    done = Expanded(visible)
    if any(map(_is_question, walk(visible))):
        done = expand_questions(visible, page.path, context, course_id=edition.course.settings.id)
    without_widgets = rewrite(done.nodes, lambda node: [] if _is_widget(node) else None)
    steps = [] if page.stored_outputs else Script(without_widgets, page.options).steps
    is_deck, as_quarto = page.formats[0] is Format.SLIDES, edition.course.settings.as_quarto
    display = display_of(page.path, page.options, is_deck=is_deck, as_quarto=as_quarto)
    task = Task(page.path, steps, page.working_folder, display, may_fail=bool(page.frozen))
    return Draft(page, visible, done.nodes, task, done.files)


def with_browser_parts(draft: Draft, edition: Edition, context: Context) -> Draft:
    """Labs need their solutions, to prove them. Nothing else ever sees a hidden one."""
    page, shown = draft.page, edition.shows_solutions(draft.page)
    edition, context = _in_its_language(page, edition, context)
    context = replace(context, withheld=partial(Files(edition).withheld, page=page))
    if page.is_lab:
        lab = expand_lab(
            draft.nodes,
            page.path,
            page.title,
            context,
            course_id=edition.course.settings.id,
            solutions=shown,
            graded=page.graded,
            packages=dict.fromkeys(page.packages, Location(page.path)),
        )
        draft = replace(draft, nodes=settle_solutions(lab.nodes, shown=shown), files=lab.files)
    if any(map(_is_widget, walk(draft.nodes))):
        widgets = expand_widgets(draft.nodes, page.path, context, page.packages)
        draft = replace(draft, nodes=widgets.nodes, files=draft.files | widgets.files)
    return draft


def as_document(
    draft: Draft, results: list[Any], sources: Sources, edition: Edition, context: Context
) -> tuple[Document, dict[str, str]]:
    """Also gives the files that it needs in the site."""
    page = draft.page
    edition, context = _in_its_language(page, edition, context)
    prose = [line for b in flatten(draft.visible) if isinstance(b, Text) for line in b.lines]
    sources.check_images(page.path, prose, context.say)
    nodes = _link_bar(page, edition) + with_timetable(draft.nodes, page, edition, context.cache)
    script = Script(nodes, page.options)
    if page.is_lab and script.steps:
        raise CourseError("This code can't run here in a lab.", script.steps[0].places[0])
    if page.stored_outputs:
        results = stored_results(context.root, script.steps)
    fitted = displayed(script.cells(results), page, edition.course.settings, context)
    front = front_matter(page, edition)
    if not edition.shows_notes:
        front = without_note_settings(front)
    return Document(page, front, fitted.cells, draft.lines), draft.files | fitted.files


def _in_its_language(page: Page, edition: Edition, context: Context) -> tuple[Edition, Context]:
    if "lang" not in page.front:
        return edition, context
    words = read_words(context.root, page.front["lang"], Location(page.path))
    course = replace(edition.course, settings=replace(edition.course.settings, words=words))
    return replace(edition, course=course), replace(context, words=words)


def _is_widget(node: Node) -> bool:
    return isinstance(node, Code) and node.engine == "shinylive-python"


def _is_question(node: Node) -> bool:
    return isinstance(node, Div) and "question" in map(str.lower, node.attributes.classes)


def _link_bar(page: Page, edition: Edition) -> list[Node]:
    bars, words = [], edition.course.settings.words
    for name, base in ((Format.NOTES, ""), (Format.PDF, edition.course.settings.url)):
        if name in page.formats and (links := format_links(page, but=name, base=base, words=words)):
            text = links
            if name is Format.PDF:
                text = words("On the web: {links}", links=links.replace(") [", ") · ["))
            bars.append(f"::: {{.course-formats format={name}}}\n{text}\n:::")
    return generated("\n".join(bars), Location(page.path)) if bars else []
