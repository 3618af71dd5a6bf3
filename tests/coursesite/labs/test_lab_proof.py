"""What the build proves about a lab, in the browser's own Python."""

import base64
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest

from coursesite.cache import Cache
from coursesite.errors import CourseError
from coursesite.labs import proof
from coursesite.labs.programs import for_browser
from coursesite.labs.solution_only import solution_only
from coursesite.labs.syntax import read_lab
from coursesite.reading.markdown import to_markdown
from coursesite.visibility.passages import settle_solutions
from labkit import proving
from labs.student import run_notebook
from support import ROOT, write


def given(code):
    return f"```{{python}}\n{code}\n```\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parts", "error"),
    [
        ({"starter": "x = 3 - 2"}, ":3: The untouched starter passes"),
        ({"mistakes": ["x = 2", "x = 1 + 1"]}, ":18: This mistake does not get its message"),
        ({"starter": "import psutil\nx = "}, ":3: The browser has no 'psutil'"),
        ({"solution": "x = 1\nimport private"}, ":8: ModuleNotFoundError.*\nThe browser has what"),
    ],
)
def test_a_lab_that_does_not_work_stops_the_build(expand, exercise, context, parts, error):
    write(context.root, {"code/private.py": "x = 1"})
    with pytest.raises(CourseError, match=f"^labs/a.qmd{error}"):
        expand(exercise(**parts))


@pytest.mark.unit
@pytest.mark.parametrize(
    ("parts", "part", "cause"),
    [
        ({"solution": "x = 1 / 0"}, "code", "ZeroDivisionError"),
        ({"solution": "y = 1"}, "exercise", "NameError"),
        ({"solution": "def x(): pass"}, "exercise", "To check a function, call it"),
        ({"solution": "x = list(range(400_000))"}, "exercise", "more than 2 MB"),
        ({"solution": "import random\nx = random.getrandbits(50)"}, "code", "give it a seed"),
        ({"mistakes": ["x = 2", "x = 1"]}, 1, "This mistake passes the check"),
        ({"mistakes": ["x = y"]}, 0, "NameError"),
    ],
)
def test_further_faults_are_found(blocks, exercise, parts, part, cause):
    """The same prover, run here to save starting the browser's Python for each."""
    [step] = read_lab(blocks(exercise(**parts)))
    fault = proving.Prover([]).prove(proof.task_of(step)).fault
    assert fault.part == part
    assert cause in fault.cause


@pytest.mark.slow
def test_an_endless_solution_meets_the_time_limit(expand, exercise):
    with pytest.raises(CourseError, match=r"a\.qmd:4: Python did not finish within 1 seconds"):
        expand(given("pass") + exercise(solution="while True: pass"), time_limit=1)
    with pytest.raises(CourseError, match=r"notebook did not finish within 0\.2 seconds"):
        expand(given("#| include: false\nwhile True: pass"), time_limit=0.2)


@pytest.mark.slow
def test_the_lab_must_also_work_as_a_notebook(expand, exercise):
    lab = given("n = 1") + exercise(solution="x = n")
    notebook_only = f"::: {{.notebook}}\n{given('n = 2')}:::\n"
    for text, error in [
        (lab + given("#| include: false\nassert x > 5"), ":16: AssertionError: assert x > 5"),
        (lab + "\n`{python} absent`", ":15: NameError"),
        (
            given("n = 1") + notebook_only + exercise(solution="x = n"),
            ":15: .* not in the build's own",
        ),
    ]:
        with pytest.raises(CourseError, match=error):
            expand(text)


