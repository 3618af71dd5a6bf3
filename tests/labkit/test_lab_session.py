"""Run and Check, in this Python. The page runs the same code."""

import math
import string
import sys
from dataclasses import replace

import pytest

from labkit.cells import Cell, Key, Lab
from labkit.session import Session

pytestmark = pytest.mark.unit


def exercise(number, expected, own=(), mistakes=()):
    key, forms = Key(expected, None, list(mistakes)), dict.fromkeys(expected, "number")
    return Cell(f"e{number}", number=number, forms=forms, key=key, own=list(own))


MISTAKES = [{"total": 0, "count": 3}, {"total": 6, "count": 0}]
CELLS = [
    Cell("given 1", "data = [1, 2, 3]\nprint('set up')"),
    exercise(1, {"total": 6, "count": 3}, mistakes=MISTAKES),
    exercise(2, {"double(4)": 8}, own=["double"]),
    Cell("given 2", "doubled = double(total)"),
    exercise(3, {"last": 12}),
]


def attempt(cell, code, answers=None, check=True, cells=CELLS, modules=()):
    """The outcome, with what was shown as `attempt.pieces` and `attempt.text`."""
    attempt.pieces = []
    session = Session(Lab(cells, list(modules)), answers or {})
    outcome = session.run(cell, code, attempt.pieces.append, checked=check)
    attempt.text = "".join(piece.text for piece in attempt.pieces)
    return outcome


def test_only_the_cell_itself_prints_and_its_last_value_is_shown():
    attempt("e1", "import numpy as np\nprint('a', end='')\nnp.float64(1.5)", check=False)
    assert attempt.text == "a1.5\n"
    attempt("given 1", None, check=False)
    assert attempt.text == "set up\n"


def test_a_run_leaves_nothing_behind():
    attempt("e1", "data.clear(); stray = 1")
    assert attempt("e1", "total, count = sum(data), len(data)").verdict.passed
    assert "NameError" in attempt("e1", "stray").error.text


def test_a_change_to_a_module_ends_with_its_run(tmp_path, monkeypatch):
    (tmp_path / "cohort.py").write_text("NAMES = {'all': ['age', 'sex']}")
    monkeypatch.syspath_prepend(tmp_path)
    lab = {"cells": [Cell("given 1", "import cohort, math"), *CELLS[1:]], "modules": ["cohort"]}
    spoil = (
        "import string\ncohort.NAMES['all'].remove('age')\nmath.tau = 6\ndel string.digits\nn = 1"
    )
    assert attempt("e1", spoil, check=False, **lab).error is None
    attempt("e3", "cohort.NAMES['all'], round(math.tau, 2), n", {"e1": spoil}, False, **lab)
    assert attempt.text == "(['age', 'sex'], 6.28, 1)\n"
    assert (math.tau, string.digits) == (2 * math.pi, "0123456789")
    del sys.modules["cohort"]


@pytest.mark.parametrize(
    ("code", "mistake", "message"),
    [
        ("total, count = 0, 3", 0, "`total` is 0, which is not right yet."),
        ("total, count = 6, 0", 1, "`count` is 0, which is not right yet."),
        ("total, count = 5, 0", None, "`total` is 5, which is not right yet."),
        ("total = 6", None, "Your code should define `count`."),
    ],
)
def test_a_mistake_is_named_only_if_every_value_fits_it(code, mistake, message):
    verdict = attempt("e1", code).verdict
    assert (verdict.passed, verdict.mistake, verdict.message) == (False, mistake, message)


def test_later_cells_get_right_values_and_her_own_functions():
    assert attempt("e3", "last = 2 * total").verdict.passed
    for code in ("double(1)", "doubled"):
        assert attempt("e3", code).notes == ["This needs your `double`. Finish exercise 2 first."]
    answers = {"e2": "two = 2\ntotal = 0\ndef double(x):\n    return two * x"}
    assert attempt("e3", "two = 7\nlast = double(total)", answers).verdict.passed
    assert attempt("e3", "last = doubled", answers).verdict.passed


