"""Reads a question: of choices, of a number or, in an assignment, with a written answer."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from string import ascii_uppercase

from coursesite.cache import digest
from coursesite.errors import CourseError, Location
from coursesite.labs.attributes import (
    as_number,
    is_blank,
    is_question,
    read_points,
    read_tolerance,
    refuse_other_attributes,
)
from coursesite.labs.blocks import paragraph
from coursesite.language import Words
from coursesite.reading.markdown import Div, Line, Node, Text, rewrite, to_markdown, walk

_ITEM = re.compile(r" {0,3}[-*+]\s+\[\s*([xX]?)\s*\](?:\s+(.*))?$")
# Classes that we add, in an assignment.
_GRADED, _KEYLESS, _SEVERAL = "course-graded", "course-keyless", "course-several"


class Kind(StrEnum):
    ONE = "radio"
    SEVERAL = "checkbox"
    NUMBER = "number"
    WRITTEN = "written"


@dataclass(frozen=True)
class Choice:
    text: str
    right: bool
    feedback: list[Node]
    where: Location

    @property
    def value(self) -> str:
        """Its name in a saved answer."""
        return digest(self.text)[:8]


@dataclass(frozen=True)
class Question:
    name: str
    kind: Kind
    prompt: list[Node]
    choices: list[Choice]
    explanation: list[Node]
    tolerance: float | None
    points: float
    where: Location

    @property
    def has_key(self) -> bool:
        return any(choice.right for choice in self.choices)

    def labelled(self) -> list[tuple[str, Choice]]:
        """Each choice with its letter, or a numeric one with its number."""
        numbers = [choice.text for choice in self.choices]
        labels = numbers if self.kind is Kind.NUMBER else ascii_uppercase
        return list(zip(labels, self.choices, strict=False))

    def key(self, words: Words) -> list[Node]:
        """The answer and all feedback, for a reader who can't click."""
        right = ", ".join(label for label, choice in self.labelled() if choice.right)
        nodes = [paragraph(f"**{words('Answer: {answer}', answer=right)}**", self.where)]
        for label, choice in self.labelled():
            if choice.feedback:
                lead = label if choice.right else words("Not {choice}", choice=label)
                nodes.append(paragraph(f"*{lead}:* {to_markdown(choice.feedback)}", choice.where))
        return nodes if self.has_key else []


def read_questions(nodes: Iterable[Node]) -> list[Question]:
    found: dict[str, Question] = {}
    for question in (
        read_question(n) for n in walk(nodes) if isinstance(n, Div) and is_question(n)
    ):
        if (first := found.setdefault(question.name, question)) is not question:
            raise CourseError(f"This question repeats the one at {first.where}.", question.where)
    return list(found.values())


def read_question(block: Div) -> Question:
    refuse_other_attributes(block, ["tolerance", "points"])
    classes, tolerance = block.attributes.classes, read_tolerance(block)
    prompt, choices, explanation = _parts(block)
    if tolerance is not None:
        kind = Kind.NUMBER
    elif _SEVERAL in classes or sum(choice.right for choice in choices) > 1:
        kind = Kind.SEVERAL
    else:
        kind = Kind.ONE if choices else Kind.WRITTEN
    name = block.attributes.id or digest(to_markdown(block.children).split())[:10]
    points = read_points(block)
    question = Question(name, kind, prompt, choices, explanation, tolerance, points, block.where)
    if is_blank(prompt):
        raise CourseError("A question needs some text above its choices.", block.where)
    if _KEYLESS not in classes and not (kind is Kind.WRITTEN and _GRADED in classes):
        _validate(question, block.where)
    return question


def as_graded(nodes: Iterable[Node]) -> list[Node]:
    """Allows written answers, and numbers unnamed questions: a digest would tell their keys."""
    numbers = count(1)

    def change(node: Node) -> list[Node] | None:
        if not (isinstance(node, Div) and is_question(node)):
            return None
        number, old = next(numbers), node.attributes
        new = replace(old, id=old.id or f"q{number}", classes=(*old.classes, _GRADED))
        return [replace(node, attributes=new, children=tuple(rewrite(node.children, change)))]

    return rewrite(nodes, change)


