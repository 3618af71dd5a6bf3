"""Which pages and files a student build leaves out, and what it says of them."""

from zipfile import ZipFile

import pytest

from coursesite.build import Request, begin
from coursesite.errors import CourseError, Problems
from coursesite.preparation import prepare
from coursesite.visibility.material import hidden_material
from coursesite.visibility.names import named_like_solution
from support import PICTURE, SETTINGS, make_course

pytestmark = pytest.mark.unit
PUBLIC = "---\npublic: true\n---\n"
SCHEDULE = """\
    timezone: UTC
    meetings:
      - {date: 2020-01-07, title: A, pages: [lectures/a.qmd, hw1-key.qmd], solutions: 2090-01-01}
      - {date: 2090-01-07, title: B, pages: [lectures/b.qmd], release: 2089-01-01}
    """


def published(root, **options):
    """The pages' texts, the instructor's files that the site would get, and what is said."""
    said, problems = [], Problems()
    edition, context = begin(Request(root, say=said.append, **options))
    result = prepare(edition, edition.pages, context, problems)
    problems.stop_if_any()
    texts = {document.page.path: document.text for document in result.documents}
    staged = {name for path, text in texts.items() for name in result.sources.needed_by(path, text)}
    files = {name for name in (*staged, *result.files) if (root / name).is_file()}
    return texts, files, "\n".join(said + edition.notices())


@pytest.mark.parametrize(
    "path",
    [
        *("hw1-solutions.qmd", "HW1Solutions.pdf", "hw1solution.py", "lab_2_soln.ipynb"),
        *("ps3-sol.pdf", "midterm key.pdf", "Answer Key.png", "answerkey.txt", "answers.md"),
        *("solutions/week1.qmd", "key.pdf", "quiz2_KEY_v2.pdf", "Lösungen.pdf", "hw1-solution.png"),
    ],
)
def test_names_of_solutions(path):
    assert named_like_solution(path)


@pytest.mark.parametrize(
    "path",
    [
        *("resolution.qmd", "key-concepts.qmd", "03-key-ideas.qmd", "primary-keys.qmd"),
        *("questions-and-answers.qmd", "figures/exact_solution.png", "solution.scss", "solar.csv"),
        *("07-keys-and-joins.qmd", "data/console.csv", "sol-gel.qmd"),
    ],
)
def test_other_names(path):
    assert not named_like_solution(path)


def test_pages_that_slip_past_the_schedule_are_withheld_and_named(tmp_path):
    pages = [
        "lectures/a.qmd",
        "lectures/b.qmd",
        "lectures/b (copy).qmd",
        "hw1-key.qmd",
        "answers.qmd",
    ]
    make_course(
        tmp_path,
        dict.fromkeys(pages, "")
        | {"schedule.yml": SCHEDULE, "lectures/c.qmd": PUBLIC, "solution-concepts.qmd": PUBLIC}
        | {"index.qmd": "[x](hw1-key.qmd) [y](answers.qmd)"},
    )
    texts, _, said = published(tmp_path)
    always = {"index.qmd", "lectures/a.qmd", "lectures/c.qmd", "solution-concepts.qmd"}
    assert texts.keys() == always
    assert "x (available 1 Jan 2090) y\n" in texts["index.qmd"]
    assert all(f"hide    {path}: " in said for path in pages[1:])
    later = published(tmp_path, as_of="2090-01-01")[0]
    assert later.keys() == always | {"lectures/b.qmd", "hw1-key.qmd"}


def test_without_any_release_every_lecture_shows(tmp_path):
    assert "lectures/a.qmd" in published(make_course(tmp_path, {"lectures/a.qmd": ""}))[0]


def test_files_of_solutions_follow_the_date_of_the_page_that_refers_to_them(tmp_path):
    notebook = '{"cells": [{"cell_type": "code", "source": "%s"}]}'
    make_course(
        tmp_path,
        {
            "schedule.yml": SCHEDULE,
            "lectures/a.qmd": """\
                [one](../hw1-solutions.pdf) <a href="../solutions/2.pdf">two</a>
                ![](../answer-key.svg) [three](../marked.ipynb) [four](../plain.ipynb)

                {{< include _hw1-answers.qmd >}}
                """,
            "lectures/_hw1-answers.qmd": "HUSH",
            "marked.ipynb": notebook % "x = 1 # SOLUTION",
            "plain.ipynb": notebook % "x = 1",
            "answer-key.svg": PICTURE,
            **dict.fromkeys(["hw1-solutions.pdf", "solutions/2.pdf", "lectures/b.qmd"], ""),
            "hw1-key.qmd": "",
        },
    )
    hidden = {"hw1-solutions.pdf", "solutions/2.pdf", "answer-key.svg", "marked.ipynb"}
    texts, files, said = published(tmp_path)
    assert files == {"plain.ipynb"} and "HUSH" not in texts["lectures/a.qmd"]
    assert all(name in said for name in (*hidden, "_hw1-answers.qmd"))
    texts, files, _ = published(tmp_path, as_of="2090-01-01")
    assert files == {"plain.ipynb", *hidden} and "HUSH" in texts["lectures/a.qmd"]