@pytest.mark.slow
def test_it_runs_again_for_code_modules_and_data_but_not_for_prose(expand, exercise, context, said):
    module = "def read(): return 1 * int(open('data/n.txt').read())"
    write(context.root, {"code/helper.py": module, "data/n.txt": "2"})
    lab = given("#| data: data/n.txt\nimport helper") + exercise(solution="x = helper.read()")
    lab += "It is `{python} x`."

    def outcome(text):
        said.clear()
        shown = re.search(r"It is (\d+)", to_markdown(expand(text).nodes))[1]
        return shown, "prove   labs/a.qmd" in "".join(said)

    assert outcome(lab) == ("2", True)
    assert outcome(lab) == outcome(f"New prose.\n\n{lab}") == ("2", False)
    write(context.root, {"data/n.txt": "3"})
    assert outcome(lab) == ("3", True)
    write(context.root, {"code/helper.py": module.replace("1", "5")})
    assert outcome(lab) == ("15", True)


def everything_in(expanded, cache):
    contents = [to_markdown(settle_solutions(expanded.nodes, shown=False)).encode()]
    for path, blob in expanded.files.items():
        contents.append(content := cache.read(blob))
        if path.startswith("programs/program"):
            contents.append(gzip.decompress(content))
        if path.endswith(".ipynb"):
            packed = base64.b64decode(re.search(rb'_files = \\"(.*?)\\"', content)[1])
            archive = zipfile.ZipFile(io.BytesIO(packed))
            contents += map(archive.read, archive.namelist())
    return b"".join(contents)


@pytest.mark.slow
def test_hidden_code_is_in_no_file_and_two_builds_agree(expand, exercise, context, tmp_path, said):
    write(context.root, {"code/helpers.py": HELPERS})
    hidden = "::: {.solution}\nzq_hidden\n:::\n"
    lab = exercise(
        starter="import helpers",
        solution="def f(zq_hidden): return 1\nimport helpers\nhelpers.answer()",
        mistakes=["def f(zq_hidden): return 2"],
        spec='#one check="f(0)"',
        more=f"::: hint\n{hidden}:::\n::: explanation\n{hidden}:::\n",
    )
    lab += f"{hidden}::: notebook\n{hidden}:::\n::: question\nA?\n- [x] a\n- [ ] b\n{hidden}:::\n"
    lab += given("#| include: false\nzq_hidden = 1")
    lab += "::: solution\nSo.[^a]\n:::\n\n[^a]: zq_hidden\n"
    published = everything_in(student := expand(lab), context.cache)
    assert b"zq_hidden" not in published
    assert "helpers.answer, helpers.CHECKED, which only solutions use" in said[-1]
    assert str(tmp_path).encode() not in published
    assert str(ROOT).encode() not in published
    assert b"def f(zq_hidden): return 1" in everything_in(
        expand(lab, solutions=True), context.cache
    )
    assert expand(lab, cache=Cache(tmp_path / "other")) == student
    assert b"Permission is hereby granted" in context.cache.read(
        student.files["licences/codemirror.txt"]
    )


@pytest.mark.slow
def test_the_manuals_examples_build_and_their_notebook_runs(expand, context, tmp_path):
    manual = (ROOT / "docs/labs.md").read_text(encoding="utf-8")
    examples = [text for _, text in re.findall(r"^(`{3,})markdown\n(.*?)^\1$", manual, re.M | re.S)]
    assert len(examples) == 3
    del examples[1]  # test_scientific_lab.py has this one.
    write(context.root, {"data/heights.csv": "160\n170\n180\n", "labs/é a.png": b"picture"})
    text = "\n".join([*examples, "![A picture](é%20a.png) and [a link](../lectures/b.html)"])
    expanded = expand(text, solutions=True)
    assert "Heights vary by about 10 cm." in to_markdown(expanded.nodes)

    notebook = nbformat.reads(context.cache.read(expanded.files["labs/a.ipynb"]).decode(), 4)
    assert "with numpy, pandas." in notebook.cells[0].source
    assert notebook.cells[-1].source.endswith("![A picture](attachment:image-0.png) and a link")
    assert (
        base64.b64decode(notebook.cells[-1].attachments["image-0.png"]["image/png"]) == b"picture"
    )
    again = ["spread = heights.std()", "check_exercise('spread', globals())"]
    notebook.cells += map(nbformat.v4.new_code_cell, again)
    right, wrong = run_notebook(notebook, tmp_path / "empty")
    assert right == "✓ **Correct.**\n\nHeights vary by about 10 cm."
    assert "That divides by $n$." in wrong
    assert "image/svg+xml" in json.dumps(notebook)


