"""`course grade` against `nbgrader autograde`, on the same assignment and the same answers.

Both start from nothing, so ours includes proving the assignment. The exercises do not build on
each other, because nbgrader would charge an early error again and the marks must be equal.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.figures import Figure
from coursesite.tools.quarto import user_cache

NBGRADER = "nbgrader==0.9.5"
SETTINGS = "project:\n  type: website\ncourse:\n  title: Marking\n"
GIVEN = 'import numpy as np\nage, dose, gain = np.loadtxt("data/trial.txt").T'


@dataclass(frozen=True)
class Task:
    name: str
    right: tuple[str, ...]
    """The first is the solution."""
    wrong: tuple[str, ...]


TASKS = [
    Task("mean", ("gain.mean()", "sum(gain) / len(gain)"), ("np.median(gain)", "gain.sum()")),
    Task("spread", ("gain.std(ddof=1)", "np.sqrt(np.var(gain, ddof=1))"), ("gain.var()", "gain^2")),
    Task(
        "gap",
        ("gain[dose == 1].mean() - gain[dose == 0].mean()", "np.polyfit(dose, gain, 1)[0]"),
        ("gain[dose].mean()", "gain[dose == 1].mean()"),
    ),
    Task(
        "scaled",
        (
            "(age - age.mean()) / age.std()",
            "[(a - m) / age.std() for m in [age.mean()] for a in age]",
        ),
        ("age - age.mean()", "(age - age.mean()) / age.sd()"),
    ),
    Task(
        "slope",
        ("np.linalg.lstsq(np.c_[dose, age, age * 0 + 1], gain)[0][0]",),
        ("np.linalg.lstsq(np.c_[dose, age], gain)[0][0]", "np.corrcoef(dose, gain)[0, 1]"),
    ),
    Task("older", ("(age > 60).sum()", "len([a for a in age if a > 60])"), ("age > 60", "(age >")),
]


def run(count: int = 200) -> list[Figure]:
    nbgrader = _installed()
    rng = random.Random(1)
    answers = {
        f"student{number:03}": [
            f"# By student {number}\n{task.name} = "
            + rng.choice(task.right if rng.random() < 0.7 else (*task.wrong, "..."))
            for task in TASKS
        ]
        for number in range(count)
    }
    with tempfile.TemporaryDirectory(prefix="grading-speed-") as temporary:
        ours, our_marks = _with_course(Path(temporary, "ours"), answers)
        theirs, their_marks = _with_nbgrader(Path(temporary, "theirs"), answers, nbgrader)
    assert our_marks == their_marks, (our_marks, their_marks)
    assert len(our_marks) == count
    return [Figure(f"Marking {count} submissions", ours, theirs, "nbgrader autograde", target=5)]


def _installed() -> Path:
    """In an environment of its own, as it brings all of JupyterLab."""
    home = user_cache() / "benchmarks" / NBGRADER.replace("==", "-")
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    if not (home / "done").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        wanted = [NBGRADER, f"numpy=={np.__version__}"]
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", *wanted], check=True)
        (home / "done").touch()
    return programs / "nbgrader"


def _timed(folder: Path, *command: str | Path) -> float:
    began = time.perf_counter()
    path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return time.perf_counter() - began


def _write_data(folder: Path) -> dict[str, object]:
    """Gives the names that the given cell makes."""
    rng = np.random.default_rng(1)
    age = rng.uniform(20, 80, 1500)
    dose = rng.random(1500) < age / 100
    gain = 5 + 2 * dose - age / 20 + rng.exponential(size=1500)
    (folder / "data").mkdir(parents=True)
    np.savetxt(folder / "data/trial.txt", np.column_stack([age, dose, gain]))
    return {"np": np, "age": age, "dose": dose, "gain": gain}


def _totals(file: Path, student: str, total: str) -> dict[str, float]:
    with file.open(newline="") as stream:
        return {row[student]: float(row[total]) for row in csv.DictReader(stream)}


def _with_course(root: Path, answers: dict[str, list[str]]) -> tuple[float, dict[str, float]]:
    _write_data(root)
    lab = f"---\ngraded: true\n---\n```{{python}}\n#| data: data/trial.txt\n{GIVEN}\n```\n"
    for task in TASKS:
        lab += (
            f"::: {{.exercise #{task.name} check={task.name}}}\n```{{python}}\n{task.name} = ...\n"
            f"```\n::: solution\n```python\n{task.name} = {task.right[0]}\n```\n:::\n:::\n"
        )
    for path, text in {"_quarto.yml": SETTINGS, "index.qmd": "# Home", "labs/hw.qmd": lab}.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text)
    course = (sys.executable, "-m", "coursesite")
    _timed(root, *course, "build")
    book = json.loads((root / "_site/labs/hw.ipynb").read_bytes())
    (root / ".course").rename(root.with_name("cache of the build"))
    (handed_in := root.with_name("handed in")).mkdir()
    for student, codes in answers.items():
        cells = (cell for cell in book["cells"] if "saved_as" in cell["metadata"])
        for cell, code in zip(cells, codes, strict=True):
            cell["source"] = code
        (handed_in / f"{student}.ipynb").write_text(json.dumps(book))
    seconds = _timed(root, *course, "grade", "labs/hw.qmd", handed_in, "--out", "marks")
    return seconds, _totals(root / "marks/grades.csv", "student", "total")


def _with_nbgrader(
    root: Path, answers: dict[str, list[str]], nbgrader: Path
) -> tuple[float, dict[str, float]]:
    def cell(source: str, name: str, **roles: object) -> nbformat.NotebookNode:
        flags = {"grade": False, "solution": False, "locked": False, "task": False} | roles
        return new_code_cell(
            source, metadata={"nbgrader": {"grade_id": name, "schema_version": 3, **flags}}
        )

    names = _write_data(root / "source/hw")
    cells = [cell(GIVEN, "given", locked=True)]
    for task in TASKS:
        right = np.asarray(eval(task.right[0], names)).tolist()
        test = f"assert np.shape({task.name}) == {np.shape(right)}\n"
        test += f"assert np.allclose({task.name}, {right}, rtol=1e-4)"
        cells.append(cell(f"{task.name} = {task.right[0]}", task.name, solution=True))
        cells.append(cell(test, f"test-{task.name}", grade=True, locked=True, points=1))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernel}), root / "source/hw/hw.ipynb"
    )
    (root / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'marking'")
    _timed(root, nbgrader, "generate_assignment", "hw")
    book = nbformat.read(root / "release/hw/hw.ipynb", 4)
    for student, codes in answers.items():
        for answer, code in zip(book.cells[1::2], codes, strict=True):
            answer.source = code
        (root / "submitted" / student / "hw").mkdir(parents=True)
        nbformat.write(book, root / "submitted" / student / "hw/hw.ipynb")
    seconds = _timed(root, nbgrader, "autograde", "hw")
    _timed(root, nbgrader, "export")
    return seconds, _totals(root / "grades.csv", "student_id", "score")


if __name__ == "__main__":
    for measured in run(*map(int, sys.argv[1:])):
        print(measured, measured.ratio)