def test_resources_leave_out_what_only_hidden_code_could_touch(tmp_path):
    hidden = [
        *("code/exam/__init__.py", "code/exam/marks.py", "code/deeper.py", "data/by-module.csv"),
        *("data/joined.csv", "data/spring.csv", "figs/out2.txt", "data/final/a.csv"),
        *("data/by-shell.csv", "data/inline.csv", "data/globbed.json", "figs/linked.txt"),
    ]
    free = ["code/both.py", "data/unnamed.csv", "data/both.csv", "data/computed.csv", "figs/a.txt"]
    make_course(
        tmp_path,
        dict.fromkeys(hidden + free, "")
        | {
            "_quarto.yml": SETTINGS.replace(
                "website", "website\n  resources: [code, data/*, figs]"
            ),
            "code/exam/marks.py": "import deeper\nPATH = 'data/by-module.csv'",
            "exam.qmd": """\
                ---
                draft: true
                ---
                ```{python}
                import both, os
                from exam import marks
                DATA = Path("data")
                os.makedirs("figs")
                read(DATA / "joined.csv", "data/both.csv", "data/computed.csv")
                for term in ["spring"]:
                    read(os.path.join("data", term + ".csv"))
                [read(name) for name in (DATA / "final").iterdir()], DATA.glob("*.json")
                !cat data/by-shell.csv
                ```
                `{python} read("data/inline.csv")`
                """,
            "page.qmd": """\
                [both](data/both.csv)
                ```{python}
                import both
                open("data/detupmoc"[:5] + "detupmoc"[::-1] + ".csv").read()
                ```
                ::: {.solution}
                [it](figs/linked.txt)
                ```{python}
                open(f"figs/out{n}.txt", "w")
                ```
                :::
                """,
        },
    )
    _, files, said = published(tmp_path)
    assert files == set(free)
    assert all(f"hide    {name}: " in said for name in hidden)


def test_resources_may_stand_under_a_format(tmp_path):
    make_course(tmp_path, {"a.qmd": "---\nformat: {html: {resources: d}}\n---", "d/b.txt": ""})
    assert published(tmp_path)[1] == {"d/b.txt"}


def test_resources_must_be_names(tmp_path):
    make_course(tmp_path, {"a.qmd": "---\ntitle: A\nresources: true\n---"})
    with pytest.raises(CourseError, match=r"a.qmd:3: 'resources' takes names"):
        published(tmp_path)


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"a.qmd": "`<!-- a -->`", "b.qmd": ""}, []),
        ({"a.qmd": "\n::: {.notes}\na\n:::"}, ["a.qmd:2: .notes"]),
        ({"a.qmd": "---\ndraft: true\n---"}, ["a.qmd: draft"]),
        ({"a.qmd": "a\n<!-- b -->"}, ["a.qmd:2: a comment"]),
        ({"files/hw1-key.pdf": ""}, ["files/hw1-key.pdf: named like solutions"]),
        ({"files/hw1-key.pdf": "", "a.qmd": PUBLIC + "[a](files/hw1-key.pdf)"}, []),
        ({"_old/a.qmd": "::: {.solution}\na\n:::"}, ["_old/a.qmd: .solution"]),
    ],
)
def test_hidden_material_in_the_sources(tmp_path, files, found):
    assert hidden_material(begin(Request(make_course(tmp_path, files)))[0]) == found


def test_what_a_page_wrote_is_withheld_when_the_page_is(tmp_path):
    page = "```{python}\nopen('txt.a'[::-1], 'w').close()\n```"
    settings = SETTINGS.replace("website", "website\n  resources: ['*.txt']")
    make_course(tmp_path, {"_quarto.yml": settings, "a.qmd": page})
    assert published(tmp_path)[1] == {"a.txt"}
    make_course(tmp_path, {"_quarto.yml": settings, "a.qmd": "---\ndraft: true\n---\n" + page})
    assert published(tmp_path)[1] == set()


@pytest.mark.parametrize("code", ["#| data: hw1-key.csv\nx = 1", "import hw1_solutions"])
def test_a_lab_is_refused_rather_than_sent_with_a_file_of_solutions(tmp_path, code):
    files = {"hw1-key.csv": "1", "code/hw1_solutions.py": "x = 1"}
    make_course(tmp_path, files | {"labs/a.qmd": f"```{{python}}\n{code}\n```"})
    with pytest.raises(CourseError, match=r"labs/a\.qmd.* would send students \S*hw1"):
        published(tmp_path)


def test_a_zip_of_submissions_is_no_resource(tmp_path):
    make_course(tmp_path, {"index.qmd": "---\nresources: ['*.zip']\n---\n", "broken.zip": "?"})
    for name, notebook in {"marks.zip": '{"course_lab": 1}', "examples.zip": "{}"}.items():
        with ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("ada/a.ipynb", notebook)
    _, files, said = published(tmp_path)
    assert {name for name in files if name.endswith(".zip")} == {"broken.zip", "examples.zip"}
    assert "marks.zip: it holds a student's work" in said
