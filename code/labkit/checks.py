"""Judges an answer. The page, the build and the notebook all come here."""

from typing import Any, NamedTuple, TypedDict

from .values import decode, difference

Namespace = dict[str, Any]


class Mistake(TypedDict):
    values: dict[str, Any]
    """The checked expressions that this mistake gets wrong, with what it makes of them."""
    message: str


class Key(TypedDict):
    """All that is known of an exercise's solution outside the build: values, and no code."""

    expected: dict[str, Any]
    tolerance: float | None
    mistakes: list[Mistake]


class Verdict(NamedTuple):
    passed: bool
    message: str
    mistake: int | None = None


def grade(key: Key, namespace: Namespace) -> Verdict:
    """An error inside a function of the student's is raised, so that she sees her own line."""
    got = {}
    for expression in key["expected"]:
        try:
            got[expression] = eval(compile(expression, "<check>", "eval"), namespace)
        except NameError as error:
            if not _raised_by_the_check(error):
                raise
            return Verdict(False, f"Your code should define `{error.name}`.")

    def first_difference(values: dict[str, Any]) -> str | None:
        for expression, stored in values.items():
            if found := difference(expression, got[expression], decode(stored), key["tolerance"]):
                return found
        return None

    if (problem := first_difference(key["expected"])) is None:
        return Verdict(True, "Correct.")
    # Where two mistakes fit, the one that explains more of the answer wins.
    for index, mistake in sorted(enumerate(key["mistakes"]), key=lambda m: -len(m[1]["values"])):
        if first_difference(mistake["values"]) is None:
            return Verdict(False, mistake["message"], index)
    return Verdict(False, problem)


def _raised_by_the_check(error: BaseException) -> bool:
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    return step is not None and step.tb_frame.f_code.co_filename == "<check>"
