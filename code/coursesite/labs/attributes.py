"""What a block of a lab is, and the numbers that its braces give."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

from coursesite.errors import CourseError, did_you_mean
from coursesite.reading.markdown import Div, Node, Text

ROLES = ("exercise", "hint", "mistake", "explanation", "solution", "notebook", "question")


def role_of(node: Node) -> str | None:
    for name in node.attributes.classes if isinstance(node, Div) else ():
        if name.lower() in ROLES:
            return name.lower()
        if close := _close_role(name.lower()):
            raise CourseError(f"Unknown block '.{name}'. Did you mean '.{close}'?", node.where)
    return None


@cache
def _close_role(name: str) -> str:
    return "".join(get_close_matches(name, ROLES, n=1, cutoff=0.85))


def is_question(node: Node) -> bool:
    return isinstance(node, Div) and "question" in map(str.lower, node.attributes.classes)


def is_blank(nodes: Iterable[Node]) -> bool:
    return all(isinstance(node, Text) and not node.source.strip() for node in nodes)


def refuse_other_attributes(div: Div, known: list[str]) -> None:
    for name in div.attributes.values:
        if name not in known:
            hint = did_you_mean(name, known) or f" It takes {', '.join(known)}."
            raise CourseError(f"This block has no attribute '{name}'.{hint}", div.where)


def read_tolerance(div: Div) -> float | None:
    if (typed := div.attributes.values.get("tolerance")) is None:
        return None
    if (tolerance := as_number(typed)) is None or tolerance < 0:
        raise CourseError(f"A tolerance is a number such as 0.01, not '{typed}'.", div.where)
    return tolerance


def read_points(div: Div) -> float:
    typed = div.attributes.values.get("points", "1")
    if (points := as_number(typed)) is None or points < 0:
        raise CourseError(f"Points are a number such as 2 or 0.5, not '{typed}'.", div.where)
    return points


def as_number(text: str) -> float | None:
    try:
        number = float(text.replace("−", "-").replace("\\", ""))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