def without_key(block: Div) -> Div:
    """Only the prompt and the choices' texts are left."""
    question = read_question(block)
    shown = [] if question.kind is Kind.NUMBER else question.choices
    items = tuple(Line(f"- [ ] {choice.text}", choice.where) for choice in shown)
    marks = [_KEYLESS, _SEVERAL] if question.kind is Kind.SEVERAL else [_KEYLESS]
    return replace(
        block,
        attributes=replace(block.attributes, classes=(*block.attributes.classes, *marks)),
        children=(*question.prompt, *([Text(items)] if items else [])),
    )


def _parts(block: Div) -> tuple[list[Node], list[Choice], list[Node]]:
    """The prompt, the choices and the explanation."""
    for index, node in enumerate(block.children):
        if isinstance(node, Text) and any(_ITEM.match(line.text) for line in node.lines):
            before, items, after = _split_list(node.lines)
            prompt, rest = block.children[:index], block.children[index + 1 :]
            return [*prompt, *before], list(map(_choice, items)), [*after, *rest]
    return list(block.children), [], []


def _split_list(lines: tuple[Line, ...]) -> tuple[list[Node], list[list[Line]], list[Node]]:
    start = next(n for n, line in enumerate(lines) if _ITEM.match(line.text))
    items: list[list[Line]] = []
    end = start
    for line in lines[start:]:
        if _ITEM.match(line.text):
            items.append([line])
        elif not line.text.strip() or line.text[0].isspace() or lines[end - 1].text.strip():
            items[-1].append(line)
        else:
            break
        end += 1
    return [Text(lines[:start])] if start else [], items, [Text(lines[end:])] if lines[end:] else []


def _choice(lines: list[Line]) -> Choice:
    mark, first = _ITEM.findall(lines[0].text)[0]
    quoted = [n for n, line in enumerate(lines) if line.text.lstrip().startswith(">")]
    end = quoted[0] if quoted else len(lines)
    text = " ".join(" ".join([first, *(line.text for line in lines[1:end])]).split())
    if not text:
        raise CourseError("This choice has no text.", lines[0].where)
    feedback = "\n".join(re.sub(r"^\s*>", "", line.text) for line in lines[end:])
    nodes = [paragraph(textwrap.dedent(feedback).strip(), lines[end].where)] if quoted else []
    return Choice(text, bool(mark), nodes, lines[0].where)


def _validate(question: Question, where: Location) -> None:
    choices = question.choices
    if not choices:
        raise CourseError(
            "A question needs a list of choices: '- [x] right' and '- [ ] wrong'.", where
        )
    if not any(choice.right for choice in choices):
        raise CourseError("No choice is marked as right. Start one with '- [x]'.", where)
    if len(choices) > len(ascii_uppercase):
        raise CourseError(f"A question may have {len(ascii_uppercase)} choices at most.", where)
    for node in question.explanation:
        for line in node.lines if isinstance(node, Text) else ():
            if _ITEM.match(line.text):
                raise CourseError(
                    "This choice is cut off from the list. Indent the lines above it.", line.where
                )
    for index, choice in enumerate(choices):
        if any(choice.text == earlier.text for earlier in choices[:index]):
            raise CourseError("This choice is given twice.", choice.where)
    if question.tolerance is not None:
        _validate_numbers(choices, question.tolerance)
    elif len(choices) == 1:
        raise CourseError(
            "A question needs two choices or more. To ask for a number, give it a tolerance, "
            "as in ::: {.question tolerance=0.01}",
            where,
        )


def _validate_numbers(choices: list[Choice], tolerance: float) -> None:
    numbers = []
    for choice in choices:
        if (number := as_number(choice.text)) is not None:
            numbers.append((number, choice))
        elif not choice.text.startswith("`{python}"):
            cause = f"With a tolerance, each item is a plain number, not '{choice.text}'."
            raise CourseError(cause, choice.where)
    for number, choice in numbers:
        near = (other.right and abs(number - value) <= tolerance for value, other in numbers)
        if not choice.right and any(near):
            raise CourseError(
                "This wrong number is within the tolerance of the right one.", choice.where
            )
