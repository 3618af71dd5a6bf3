"""Explains the slips that Python itself reports badly, or not at all."""

import ast
from contextlib import suppress

import numpy as np

from .cells import Namespace
from .names import nodes_of
from .words import words

# Evaluating an expression that is made of these calls no code of hers.
_LOOKUPS = (ast.Name, ast.Subscript, ast.Attribute, ast.Constant, ast.UnaryOp, ast.BinOp)


def notes_on(code: str, namespace: Namespace) -> list[str]:
    notes = []
    for node in nodes_of(code):
        match node:
            case ast.BinOp(op=ast.BitXor(), right=right) if _is_power(right):
                notes.append(words("In Python a power is written `x**2`. The sign `^` is not one."))
            case ast.Subscript(slice=index):
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                notes += [_mask_note(part) for part in parts if _holds_0_and_1(part, namespace)]
    return list(dict.fromkeys(notes))[:3]


def advice_on(error: BaseException, code: str) -> str:
    if isinstance(error, EOFError):
        return words("A lab has no keyboard for `input()`. Put the value in your code.")
    if isinstance(error, NameError) and not isinstance(error, UnboundLocalError):
        return words(
            "Each cell starts afresh, with the given code above it and the names from earlier "
            "exercises that have passed."
        )
    if isinstance(error, ModuleNotFoundError):
        return words("The page has only the packages that this lab uses.")
    unfinished = any(isinstance(n, ast.Constant) and n.value is ... for n in nodes_of(code))
    if isinstance(error, Exception) and (unfinished or "ellipsis" in str(error)):
        return words("Is there a `...` that you have yet to fill in?")
    return ""


def _is_power(node: ast.expr) -> bool:
    """`x^2 + 1` is read as `x ^ (2 + 1)`."""
    if isinstance(node, ast.BinOp):
        return _is_power(node.left)
    if isinstance(node, ast.UnaryOp):
        return _is_power(node.operand)
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _holds_0_and_1(index: ast.expr, namespace: Namespace) -> bool:
    while isinstance(index, ast.UnaryOp):
        index = index.operand
    if all(isinstance(n, _LOOKUPS) for n in ast.walk(index) if isinstance(n, ast.expr)):
        with suppress(Exception):
            values = np.asarray(eval(ast.unparse(index), namespace))
            if values.ndim == 1 and values.size > 2 and values.dtype.kind in "iuf":
                return set(values.tolist()) == {0, 1}
    return False


def _mask_note(index: ast.expr) -> str:
    while isinstance(index, ast.UnaryOp):
        index = index.operand
    return words(
        "`{name}` holds 0s and 1s, so in brackets it gives positions. To keep the rows where it "
        "is 1, write `{name} == 1`.",
        name=ast.unparse(index),
    )
