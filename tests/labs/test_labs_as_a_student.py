"""Every lab of this course, done from start to finish."""

import base64
import gzip
import html
import io
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest

from coursesite.fingerprints import PACKAGE
from coursesite.labs.syntax import Exercise, Given, Inline, Place
from labs.student import Cell, download_work, run_notebook
from support import ROOT

OTHER_ANSWERS = tomllib.loads((ROOT / "tests/labs/other_answers.toml").read_text("utf-8"))
LABS = [
    pytest.param(lab, marks=() if lab == "weighting" else pytest.mark.slow) for lab in OTHER_ANSWERS
]


def exercises(steps):
    return [step for step in steps if isinstance(step, Exercise)]


def answer_question(form):
    if form.get_attribute("data-tolerance"):
        right = form.locator(".question-target[data-right=true]").text_content()
        form.get_by_role("textbox").fill(right)
    for choice in form.locator("input[data-right=true]").all():
        choice.check()
    form.get_by_role("button", name="Check").click()


@pytest.mark.parametrize("lab", LABS)
def test_answers_unlike_the_solutions_pass_in_the_page_and_in_its_download(
    lab, steps_of, page, site_url, tmp_path
):
    page.goto(f"{site_url}labs/{lab}.html")
    steps = steps_of(lab)
    first = exercises(steps)[0]
    cell = Cell(page, first.id)
    assert "Not yet" in cell.check()
    cell.check(f"{first.solution.code}\n{first.mistakes[0].snippet.code}")
    assert cell.box.locator(".lab-mistake:visible").get_attribute("data-index") == "0"

    for step in steps:
        if isinstance(step, Exercise):
            assert "Correct." in Cell(page, step.id).check(OTHER_ANSWERS[lab][step.id]), step.id
        elif isinstance(step, Given) and step.place == Place.EVERYWHERE:
            Cell(page, step.id).run()
    for form in page.locator(".course-question").all():
        answer_question(form)
    assert page.locator(".lab-error").count() == 0
    assert page.locator(".lab-output img").count() > 0
    assert re.fullmatch(r"(\d+) of \1 done", page.locator("#lab-count").inner_text())
    assert page.errors == []

    verdicts = run_notebook(download_work(page), tmp_path / "empty")
    assert [verdict[0] for verdict in verdicts] == ["✓"] * len(exercises(steps))


@pytest.mark.slow
def test_the_audits_feedback_is_true(page, site_url):
    page.goto(f"{site_url}labs/audit.html")
    units, said = Cell(page, "units"), []
    right_bmi, right_change = "draft_bmi / metres", "draft_change / metres"
    for bmi, change in [
        ("draft_bmi", "draft_change"),
        (right_bmi, "draft_change"),
        ("draft_bmi", right_change),
        ("2 * draft_bmi", "draft_change"),
    ]:
        units.check(f"bmi, change = {bmi}, {change}")
        messages = " ".join(units.box.locator(".lab-mistake:visible").all_inner_texts())
        said.append(re.findall(r"(\w+) is right", messages))
    assert said == [[], ["bmi"], ["change"], []]
    assert "..." in Cell(page, "tabulate").check()


def test_lab_has_enough_exercises_each_with_help(lab, steps_of):
    found = exercises(steps_of(lab))
    assert len(found) >= 5 and [each.id for each in found] == list(OTHER_ANSWERS[lab])
    assert all(each.hints and each.mistakes and each.explanation for each in found)


def test_no_line_of_a_solution_is_on_the_site(lab, steps_of, site):
    notebook = (site / f"labs/{lab}.ipynb").read_text("utf-8").replace('\\"', '"')
    archive = zipfile.ZipFile(
        io.BytesIO(base64.b64decode(re.search(r'_files = "(.*?)"', notebook)[1]))
    )
    page = (site / f"labs/{lab}.html").read_text("utf-8")
    contents = [archive.read(name) for name in archive.namelist()]
    contents += [gzip.decompress(pack.read_bytes()) for pack in site.glob("runtime/program-*.pack")]
    contents += [path.read_bytes() for path in [*site.glob("runtime/*.json"), site / "search.json"]]
    published = [notebook, html.unescape(re.sub("<[^>]*>", "", page))]
    published += [content.decode(errors="replace") for content in contents]

    steps = steps_of(lab)
    shown = [step.snippet.code for step in steps if isinstance(step, Given) and step.shown]
    shown += [each.starter.code for each in exercises(steps)]
    lines = {line.strip() for each in exercises(steps) for line in each.solution.code.split("\n")}
    secret = [line for line in lines if len(line) > 25 and not any(line in code for code in shown)]
    assert len(secret) >= 5
    assert [line for line in secret if any(line in text for text in published)] == []


def test_solved_lab_passes_ruff(lab, steps_of):
    assert ruff_findings(steps_of(lab)) == ""


def test_the_lab_of_a_new_course_passes_ruff(steps_of):
    assert ruff_findings(steps_of("first-lab", PACKAGE / "starter")) == ""


def ruff_findings(steps):
    code = [
        step.solution.code if isinstance(step, Exercise) else step.snippet.code
        for step in steps
        if not isinstance(step, Inline)
    ]
    # Cells end in a bare value to show it and import where they need to.
    command = ["ruff", "check", "--ignore=B018,E402,I001", "--quiet", "-"]
    result = subprocess.run(
        [sys.executable, "-m", *command],
        input="\n".join(code) + "\n",
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    return result.stdout + result.stderr
