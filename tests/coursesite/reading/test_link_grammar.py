import random

import pytest

from coursesite.reading.links import find_definitions, find_links, replace_links
from coursesite.reading.paths import Address, is_private, local_address, resolve
from coursesite.rendering.mentions import candidates, in_html

pytestmark = pytest.mark.unit


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[a](x.csv) ![b [c]](y (1).png 'T'){.wide}", ["x.csv", "y (1).png"]),
        ('[a](<x y.csv> "say "hi"") [b](it\'s.csv)', ["x y.csv", "it's.csv"]),
        ("[![a](in.png)](out.png)", ["in.png", "out.png"]),
        ("[a\nb](a\\_b&amp;c)", ["a_b&c"]),
        ("[a][R] [r] [s]\n\n[r]: x.csv 'T'", ["x.csv", "x.csv"]),
        ("![$x \\in (0, 1]$ and `]`](x.png)", ["x.png"]),
        ("$E[Y](x)$ $$E[Y](x)$$ `[a](x)` \\[a](x) [a\n\nb](x)", []),
        ("\\begin{align}E[Y](x)\\end{align}\n\n```\n[a](x)\n\n```", []),
        ("From $5 [a](x) to $6", ["x"]),
    ],
)
def test_links_are_found(text, targets):
    assert [link.target for link in find_links(text, find_definitions(text))] == targets


def test_an_outer_link_sees_its_inner_ones_replaced():
    text = replace_links("a [b ![c](d) e](f){.g} h", lambda link: f"<{link.label}|{link.target}>")
    assert text == "a <b <c|d> e|f> h"


def test_any_text_survives_when_no_link_is_changed():
    rng = random.Random(1)
    for _ in range(3000):
        text = "".join(rng.choices([*'[]()!`$\\"<> \n{}a', "](a)", "[a]", "\n[a]: b\n"], k=14))
        assert replace_links(text, lambda link: None, find_definitions(text)) == text


def test_paths_are_relative_to_the_page():
    assert resolve("a/b.qmd", "..\\c/./d.png") == "c/d.png"
    assert resolve("a/b.qmd", "/c.png") == "c.png"
    assert resolve("b.qmd", "../c.png") == "../c.png"
    assert local_address("a/b.qmd", "c%20d.qmd?x#y") == Address("a/c d.qmd", "?x#y")
    assert not any(local_address("a.qmd", x) for x in ("#a", "", "//a.org/b", "mailto:a@b.org"))


def test_private_files():
    assert all(map(is_private, ["Schedule.yaml", "_quarto-staff.yml", "a/b.Rmd", "a/.env"]))
    assert not any(map(is_private, ["data/schedule.yml", "_images/a.png"]))


def test_files_are_named_by_links_and_tags_whatever_their_ending():
    text = '<script src=a></script>[a](NOTICE)<img src="s.png" srcset="m.png 2x, l.png 3x">'
    text += "\n\n[b]: x.properties"
    assert candidates(text, "p/a.qmd") >= {
        f"p/{name}" for name in ("NOTICE", "s.png", "m.png", "l.png", "x.properties")
    }


def test_the_prose_of_a_built_page_names_no_file():
    text = '<p>Open "a.csv".</p><a href="b%20c">b</a><script>load("d.js")</script>'
    assert in_html(text, "a.html") == {"b c", "d.js"}
