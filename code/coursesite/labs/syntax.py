"""Reads a lab's blocks into the steps that run: given cells, exercises and inline expressions."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

from coursesite.errors import CourseError, Location
from coursesite.labs.attributes import (
    is_blank,
    read_points,
    read_tolerance,
    refuse_other_attributes,
    role_of,
)
from coursesite.reading.inline import fill_in, find_expressions
from coursesite.reading.markdown import Code, Div, Line, Node, Text, rewrite, walk
from coursesite.reading.options import read_chunk
from coursesite.tools.python_source import parse_python

MAX_EXERCISES = 100
_HEADING = re.compile(r"#{1,6}\s+(.*?)[\s#]*$")


class Place(StrEnum):
    EVERYWHERE = "everywhere"
    NOTEBOOK = "notebook"
    BUILD = "build"


@dataclass(frozen=True)
class Snippet:
    code: str
    places: tuple[Location, ...]
    """Where each line came from."""

    def where(self, line: int | None = None) -> Location:
        return self.places[min(line or 1, len(self.places)) - 1]


@dataclass(frozen=True)
class Given:
    """Code that the student runs and does not edit."""

    id: str
    """Never an exercise's, which has no space."""
    snippet: Snippet
    place: Place
    shown: bool
    data: tuple[str, ...]
    node: Code


@dataclass(frozen=True)
class Inline:
    snippet: Snippet


@dataclass(frozen=True)
class Mistake:
    snippet: Snippet
    message: list[Node]


@dataclass(frozen=True)
class Exercise:
    id: str
    number: int
    title: str
    checks: list[str]
    tolerance: float | None
    points: float
    before: list[Node]
    starter: Snippet
    after: list[Node]
    hints: list[Div]
    mistakes: list[Mistake]
    explanation: list[Node]
    solution: Snippet
    solution_node: Div
    node: Div


Step = Given | Inline | Exercise


def read_lab(nodes: Iterable[Node]) -> list[Step]:
    exercises: dict[str, Exercise] = {}
    numbers = count(1)

    def steps(nodes: Iterable[Node], place: Place) -> Iterator[Step]:
        for node in nodes:
            if isinstance(node, Code) and node.engine == "python":
                yield _given(node, place, f"given {next(numbers)}")
            elif not isinstance(node, Div) or (role := role_of(node)) in ("solution", "question"):
                yield from inline_expressions([node])
            elif role == "exercise":
                if place != Place.EVERYWHERE:
                    raise CourseError("An exercise can't be inside a notebook part.", node.where)
                exercise = _exercise(node, len(exercises) + 1)
                if (first := exercises.setdefault(exercise.id, exercise)) is not exercise:
                    cause = f"The exercise at {first.node.where} is also called #{first.id}."
                    raise CourseError(f"{cause} Give each its own name.", node.where)
                yield exercise
                yield from inline_expressions([node])
            elif role in (None, "notebook"):
                yield from steps(node.children, Place.NOTEBOOK if role else place)
            else:
                raise _stray(node)

    return list(steps(nodes, Place.EVERYWHERE))


def runs_in_page(step: Step) -> bool:
    return isinstance(step, Exercise) or (
        isinstance(step, Given) and step.place == Place.EVERYWHERE
    )


def inline_expressions(nodes: Iterable[Node]) -> Iterator[Inline]:
    for node in walk(nodes):
        if isinstance(node, Text):
            for expression, offset in find_expressions(node.source):
                yield Inline(Snippet(expression, (node.lines[offset].where,)))


def with_values(nodes: Iterable[Node], values: Iterable[str]) -> list[Node]:
    """The blocks with each inline expression replaced by the next value."""
    # A plain number needs no escapes, and a numeric question must be able to read it.
    kinds = ({"markdown" if re.fullmatch(r"-?\d+(\.\d+)?", v) else "text": v} for v in values)

    def change(node: Node) -> list[Node] | None:
        if not isinstance(node, Text):
            return None
        filled = fill_in(node.source, kinds).split("\n")
        pairs = zip(filled, node.lines, strict=False)
        return [Text(tuple(Line(text, line.where) for text, line in pairs))]

    return rewrite(nodes, change)


def is_python(node: Node) -> bool:
    return isinstance(node, Code) and bool(re.match(r"\{?\s*\.?py(thon)?\b", node.info, re.I))