def test_her_other_names_are_usable_below_and_spoil_nothing():
    answers = {"e1": "from math import *\nhalf = sum = 3\ndata.clear()\ntotal = data = 'mine'"}
    attempt("e3", "half, sum(data), total, floor(2.5)", answers, check=False)
    assert attempt.text == "(3, 6, 6, 2)\n"


def test_without_a_key_she_has_her_own_values_and_hears_only_of_their_form():
    cells = [replace(cell, key=None, own=[*cell.own, *cell.forms]) for cell in CELLS]
    assert attempt("e1", "total, count = 99, 0", cells=cells).verdict.passed
    verdict = attempt("e1", "total, count = [1, 2], 0", cells=cells).verdict
    assert verdict.message == "`total` has 2 values. It should be one number."
    attempt("e3", "total", {"e1": "total = 99"}, check=False, cells=cells)
    assert attempt.text == "99\n"


@pytest.mark.parametrize(
    ("code", "line", "told"),
    [
        ("x = 1\n\nx / 0", 3, "Line 3: x / 0\nZeroDivisionError"),
        ("x = 1\nif x\n    pass", 2, "Line 2: if x\nSyntaxError"),
        ("def double(x):\n    return y", 2, "Line 2: return y\nNameError"),
        ("import json\njson.loads('')", 2, "Line 2: json.loads('')\njson.decoder.JSONDecodeError"),
        ("def double(x):\n    return double(x)", 2, "Line 2: return double(x)\nRecursionError"),
        ("raise SystemExit", 1, "Line 1: raise SystemExit\nSystemExit"),
        ("x = 1\nimport absent", 2, "Line 2: import absent\nModuleNotFoundError"),
    ],
)
def test_an_error_shows_her_own_line_and_none_of_ours(code, line, told):
    error = attempt("e2", code).error
    assert (error.line, error.text[: len(told)]) == (line, told)
    assert "labkit" not in error.text


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("last = input('How many?')", "no keyboard for `input()`"),
        ("last = 1.5^2", "`x**2`"),
        ("last = total^2 + 1", "`x**2`"),
        ("last = x[chosen].sum()", "write `chosen == 1`"),
        ("last = x[~chosen].sum()", "write `chosen == 1`"),
        ("last = x[{'a': 1}['b']]", None),
        ("last = x[chosen == 1].sum()", None),
        ("last = (x > 5) ^ (x > 6)", None),
    ],
)
def test_slips_are_explained(code, note):
    start = "import numpy as np\nx, chosen = np.array([5, 6, 7]), np.array([0, 1, 1])\n"
    notes = attempt("e3", start + code).notes
    assert [note in each for each in notes] == ([True] if note else [])


def test_a_flood_ends_even_inside_a_loop_that_swallows_errors():
    outcome = attempt("e1", "while True:\n    try: print('x' * 99)\n    except Exception: pass")
    assert len(attempt.text) == 20_000
    assert "over 20000 characters" in outcome.error.text
    attempt("e1", "from labkit import Plot\nwhile True: Plot().show()")
    assert len(attempt.pieces) == 12


def test_a_frame_is_a_table_and_a_figure_a_described_picture():
    code = """import pandas as pd
from matplotlib.figure import Figure
frame = pd.DataFrame({"<b>": [0.5, None], "n": [1, 2]}, index=pd.Index(["a", "b"], name="who"))
display(frame, pd.Series(range(100)))
figure = Figure()
axes = figure.subplots()
axes.bar(["a", "b"], [2, 4])
axes.set(title="Sizes", xlabel="Group", ylabel="People")
figure"""
    assert attempt("e1", code, check=False).error is None
    frame, series, picture = attempt.pieces
    assert frame.table == [["who", "<b>", "n"], ["a", "0.5", "1"], ["b", "NaN", "2"]]
    assert [row[1] for row in series.table[5:8]] == ["4", "…", "95"]
    assert series.text == "Rows: 100. Columns: 1."
    assert picture.text == "Sizes. Bars: 2. Group: a, b. People from 0 to 4."
    assert picture.image.startswith("data:image/png;base64,iVBOR")
