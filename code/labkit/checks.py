"""Judges an answer. The page, the build, the notebook and the marker all come here."""

from collections.abc import Iterable

import numpy as np

from .cells import Cell, Key, Namespace, Values, Verdict
from .comparing import difference, wrong_form
from .values import decode, encode_answer
from .words import words

_CHECK = "<check>"


class Undefined(Exception):
    """Her code lacks a name that is checked."""


def evaluate(expressions: Iterable[str], namespace: Namespace) -> Values:
    """An error inside a function of the student's is raised, so that she sees her own line."""
    try:
        return {e: encode_answer(eval(compile(e, _CHECK, "eval"), namespace)) for e in expressions}
    except NameError as error:
        step = error.__traceback__
        while step and step.tb_next:
            step = step.tb_next
        if step and step.tb_frame.f_code.co_filename == _CHECK:
            raise Undefined(words("Your code should define `{name}`.", name=error.name)) from None
        raise


def check(cell: Cell, namespace: Namespace) -> Verdict:
    """Without a key, an answer passes if it has the right form."""
    try:
        values = evaluate(cell.forms, namespace)
    except Undefined as error:
        return Verdict(False, str(error))
    if cell.key:
        return judge(cell.key, values)
    found = (wrong_form(name, decode(values[name]), form) for name, form in cell.forms.items())
    problem = next(filter(None, found), "")
    return Verdict(not problem, problem)


def judge(key: Key, values: Values) -> Verdict:
    got = {expression: decode(values[expression]) for expression in key.expected}

    def problem(wanted: Values) -> str:
        with np.errstate(all="ignore"):
            found = (difference(e, got[e], decode(v), key.tolerance) for e, v in wanted.items())
            return next(filter(None, found), "")

    if not (message := problem(key.expected)):
        return Verdict(True)
    # A mistake's message may speak of any checked value, so all of them must be as it leaves them.
    fitting = (index for index, mistake in enumerate(key.mistakes) if not problem(mistake))
    return Verdict(False, message, next(fitting, None))
