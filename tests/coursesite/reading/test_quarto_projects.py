"""A Quarto project's settings mean what they mean to Quarto, or the build names them."""

import hashlib
import json
import random
from pathlib import PurePosixPath

import pytest

from coursesite.errors import CourseError
from coursesite.reading.course import list_files, read_course
from coursesite.reading.patterns import matching
from support import SETTINGS, make_course, prepared, write

pytestmark = pytest.mark.unit
MOVED_IN = SETTINGS + "  layout: quarto\n  outputs: stored\n"


def pages(root, files):
    return {page.path: page for page in read_course(make_course(root, files)).pages}


def with_project(line, settings=SETTINGS):
    return settings.replace("project:\n", f"project:\n  {line}\n")


@pytest.mark.parametrize(
    ("path", "front", "outputs"),
    [
        ("talk.qmd", "format: revealjs", ["talk.html"]),
        ("talk.qmd", "format: clean-revealjs", ["talk.html"]),
        ("talk.qmd", "format: [revealjs, html]", ["talk.html", "talk-slides.html"]),
        ("a.qmd", "format: {html: default, revealjs: {output-file: b}}", ["a.html", "b.html"]),
        ("sheet.qmd", "format: {html: default, pdf: default}", ["sheet.html", "sheet.pdf"]),
        ("sheet.qmd", "pdf: true", ["sheet.html", "sheet.pdf"]),
        ("sheet.qmd", "format: pdf", ["sheet.pdf"]),
        ("sheet.qmd", "format: [html, pdf]\npdf: false", ["sheet.html"]),
        ("lectures/a.qmd", "pdf: false", ["lectures/a.html", "lectures/a-slides.html"]),
        ("lectures/a.qmd", "notes: false", ["lectures/a.html", "lectures/a.pdf"]),
    ],
)
def test_a_page_gets_the_formats_that_it_asks_for(tmp_path, path, front, outputs):
    page = pages(tmp_path, {path: f"---\n{front}\n---"})[path]
    assert list(page.outputs.values()) == outputs


def test_in_quartos_layout_formats_come_from_the_page_and_its_folder_or_else_the_project(tmp_path):
    found = pages(
        tmp_path,
        {
            "_quarto.yml": MOVED_IN + "  plain: [lectures/, labs/old.qmd]\nformat: [html, pdf]",
            "lectures/_metadata.yml": "format: revealjs",
            "lectures/a.qmd": "---\nslides: elsewhere.html\n---",
            "labs/old.qmd": "",
            "labs/new.qmd": "",
            "deep/er/b.md": "",
        },
    )
    assert found["lectures/a.qmd"].outputs == {"Slides": "lectures/a.html"}
    assert found["lectures/a.qmd"].front["slides"] == "elsewhere.html"
    assert found["deep/er/b.md"].outputs == {"Notes": "deep/er/b.html", "PDF": "deep/er/b.pdf"}
    assert [path for path, page in found.items() if page.is_lab] == ["labs/new.qmd"]


def test_an_assignment_is_a_lab_wherever_it_lies(tmp_path):
    graded = "---\ngraded: true\n---\n"
    files = {
        "_quarto.yml": MOVED_IN,
        "hw/a.qmd": graded + "::: {.question}\n:::",
        "hw/b.qmd": graded,
    }
    assert [path for path, page in pages(tmp_path, files).items() if page.is_lab] == ["hw/a.qmd"]


def test_a_page_and_its_notebook_are_one_page(tmp_path):
    files = {"_quarto.yml": MOVED_IN + "website: {drafts: [a.ipynb]}", "a.qmd": "", "a.ipynb": ""}
    course = read_course(make_course(tmp_path, files))
    assert {page.path: page.draft for page in course.pages} == {"a.qmd": True, "index.qmd": False}
    assert course.notices[0].startswith("a.ipynb: This is no page")


def test_render_chooses_the_pages(tmp_path):
    files = dict.fromkeys(["a.qmd", "w/b.qmd", "w/c.md", "old/d.qmd", "lectures/e.md"], "")
    files["_quarto.yml"] = with_project('render: ["*.qmd", "!old/"]')
    assert set(pages(tmp_path, files)) == {"index.qmd", "a.qmd", "w/b.qmd"}