def test_a_lab_with_nothing_to_run_in_the_page_sends_no_python(expand):
    expanded = expand(f"Six is `{{python}} 2 * 3`.\n\n::: notebook\n{given('x = 1')}:::\n")
    assert "Six is 6." in to_markdown(expanded.nodes)
    assert "labs/a.ipynb" in expanded.files
    assert not [path for path in expanded.files if path.endswith((".wasm", ".pack"))]


def test_the_build_imports_nothing_heavy_for_labs():
    code = "import sys, coursesite.labs; print({'numpy', 'nbformat', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


SECRETS = ["_TWO", "answer", "CHECKED"]
HELPERS = """\
def load():
    return _one()

def _one():
    return 1

_TWO = len("zq_hidden") - 7

# zq_hidden
def answer():
    return _TWO * _one()

CHECKED = answer()

if __name__ == "__main__":
    print(answer())
"""


@pytest.mark.unit
@pytest.mark.parametrize(
    ("solution", "text", "withheld"),
    [
        ("answer = helpers.answer()", "Set `answer`, as `{python} helpers.answer()`.", SECRETS),
        ("from helpers import answer as f\nanswer = f()", "", SECRETS),
        ("answer = helpers.answer()", "::: solution\nCall `answer()`.\n:::", SECRETS),
        ("answer = helpers.answer()", "Call `helpers.answer`.", []),
        ("answer = helpers.load() + helpers._one()", "", []),
    ],
)
def test_what_only_a_solution_uses_is_found(blocks, exercise, context, solution, text, withheld):
    lab = exercise("answer = ...", solution, spec='#one check="answer"')
    steps = read_lab(nodes := blocks(given("import helpers\nhelpers.load()") + lab + text))

    def found(module):
        write(context.root, {"code/helpers.py": module})
        return solution_only(nodes, steps, for_browser(steps, "labs/a.qmd", context))

    assert [each.name for each in found(HELPERS)] == withheld
    if withheld:
        with pytest.raises(CourseError, match=r"a\.qmd:11: Only a solution uses 'answer'"):
            found(f"{HELPERS}__all__ = ['answer']")


@pytest.mark.slow
def test_the_notebook_means_what_the_page_does(expand, exercise, context, tmp_path):
    write(context.root, {"code/cohort.py": "NAMES = ['age', 'sex']"})
    parts = {
        "list": ("w", "w = x * 2", "w = [2 * each for each in x]\nmine = 10\nx = None"),
        "skipped": ("top", "top = w.max()", "top = set(...)"),
        "function": ("f(1)", "f = lambda n: n * top", "k = 6\ndef f(n): return n * k"),
        "spoiler": (
            "n",
            "n = 1",
            "k = w = f = 0\nx[:] = 0\nn = cohort.NAMES.count(cohort.NAMES.pop()) + 1",
        ),
        "last": ("z", "z = f(w).sum() + 12", "z = f(w[w > 0]).sum() + mine + len(cohort.NAMES)"),
    }
    lab = given("import numpy as np\nimport cohort\nx = np.array([1, 2, 3])")
    for name, (check, solution, _) in parts.items():
        lab += exercise("pass", solution, spec=f'#{name} check="{check}"')
    lab += given("print(f(x.sum()))")
    notebook = nbformat.reads(context.cache.read(expand(lab).files["labs/a.ipynb"]).decode(), 4)
    for cell in notebook.cells:
        if name := cell.metadata.get("saved_as"):
            cell.source = parts[name.removeprefix("exercise-")][2]
    verdicts = run_notebook(notebook, tmp_path / "empty")
    assert "".join(verdict[0] for verdict in verdicts) == "✓✗✓✓✓"
    assert notebook.cells[-2].outputs[0].text == "36\n"
