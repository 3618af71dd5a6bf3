import pytest

from coursesite.errors import CourseError
from support import make_course, prepared

pytestmark = pytest.mark.unit
OTHERS = {
    "lectures/open één.qmd": "---\npublic: true\n---",
    "lectures/later.qmd": "",
    "lectures/draft.qmd": "---\ndraft: true\n---",
    "lectures/_key.qmd": "",
    "schedule.yml": """\
        timezone: America/Chicago
        meetings:
          - {date: 2027-02-09, title: A, pages: [lectures/later.qmd], release: 2027-02-08 09:00}
        """,
}


def rewritten(root, text, as_of="2027-02-08 08:59"):
    make_course(root, OTHERS | {"notes/a.qmd": "", "a.qmd": text})
    return "".join(prepared(root, as_of=as_of)[0]["a.qmd"].cells[0]["source"]).strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](lectures/open één.qmd#x)", "[a](lectures/open%20%C3%A9%C3%A9n.html#x)"),
        ('[a](</Lectures/open één.qmd> "t")', '[a](lectures/open%20%C3%A9%C3%A9n.html "t")'),
        ("[a\nb](lectures/later.qmd){.c}", "a\nb (available 8 Feb 2027, 09:00)"),
        ("[a](lectures/later-slides.html)", "a (available 8 Feb 2027, 09:00)"),
        (
            "[a][r] [r]\n\n[r]: lectures/later.pdf",
            "a ({0}) r ({0})".format("available 8 Feb 2027, 09:00"),
        ),
        ("[a [b]](lectures/draft.qmd)", "a [b]"),
        ("[see [a](lectures/draft.qmd)]{.c}", "[see a]{.c}"),
        ("^[See [a](lectures/draft.qmd).]", "^[See a.]"),
        ("`[a](lectures/draft.qmd)`", "`[a](lectures/draft.qmd)`"),
        ("[a](https://example.org/x.qmd)", "[a](https://example.org/x.qmd)"),
    ],
)
def test_links(tmp_path, text, expected):
    assert rewritten(tmp_path, text) == expected


def test_a_link_works_from_the_minute_of_release(tmp_path):
    text = rewritten(tmp_path, "[a](lectures/later.qmd)", "2027-02-08T15:00Z")
    assert text == "[a](lectures/later.html)"


def test_a_link_to_a_source_that_is_no_page_is_refused(tmp_path):
    with pytest.raises(CourseError, match=r"a.qmd:2: .* not a page"):
        rewritten(tmp_path, "\n[key](lectures/_key.qmd)")


def test_an_unreleased_page_cannot_be_included(tmp_path):
    with pytest.raises(CourseError, match="not released"):
        rewritten(tmp_path, "{{< include lectures/later.qmd >}}")
