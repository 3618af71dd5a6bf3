import pytest

from coursesite.reading.inline import fill_in, find_expressions

pytestmark = pytest.mark.unit


def test_expressions_are_found_with_their_lines():
    text = "`{python} a` and `code`\n`` `{python} shown` ``\n`{python} f(\nb)` `{{python}} no`"
    assert list(find_expressions(text)) == [("a", 0), ("f( b)", 2)]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("$b = `{python} x`$", "1.25", "$b = 1.25$"),
        ("$`{python} x`$", "10,000", "$10{,}000$"),
        ("$$\np = `{python} x`\n$$", "5%", "$$\np = 5\\%\n$$"),
        ("$p = `{python} x`$", "1.2e-05", "$p = 1.2\\times 10^{-5}$"),
        ("$`{python} x`$", "run3e5", "$\\text{run3e5}$"),
        ("$`{python} x`$", "< 12 in n_1", "$< 12\\text{ in }n\\_1$"),
        ("`{python} x`", "'q' -- r", "&#39;q&#39; \\-\\- r"),
        ("from $5 to `{python} x` or $6", "7.5", "from $5 to 7\\.5 or $6"),
        ("- of\n  `{python} x`. Then", "226", "- of\n  &#50;26. Then"),
        ("`{python} x`", "<b>*a*", "\\<b\\>\\*a\\*"),
        ("`{python} x`", "a\n::: {.x}", "a \\:\\:\\: \\{\\.x\\}"),
    ],
)
def test_values_stay_text(text, value, expected):
    assert fill_in(text, iter([{"text": value}])) == expected


def test_a_value_in_a_tables_caption_survives_two_readings():
    assert fill_in("`{python} x`", iter([{"text": "*'"}]), in_attribute=True) == r"\\*&amp;#39;"
