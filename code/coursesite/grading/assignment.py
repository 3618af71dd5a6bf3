"""An assignment with its right values, as the marker needs it."""

from dataclasses import dataclass

from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.labs.attributes import role_of
from coursesite.labs.expansion import saved_as
from coursesite.labs.keys import without_values
from coursesite.labs.programs import own_modules, programs_of
from coursesite.labs.proof import solve
from coursesite.labs.questions import Kind, Question, as_graded, read_questions
from coursesite.labs.syntax import Exercise, read_lab
from coursesite.reading.markdown import rewrite, walk
from coursesite.reading.pages import Page
from coursesite.runtime import Bundle
from coursesite.visibility.audience import Edition
from coursesite.visibility.links import Links
from coursesite.visibility.reader import read_visible
from labkit.cells import Lab

OWN_COLUMNS = ("student", "total", "comment")


@dataclass(frozen=True)
class Item:
    """Something that earns points."""

    column: str
    task: Exercise | Question

    @property
    def id(self) -> str:
        """Its name in saved answers and in the notebook."""
        task = self.task
        return f"exercise-{task.id}" if isinstance(task, Exercise) else f"question-{task.name}"

    @property
    def is_written(self) -> bool:
        return isinstance(self.task, Question) and self.task.kind is Kind.WRITTEN


@dataclass(frozen=True)
class Assignment:
    title: str
    page: str
    other_labs: frozenset[str]
    """Pages are named as in saved answers."""
    items: list[Item]
    lab: Lab
    solutions: dict[str, str]
    bundle: Bundle | None
    imports: list[str]

    @property
    def points(self) -> float:
        return sum(item.task.points for item in self.items)

    @property
    def keyless(self) -> Lab:
        return Lab(list(map(without_values, self.lab.cells)), self.lab.modules, self.lab.words)


def read_assignment(page: Page, edition: Edition, context: Context) -> Assignment:
    nodes = read_visible(page, edition, Links(edition), lambda _: None)
    nodes = as_graded(nodes) if page.graded else nodes
    packages = dict.fromkeys(page.packages, Location(page.path))
    programs = programs_of(read_lab(nodes), page.path, context, packages)
    solved = solve(nodes, page.path, programs, context, released=False)

    exercises = {id(s.node): s for s in read_lab(solved.nodes) if isinstance(s, Exercise)}
    shown = rewrite(solved.nodes, lambda node: [] if role_of(node) == "solution" else None)
    questions = {question.where: question for question in read_questions(shown)}
    found = (exercises.get(id(n)) or questions.pop(n.where, None) for n in walk(solved.nodes))
    items: list[Item] = []
    for task in filter(None, found):
        name = task.id if isinstance(task, Exercise) else task.name
        taken = {*OWN_COLUMNS, *(item.column.casefold() for item in items)}
        items.append(Item(Item("", task).id if name.casefold() in taken else name, task))
    if not items:
        raise CourseError("There is no exercise or question to mark.", Location(page.path))
    labs = {saved_as(each.path) for each in edition.course.pages if each.is_lab}
    return Assignment(
        title=page.title,
        page=saved_as(page.path),
        other_labs=frozenset(labs - {saved_as(page.path)}),
        items=items,
        lab=Lab(solved.proof.cells, own_modules(programs.notebook), context.words.table),
        solutions={s.id: s.solution.code for s in solved.steps if isinstance(s, Exercise)},
        bundle=solved.proof.bundle,
        imports=solved.proof.imported,
    )
