import json

import pytest

from coursesite.reading.markdown import parse, to_markdown
from coursesite.reading.notebook import notebook_lines

pytestmark = pytest.mark.unit


def markdown(*sources, **fields):
    cells = [{"cell_type": "markdown", "source": source, **fields} for source in ("", *sources)]
    return to_markdown(parse(notebook_lines(json.dumps({"cells": cells}), "a.ipynb"))).strip()


@pytest.mark.parametrize(
    ("typed", "for_pandoc"),
    [
        ("a:\n- b\n- c\n  d\n- e", "a:\n\n- b\n- c\n  d\n- e"),
        ("a\n## B\n1. c\n2. d", "a\n\n## B\n\n1. c\n2. d"),
        ("a\n> b\n> c", "a\n\n> b\n> c"),
        ("a\n| b | c |\n|---|:-:|\n| d | e |", "a\n\n| b | c |\n|---|:-:|\n| d | e |"),
        ("---\nNote: a\n\nb\n\n---", "***\n\nNote: a\n\nb\n\n***"),
        ("$ x^2 $ and $y $", "$x^2$ and $y$"),
        ("$$\na\n\n- b\n$$", "$$\na\n- b\n$$"),
        ("Open C:\\Users\\ann", "Open C:\\\\Users\\\\ann"),
        ("```{python}\n# a\n- b\n```", "```python\n# a\n- b\n```"),
        *((same, same) for same in ("From $5 to $6, or US$ 7 and US$ 8", "a\n---", "`$ a $` \\*")),
        *((same, same) for same in ("\\begin{align}\n\\alpha\n- b\n\\end{align}", "In\n1990. a")),
    ],
)
def test_markdown_reads_as_in_jupyter(typed, for_pandoc):
    assert markdown(typed) == for_pandoc


def test_an_open_fence_ends_with_its_cell():
    assert markdown("```python\na", "b").replace("\n\n", "\n") == "```python\na\n```\nb"


def test_attachments_are_embedded():
    attachments = {"a b.png": {"image/png": "AA\nAA"}, "a b.png2": {"image/png": ["BB", "BB"]}}
    text = markdown(
        '![](attachment:a%20b.png) <img src="attachment:a b.png2">', attachments=attachments
    )
    assert text == '![](data:image/png;base64,AAAA) <img src="data:image/png;base64,BBBB">'


def test_otters_settings_are_no_text():
    assert markdown("# ASSIGNMENT CONFIG\nseed: 1", "a", "# BEGIN QUESTION\nname: q1") == "a"
