"""YAML as people type it, and the size of a page."""

import pytest

from coursesite.errors import CourseError, Location
from coursesite.reading.source import MAX_PAGE_KB, read_lines, with_includes
from coursesite.reading.yaml_file import parse_yaml
from support import write

pytestmark = pytest.mark.unit


def data(text):
    return parse_yaml(text, Location("a.yml", 1)).data()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- title: Set #2 review  # ask Ann", [{"title": "Set #2 review"}]),
        ("title: #1 and # 2\nfig-cap: Run #3", {"title": "#1 and # 2", "fig-cap": "Run #3"}),
        ("title: C#  # a comment\nminutes: 5 #6", {"title": "C#", "minutes": 5}),
        ("title: 'A' # a comment", {"title": "A"}),
        ("2027: a\nb: {true: c}", {"2027": "a", "b": {"true": "c"}}),
    ],
)
def test_values_are_kept_whole(text, expected):
    assert data(text) == expected


@pytest.mark.parametrize("title", ["The # of cases", "Trending #hashtags"])
def test_a_title_that_may_be_cut_is_refused(title):
    with pytest.raises(CourseError, match=r"a.yml:2: YAML cuts this title"):
        data(f"a: b\ntitle: {title}")


def test_includes_count_towards_the_size_of_a_page(tmp_path):
    write(tmp_path, {"a.qmd": "{{< include _b.qmd >}}\n" * 3, "_b.qmd": "word " * 70 * MAX_PAGE_KB})
    with pytest.raises(CourseError, match=r"a.qmd: With its includes"):
        with_includes(tmp_path, "a.qmd", read_lines(tmp_path, "a.qmd"))


def test_a_large_file_is_refused_as_it_is_read_unless_it_is_raw_html(tmp_path):
    text = "word " * 1000 * MAX_PAGE_KB
    write(tmp_path, {"a.qmd": text, "b.qmd": f"```{{=html}}\n{text}\n```"})
    assert len(with_includes(tmp_path, "b.qmd", read_lines(tmp_path, "b.qmd"))) == 3
    with pytest.raises(CourseError, match=r"a.qmd: With its includes"):
        read_lines(tmp_path, "a.qmd")


def test_an_include_can_be_shown_as_an_example(tmp_path):
    write(tmp_path, {"a.qmd": "```{.md shortcodes=false}\n{{< include _b.qmd >}}\n```"})
    lines = read_lines(tmp_path, "a.qmd")
    assert with_includes(tmp_path, "a.qmd", lines) == lines
