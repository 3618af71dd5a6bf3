import random

import pytest
import yaml

from coursesite.commands.init import init_course
from coursesite.commands.yaml_edits import with_setting
from coursesite.errors import CourseError
from coursesite.reading.course import read_course
from support import files_of, make_course, write

pytestmark = pytest.mark.unit
THEIRS = """\
# Our site
project:
    type: website   # not a book
    pre-render:
    - fetch.py

    # Nothing after.
course: {number: 101}
website:
  title: "Birds: a course"
"""


def init(root):
    said = []
    init_course(root, said.append)
    return "\n".join(said)


def test_it_adds_what_is_missing_and_changes_no_page(tmp_path):
    pages = {
        "index.qmd": "Hello",
        "lectures/a.qmd": "A",
        "labs/b.md": "B",
        "schedule.yml": "- week: 1",
    }
    others = {"requirements.txt": "pandas==2.0", ".gitignore": "/_site/\n"}
    write(tmp_path, {"_quarto.yml": THEIRS.replace("\n", "\r\n").encode(), **pages, **others})
    said = init(tmp_path)

    files = files_of(tmp_path)
    assert all(files[name] == text.encode() for name, text in pages.items())
    settings = files["_quarto.yml"].decode()
    assert "    type: website   # not a book\r\n" in settings and "# Nothing after." in settings
    assert yaml.safe_load(settings)["project"]["pre-render"] == ["fetch.py", "course hook before"]
    assert files["requirements.txt"].startswith(b"pandas==2.0\n./tools/coursesite")
    assert files[".gitignore"].count(b"_site") == 1
    assert "execute-dir: file" in said and "_schedule.yml" in said and "Wrote .github/" in said

    course = read_course(tmp_path)
    assert course.settings.title == "Birds: a course"
    assert course.settings.quarto["course"]["number"] == 101
    assert {page.path: list(page.outputs.values()) for page in course.pages} == {
        "index.qmd": ["index.html"],
        "labs/b.md": ["labs/b.html"],
        "lectures/a.qmd": ["lectures/a.html"],
    }
    assert course.pages[-1].working_folder == "lectures"
    init(tmp_path)
    assert files_of(tmp_path) == files


def test_a_folder_of_notebooks_gets_settings_and_a_home_page(tmp_path):
    root = write(tmp_path / "bird_song", {"week 1/a.ipynb": '{"cells": []}'})
    init(root)
    course = read_course(root)
    assert [page.title for page in course.pages] == ["Bird song", "A"]
    assert course.pages[1].stored_outputs


def test_one_of_our_own_courses_keeps_its_settings(tmp_path):
    before = files_of(make_course(tmp_path, {"lectures/a.qmd": ""}))
    init(tmp_path)
    assert files_of(tmp_path)["_quarto.yml"] == before["_quarto.yml"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "course new"),
        ({"a.qmd": "", "_quarto.yml": "course: Birds"}, "_quarto.yml:1: We need the key"),
        ({"a.qmd": "", "_quarto.yml": "a: [\n"}, "_quarto.yml:2: "),
        ({"a.qmd": "", "_quarto.yml": "{toc: true}"}, "Nothing was changed"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, files, message):
    before = files_of(write(tmp_path, files))
    with pytest.raises(CourseError, match=message):
        init(tmp_path)
    assert files_of(tmp_path) == before


def test_an_edit_changes_one_setting_in_any_style_of_yaml():
    chance = random.Random(3)
    values = [1, "a: b", "two\nlines", None, [], ["x", {"y": "z"}], {"k": [1]}, "é # not a comment"]
    for _ in range(300):
        data = {
            top: {key: chance.choice(values) for key in chance.sample("abc", chance.randint(0, 3))}
            for top in chance.sample("pqr", chance.randint(1, 3))
        }
        style = {
            "indent": chance.choice([2, 4]),
            "default_flow_style": chance.choice([False, None]),
        }
        text = yaml.safe_dump(yaml.safe_load(str(data).replace("None", "null")), **style)
        data, value = yaml.safe_load(text), chance.choice(values)
        expected = data | {"p": data.get("p", {}) | {"a": value}}
        assert yaml.safe_load(with_setting(text, ["p", "a"], value)) == expected, text