def test_a_pattern_from_the_root_agrees_with_pathlib():
    chance = random.Random(1)
    for _ in range(500):
        path = "/".join("".join(chance.choices("ab.", k=2)) + "c" for _ in range(2))
        pattern = "/".join("".join(chance.choices("ab*?", k=2)) + "c" for _ in range(2))
        if "**" not in pattern:
            expected = PurePosixPath(f"/{path}").match(f"/{pattern}")
            assert bool(matching([f"/{pattern}"], [path])) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"_quarto.yml": SETTINGS + "website: {drafts: [w]}"},
        {"_quarto.yml": SETTINGS + "website: {drafts: [./W/a]}"},
        {"_quarto.yml": SETTINGS.replace(".yml]", ".yml, x.yml]")},
        {
            "_quarto.yml": SETTINGS + "profile: {default: x}",
            "_quarto-x.yml": "metadata-file: x.yml",
        },
        {"w/_metadata.yml": "metadata-files: [b.yml]", "w/b.yml": "metadata-files: [c.yml]"},
        {"w/a.qmd": "---\ndraft: false\nmetadata-files: [c.yml]\n---"},
    ],
)
def test_drafts_are_found_in_every_file_of_settings(tmp_path, files):
    shared = {"w/a.qmd": "", "w/c.yml": "draft: true", "x.yml": "website: {drafts: [w/a.qmd]}"}
    files = {"_quarto.yml": SETTINGS} | shared | files
    files["_quarto.yml"] = files["_quarto.yml"].replace("course:\n", "course:\n  pages: [w/*]\n")
    assert pages(tmp_path, files)["w/a.qmd"].draft


def test_profiles_follow_the_environment_then_their_group(tmp_path, monkeypatch):
    files = {
        f"_quarto-{name}.yml": f"course: {{instructor: {name}}}" for name in ("fall", "spring")
    }
    make_course(tmp_path, files | {"_quarto.yml": SETTINGS + "profile: {group: [[fall, spring]]}"})
    assert read_course(tmp_path).settings.instructor == "fall"
    monkeypatch.setenv("QUARTO_PROFILE", "spring")
    assert read_course(tmp_path).settings.instructor == "spring"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"exam.qmd": "", "_quarto.yml": SETTINGS + "website:\n  drafts: [exams.qmd]"},
            "_quarto.yml:9: No page matches 'exams.qmd'.* mean 'exam.qmd'",
        ),
        ({"a.qmd": "---\nmetadata-files: [b.yml]\n---"}, "a.qmd:2: There is no file 'b.yml'"),
        ({"_quarto.yml": with_project("output-dir: ..")}, "_quarto.yml:2: .* replaces this folder"),
        ({"_quarto.yml": with_project("output-dir: .")}, "_quarto.yml:2: .* replaces this folder"),
        (
            {"_quarto.yml": with_project("output-dir: docs"), "docs/thesis.md": ""},
            "_quarto.yml:2: docs/ holds files but no built site",
        ),
        ({"_quarto.yml": with_project("execute-dir: fille")}, "_quarto.yml:2: .* mean 'file'"),
        ({"a.qmd": "---\nnotes: false\n---"}, "a.qmd:1: All of this page's formats"),
        ({"_quarto.yml": "website: {title: A}"}, "run: course init"),
    ],
)
def test_bad_settings_name_their_place(tmp_path, files, message):
    with pytest.raises(CourseError, match=message):
        pages(tmp_path, files)


def test_a_built_site_and_what_keep_md_leaves_are_no_sources(tmp_path):
    files = {"_quarto.yml": with_project("output-dir: docs", MOVED_IN), "docs/.nojekyll": ""}
    found = pages(tmp_path, files | {"docs/a.qmd": "", "index.html.md": "---\ntitle: Old\n---"})
    assert list(found) == ["index.qmd"]
    assert "docs/a.qmd" not in list_files(tmp_path)


def test_settings_without_effect_are_named(tmp_path):
    embedded = "---\nformat:\n  revealjs:\n    embed-resources: true\n---"
    files = {
        "_quarto.yml": SETTINGS + "execute:\n  keep-md: true",
        "a.qmd": embedded,
        "b.qmd": embedded,
        "c.qmd": "---\nformat:\n  pdf: {toc: true, geometry: x}\n  jats: default\n---",
    }
    notices = read_course(make_course(tmp_path, files)).notices
    assert [notice.partition(":")[0] for notice in notices] == [
        "_quarto.yml",
        "a.qmd",
        *["c.qmd"] * 2,
    ]
    assert notices[0].startswith("_quarto.yml:9: 'keep-md' has no effect")
    assert notices[1].startswith("a.qmd:4 and 1 more: 'embed-resources' has no effect")
    assert "no effect: geometry." in notices[2]
    assert "'jats' is not built" in notices[3]


def test_an_included_files_settings_are_named(tmp_path):
    files = {"a.qmd": "{{< include _b.qmd >}}", "_b.qmd": "---\ntoc: false\n---"}
    assert read_course(make_course(tmp_path, files)).notices[0].startswith("_b.qmd:2: An included")


def test_a_folders_settings_reach_its_pages_with_their_paths(tmp_path):
    files = {
        "lectures/_metadata.yml": "css: look.css\neval: false\nformat: {html: {toc: true}}",
        "lectures/look.css": "",
        "lectures/one/a.qmd": "---\ntoc: false\n---\n```{python}\n1 / 0\n```",
    }
    front = prepared(make_course(tmp_path, files))[0]["lectures/one/a.qmd"].front
    assert front["css"] == "../look.css"
    assert front["toc"] is False
    assert "toc" not in front["format"]["html"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.qmd": "---\ndate: today\n---"},
        {"a.qmd": "---\ndate: now\n---"},
        {"a.qmd": "", "_metadata.yml": "date: today"},
        {"a.qmd": "", "_quarto.yml": SETTINGS + "format: {html: {date: today}}"},
    ],
)
def test_today_is_the_day_of_the_build(tmp_path, files):
    make_course(tmp_path, files)
    for day in ("2031-03-04", "2031-03-05"):
        assert prepared(tmp_path, as_of=day)[0]["a.qmd"].front["format"]["html"]["date"] == day


