"""Run and Check, in this Python. The page runs the same code."""

import pytest

from labkit.session import run


def exercise(number, expected, functions=(), mistakes=()):
    named = [{"values": values, "message": f"m{n}"} for n, values in enumerate(mistakes)]
    key = {"expected": expected, "tolerance": None, "mistakes": named}
    return {"id": f"e{number}", "number": number, "key": key, "functions": list(functions)}


CELLS = [
    {"id": "given 1", "code": "data = [1, 2, 3]\nprint('set up')"},
    exercise(1, {"total": 6, "count": 3}, mistakes=[{"total": 0}, {"total": 0, "count": 0}]),
    exercise(2, {"double(4)": 8}, functions=["double"]),
    exercise(3, {"last": 12}),
]


def attempt(cell, code, answers=None, check=True):
    pieces = []
    result = run(CELLS, cell, code, answers or {}, pieces.append, check=check)
    return {**result, "text": "".join(piece.get("text", "") for piece in pieces), "pieces": pieces}


def test_only_the_cell_itself_prints_and_its_last_value_is_shown():
    code = "import numpy as np\nprint('a', end='')\nnp.float64(1.5)"
    assert attempt("e1", code, check=False)["text"] == "a1.5\n"
    assert attempt("given 1", None, check=False)["text"] == "set up\n"


def test_a_run_leaves_nothing_behind():
    attempt("e1", "data.clear(); stray = 1")
    assert attempt("e1", "total, count = sum(data), len(data)")["verdict"]["passed"]
    assert "NameError" in attempt("e1", "stray")["error"]["text"]


@pytest.mark.parametrize(
    ("code", "mistake", "message"),
    [
        ("total, count = 0, 3", 0, "m0"),
        ("total, count = 0, 0", 1, "m1"),
        ("total, count = 5, 3", None, "`total` is 5, which is not right yet."),
        ("total = 6", None, "Your code should define `count`."),
    ],
)
def test_wrong_answers(code, mistake, message):
    assert attempt("e1", code)["verdict"] == {
        "passed": False,
        "message": message,
        "mistake": mistake,
    }


def test_later_cells_get_right_values_and_her_own_functions():
    assert attempt("e3", "last = 2 * total")["verdict"]["passed"]
    assert "Pass the check of exercise 2" in attempt("e3", "double(1)")["error"]["text"]
    answers = {"e2": "two = 2\ntotal = 0\ndef double(x):\n    return two * x"}
    assert attempt("e3", "last = double(total)", answers)["verdict"]["passed"]


@pytest.mark.parametrize(
    ("code", "line", "told"),
    [
        ("x = 1\n\nx / 0", 3, "Line 3: x / 0\nZeroDivisionError"),
        ("x = 1\nif x\n    pass", 2, "Line 2: if x\nSyntaxError"),
        ("def double(x):\n    return y", 2, "Line 2: return y\nNameError"),
        ("import json\njson.loads('')", 2, "Line 2: json.loads('')\njson.decoder.JSONDecodeError"),
        ("def double(x):\n    return double(x)", 2, "Line 2: return double(x)\nRecursionError"),
        ("raise SystemExit", 1, "Line 1: raise SystemExit\nSystemExit"),
        ("input()", 1, "Line 1: input()\nEOFError"),
    ],
)
def test_an_error_shows_her_own_line_and_none_of_ours(code, line, told):
    error = attempt("e2", code)["error"]
    assert (error["line"], error["text"][: len(told)]) == (line, told)
    assert "labkit" not in error["text"]


def test_a_flood_ends_even_inside_a_loop_that_swallows_errors():
    result = attempt("e1", "while True:\n    try: print('x' * 99)\n    except Exception: pass")
    assert len(result["text"]) == 20_000
    assert "more than 20,000 characters" in result["error"]["text"]
    plots = attempt("e1", "from labkit import Plot\nwhile True: Plot().show()")
    assert len(plots["pieces"]) == 12