def _snippet(blocks: list[Code]) -> Snippet:
    """The blocks' code, without their options."""
    lines = [line for block in blocks for line in read_chunk(block).lines]
    code = textwrap.dedent("\n".join(line.text for line in lines)).rstrip()
    return Snippet(code, tuple(line.where for line in lines) or (blocks[0].where,))


def _given(node: Code, place: Place, cell_id: str) -> Given:
    chunk = read_chunk(node, ["data", "include", "echo"])
    options = chunk.options
    if not chunk.flag("include", default=True):
        place = Place.BUILD
    if "data" in options and place == Place.BUILD:
        raise options["data"].error("Data go to students, so declare them in a cell of theirs.")
    return Given(
        cell_id,
        _snippet([node]),
        place,
        shown=place != Place.BUILD and chunk.flag("echo", default=True),
        data=tuple(item.text() for item in options["data"].items()) if "data" in options else (),
        node=node,
    )


def _exercise(div: Div, number: int) -> Exercise:
    if number > MAX_EXERCISES:
        raise CourseError(f"A lab may have {MAX_EXERCISES} exercises at most.", div.where)
    if not re.fullmatch(r"[\w-]+", div.attributes.id):
        raise CourseError(
            "An exercise needs a name of letters, digits and dashes, under which answers are "
            'saved, as in ::: {.exercise #total check="total"}',
            div.where,
        )
    parts: dict[str, list[Div]] = {"hint": [], "mistake": [], "explanation": [], "solution": []}
    body: list[Node] = []
    for child in div.children:
        if isinstance(child, Div) and (role := role_of(child)) in parts:
            parts[role].append(child)
        else:
            body.append(child)
    inner = [node for divs in parts.values() for part in divs for node in part.children]
    for node in walk([*body, *inner]):
        if role_of(node) not in (None, "question", "solution"):
            raise _stray(node)
    title, body = _title(body)
    starters = [node for node in body if isinstance(node, Code) and node.engine == "python"]
    if len(starters) != 1:
        cause = "An exercise needs exactly one ```{python} block, with the starter code."
        raise CourseError(cause, starters[1].where if starters else div.where)
    if len(parts["solution"]) != 1:
        raise CourseError("An exercise needs exactly one ::: {.solution} block.", div.where)
    refuse_other_attributes(div, ["check", "tolerance", "points"])
    position = body.index(starters[0])
    return Exercise(
        id=div.attributes.id,
        number=number,
        title=title,
        tolerance=read_tolerance(div),
        points=read_points(div),
        checks=_checks(div),
        before=body[:position],
        starter=_snippet(starters),
        after=body[position + 1 :],
        hints=parts["hint"],
        mistakes=[_mistake(part) for part in parts["mistake"]],
        explanation=[node for part in parts["explanation"] for node in part.children],
        solution=_code_of(parts["solution"][0]),
        solution_node=parts["solution"][0],
        node=div,
    )


def _title(body: list[Node]) -> tuple[str, list[Node]]:
    if body and isinstance(first := body[0], Text):
        index = next((n for n, line in enumerate(first.lines) if line.text.strip()), 0)
        if heading := _HEADING.match(first.lines[index].text.strip()):
            rest = first.lines[index + 1 :]
            return heading[1], [*([Text(rest)] if rest else []), *body[1:]]
    return "", body


def _checks(div: Div) -> list[str]:
    typed = div.attributes.values.get("check", "").strip()
    try:
        [statement] = parse_python(f"[{typed}]").body
        listed = getattr(statement, "value", None)
    except (SyntaxError, ValueError):
        listed = None
    if not isinstance(listed, ast.List) or not listed.elts:
        raise CourseError(
            "An exercise needs the Python expressions to compare with the solution's, between "
            'commas, as in check="total, mean([1, 2])"',
            div.where,
        )
    return [ast.unparse(expression) for expression in listed.elts]


def _code_of(part: Div) -> Snippet:
    if not (blocks := [n for n in part.children if isinstance(n, Code) and is_python(n)]):
        raise CourseError(f"A {role_of(part)} needs its code in a ```python block.", part.where)
    return _snippet(blocks)


def _mistake(part: Div) -> Mistake:
    message = [node for node in part.children if not is_python(node)]
    if is_blank(message):
        raise CourseError("A mistake needs a message for the student, below its code.", part.where)
    return Mistake(_code_of(part), message)


def _stray(node: Node) -> CourseError:
    role = role_of(node)
    home = "outside any exercise" if role in ("exercise", "notebook") else "directly in an exercise"
    return CourseError(f"A .{role} block belongs {home}. Check the ::: lines above.", node.where)
