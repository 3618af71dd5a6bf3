import pytest

from coursesite.errors import CourseError
from coursesite.reading.markdown import numbered, parse
from coursesite.reading.options import read_chunk

pytestmark = pytest.mark.unit


def chunk(text, known=None):
    return read_chunk(parse(numbered(text, "a.qmd"))[0], known)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("```{python}\n\n#| Echo: false\n# | label: a\n\nx\n```", {"echo": False, "label": "a"}),
        ("  ```{ojs}\n  //| echo: false\n  x\n  ```", {"echo": False}),
        ("```{python, eval=FALSE}\nx\n```", {"eval": False}),
        (
            "```{r a-b, fig.cap='C, d: e', w=5}\nx\n```",
            {"label": "a-b", "fig-cap": "C, d: e", "w": 5},
        ),
        ("```{r echo = T, dim=c(1, 2)}\n#| echo: false\nx\n```", {"echo": False, "dim": [1, 2]}),
    ],
)
def test_options_come_apart_from_the_code(text, options):
    found = chunk(text)
    assert {name: value.data() for name, value in found.options.items()} == options
    assert found.code == "x"


def test_an_option_that_would_be_ignored_is_refused():
    with pytest.raises(CourseError, match=r"a.qmd:3: Move this option"):
        chunk("```{python}\nx\n#| include: false\n```", ["include"])
    with pytest.raises(CourseError, match=r"a.qmd:3: Unknown key 'ehco'"):
        chunk("```{python}\n#| echo: true\n#| ehco: true\n```", ["echo"])