def test_settings_further_down_a_page_count_unless_they_are_examples(tmp_path):
    block = "---\nformat: revealjs\n---"
    others = f"```\n\n{block}\n```\n\n<!--\n\n{block}\n-->\n\n---\nNote: a: b\n---"
    found = pages(tmp_path, {"a.qmd": f"Text.\n\n{block}", "b.qmd": f"Text.\n\n{others}"})
    assert [found[name].formats for name in ("a.qmd", "b.qmd")] == [("revealjs",), ("html",)]


def test_the_kernel_follows_the_options_for_figures_and_values(tmp_path):
    front = "---\nfig-width: 3\nexecute: {ipynb-shell-interactivity: all}\njupyter: birds\n---\n"
    code = "import matplotlib.pyplot as plt\nsize = plt.figure().get_size_inches().tolist()"
    page = f"{front}```{{python}}\n{code}\nplt.close()\nsize\n6 * 7\n```"
    cells = prepared(make_course(tmp_path, {"a.qmd": page}))[0]["a.qmd"].cells
    shown = [output["data"]["text/plain"] for cell in cells for output in cell.get("outputs", ())]
    assert shown == [["[3.0, 5.0]"], ["42"]]
    assert "a.qmd:4: The kernel 'birds' is not used" in read_course(tmp_path).notices[0]


def notebook(*sources):
    printed = [{"output_type": "stream", "name": "stdout", "text": ["saved ", "output"]}]
    cells = [{"cell_type": "code", "source": source, "outputs": printed} for source in sources]
    return json.dumps({"cells": cells})


def test_a_notebook_keeps_its_outputs_but_not_those_of_hidden_lines(tmp_path):
    exercise = "def f():\n    ### BEGIN SOLUTION\n    print(1)\n    ### END SOLUTION"
    files = {"a.ipynb": notebook("1 / 0"), "b.ipynb": notebook(exercise)}
    files["_quarto.yml"] = MOVED_IN + "execute: {eval: false}"
    documents, said = prepared(make_course(tmp_path, files))
    assert "saved output" in documents["a.ipynb"].text
    assert "saved output" not in documents["b.ipynb"].text
    assert "run " not in said


def test_frozen_python_runs_and_its_old_results_serve_only_if_it_fails(tmp_path):
    source = "```{python}\nprint(open('n.txt').read())\n```\n"
    stored = {"hash": hashlib.md5(source.encode()).hexdigest(), "result": {"markdown": "Frozen"}}
    files = {"a.qmd": source, "_freeze/a/execute-results/html.json": json.dumps(stored)}
    make_course(tmp_path, files | {"_quarto.yml": MOVED_IN + "execute: {freeze: auto}"})
    for runs in (1, 0):
        documents, said = prepared(tmp_path)
        assert "Frozen" in documents["a.qmd"].text
        assert "a.qmd:2: FileNotFoundError" in said
        assert said.count("run ") == runs
    for value in ("First", "Second"):
        assert value in prepared(write(tmp_path, {"n.txt": value}))[0]["a.qmd"].text
    write(tmp_path, {"_quarto.yml": MOVED_IN + "execute: {freeze: true}"})
    assert "Frozen" in prepared(tmp_path)[0]["a.qmd"].text


def test_frozen_results_serve_only_while_they_match_the_page(tmp_path):
    source = "```{r}\nplot(1)\n```\n\n{{< include _more.qmd >}}\n"
    markdown = "![](a_files/figure-html/p.png)\n\nMore.\n\n::: {.solution}\nSecret\n:::\n"
    stored = {"hash": hashlib.md5(source.encode()).hexdigest(), "result": {"markdown": markdown}}
    files = {
        "_quarto.yml": MOVED_IN + "execute: {freeze: auto}",
        "w/a.qmd": source.replace("\n", "\r\n").encode(),
        "w/_more.qmd": "More.",
        "_freeze/w/a/execute-results/html.json": json.dumps(stored),
        "_freeze/w/a/figure-html/p.png": "",
    }
    text = prepared(make_course(tmp_path, files))[0]["w/a.qmd"].text
    assert "../_freeze/w/a/figure-html/p.png" in text
    assert "Secret" not in text
    for change in ({"w/_more.qmd": "Other."}, {"w/_more.qmd": "More.", "w/a.qmd": source + "x"}):
        with pytest.raises(CourseError, match=r"w/a\.qmd:1: "):
            prepared(write(tmp_path, change))
