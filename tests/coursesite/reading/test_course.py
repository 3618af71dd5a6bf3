import json

import pytest

from coursesite.errors import CourseError
from coursesite.reading.course import read_course
from support import SETTINGS, make_course, prepared

pytestmark = pytest.mark.unit


def pages(root, files):
    return {page.path: page for page in read_course(make_course(root, files)).pages}


def test_what_counts_as_a_page(tmp_path):
    names = ["lectures/10.md", "lectures/9.QMD", "about.qmd", "lectures/_key.qmd", "TODO.md"]
    names += ["lectures/README.md", "private/exam.qmd", "lectures/part.qmd", "extra/a.qmd"]
    files = dict.fromkeys(names, "text") | {
        "lectures/draft.qmd": "---\ndraft: true\n---\n{{< include part.qmd >}}",
        "_quarto.yml": SETTINGS + "  pages: [extra/*]",
    }
    assert list(pages(tmp_path, files)) == [
        *("about.qmd", "extra/a.qmd", "index.qmd"),
        *("lectures/9.QMD", "lectures/10.md", "lectures/draft.qmd"),
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\ufeff\r\n---\r\nTitle: 'Q&A: <x>'\r\n---\r\n", "Q&A: <x>"),
        ("---\ntitle: 1984\n---", "1984"),
        ("# From a heading\n\ntext", "From a heading"),
        ("text", "My file"),
        ("", "My file"),
    ],
)
def test_titles(tmp_path, text, title):
    assert pages(tmp_path, {"my-file.qmd": text.encode()})["my-file.qmd"].title == title


@pytest.mark.parametrize(
    "files",
    [
        {"labs/a.qmd": "---\nDraft: Yes\n---"},
        {"labs/a.qmd": '---\ndraft: "true"\n---'},
        {"labs/a.qmd": "---\nmetadata-files: [b.yml]\n---", "labs/b.yml": "draft: true"},
        {"labs/a.qmd": "", "labs/_metadata.yml": "draft: true"},
        {"labs/a.qmd": "", "_quarto.yml": SETTINGS + "website:\n  drafts: [labs/a.qmd]"},
    ],
)
def test_ways_to_mark_a_draft(tmp_path, files):
    assert pages(tmp_path, files)["labs/a.qmd"].draft


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"lectures/a.qmd": "", "lectures/A.md": ""}, "would both become"),
        ({"lectures/a.qmd": "", "lectures/a-slides.qmd": ""}, "would both become"),
        ({"a.qmd": "---\ntitle: A\ndrafts: true\n---"}, "a.qmd:3: .* write 'draft: true'"),
        ({"a.qmd": "---\ndraft: ture\n---"}, "a.qmd:2: Write true or false"),
        ({"a.qmd": "---\nrelease: 2030-01-01\n---"}, "a.qmd:2: .* schedule.yml"),
        ({"a.qmd": "---\ndraft: true\ntext"}, "a.qmd:1: The front matter is never closed"),
        ({"a.qmd": "text\n\n---\ndraft: true\n---"}, "a.qmd:4: 'draft' counts only"),
        ({"a.qmd": "a\ncafé".encode("cp1252")}, "a.qmd:2: This file is not UTF-8"),
        ({"a.qmd": "\n{{< include _b.qmd >}}"}, "a.qmd:2: There is no file '_b.qmd'"),
        (
            {"a.qmd": "{{< include _b.qmd >}}", "_b.qmd": "{{< include _b.qmd >}}"},
            "_b.qmd:1: .*loop",
        ),
        ({"a.qmd": "\n![](Cat.png)", "cat.png": ""}, "a.qmd:2: .* Did you mean 'cat.png'"),
        ({"a.qmd": "{{< embed b.qmd#fig-a >}}"}, "a.qmd:1: 'embed' could show"),
        ({"a.qmd": "```{r}\n1\n```"}, "a.qmd:1: Only Python runs"),
        ({"lectures/#1.qmd": ""}, "#1.qmd: A web address can't hold '#'"),
        ({"lectures/a.ipynb": "{"}, "a.ipynb:1: This is not a Jupyter notebook"),
        ({"_quarto.yml": SETTINGS + "  color: #123456"}, "_quarto.yml:8: .* in quotes"),
        ({"_quarto.yml": SETTINGS + "  runtime: shinylve"}, "_quarto.yml:8: .* mean 'shinylive'"),
    ],
)
def test_bad_input_names_its_place(tmp_path, files, message):
    with pytest.raises(CourseError, match=message):
        prepared(make_course(tmp_path, files))


def test_a_notebook_is_run_again_and_its_tagged_cells_are_hidden(tmp_path):
    stale = [{"output_type": "stream", "name": "stdout", "text": "stale"}]
    cells = [
        {"cell_type": "markdown", "source": ["# Title\n", "prose"]},
        {"cell_type": "code", "source": "print(6 * 7)", "outputs": stale},
        {"cell_type": "code", "source": "print('secret')", "metadata": {"tags": ["Solution"]}},
        {
            "cell_type": "markdown",
            "source": "secret",
            "metadata": {"slideshow": {"slide_type": "notes"}},
        },
    ]
    documents, _ = prepared(
        make_course(tmp_path, {"lectures/a.ipynb": json.dumps({"cells": cells})})
    )
    shown = json.dumps(documents["lectures/a.ipynb"].cells)
    assert "42" in shown
    assert "stale" not in shown
    assert "secret" not in shown
