"""The markers of other tools, spare slides, notes and comments, below Quarto."""

import json
import random
from contextlib import suppress
from textwrap import dedent

import pytest

from coursesite.errors import CourseError
from coursesite.execution.script import Script
from coursesite.reading.markdown import numbered, parse, to_markdown
from coursesite.reading.notebook import notebook_lines
from coursesite.visibility.asides import without_note_settings
from coursesite.visibility.cutting import Access, cut_page
from coursesite.visibility.passages import settle_solutions

pytestmark = pytest.mark.unit
STUDENT, RELEASED, STAFF = Access(), Access(solutions=True), Access(True, True, True)


def seen(source, access=STUDENT, **options):
    if isinstance(source, str):
        path, lines = "a.qmd", numbered(dedent(source), "a.qmd")
    else:
        path, lines = "a.ipynb", notebook_lines(json.dumps({"cells": source}), "a.ipynb")
    nodes, _ = cut_page(lines, path, access, **options)
    return to_markdown(settle_solutions(nodes, shown=access.solutions))


def chunks(*codes):
    return "\n".join(f"```{{python}}\n{code}\n```" for code in codes)


def cell(source, kind="code", **metadata):
    return {"cell_type": kind, "source": source, "metadata": metadata}


def code_that_runs(text):
    return [step.code for step in Script(parse(numbered(text, "a.qmd")), {}).steps]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("def f():\n    ### BEGIN SOLUTION\n    HUSH\n    ### END SOLUTION", "def f():\n    ..."),
        ("a, b = f(\n    HUSH,\n)  # SOLUTION\nc", "a, b = ...\nc"),
        ("def f():\n    return HUSH # SOLUTION", "def f():\n    return ..."),
        ("a\nHUSH # SOLUTION NO PROMPT", "a"),
        ("a\n# SOLUTION\nHUSH\nHUSH", "a\n..."),
        ("%matplotlib inline\nx = HUSH # SOLUTION", "%matplotlib inline\nx = ..."),
        (
            '# BEGIN SOLUTION NO PROMPT\nHUSH\n# END SOLUTION\n""" # BEGIN PROMPT\nx = ?\n"""; # END PROMPT',  # noqa: E501
            "x = ?",
        ),
    ],
)
def test_a_solution_in_code_leaves_a_gap_until_its_date(code, left):
    assert seen(chunks(code)) == f"```python\n{left}\n```\n"
    released = seen(chunks(code), RELEASED)
    assert "HUSH" in released and "{python}" in released and "BEGIN" not in released


@pytest.mark.parametrize(
    "source",
    [
        chunks("a\n### BEGIN HIDDEN TESTS\nHUSH\n### END HIDDEN TESTS"),
        chunks("a\nHUSH # IGNORE\n# BEGIN IGNORE\nHUSH\n# END IGNORE"),
        chunks("# HIDDEN\nHUSH"),
        "=== BEGIN MARK SCHEME ===\nHUSH\n=== END MARK SCHEME ===",
        [cell("# BEGIN TESTS", "raw"), cell("HUSH"), cell("# END TESTS", "raw")],
        "## A {visibility=hidden}\nHUSH\n\n### B\nHUSH\n\n::: {.callout}\n## C\nHUSH\n:::",
        '## A {.x data-notes="HUSH }\nHUSH"}',
        '::: {data-notes="HUSH"}\na\n:::',
        "```{=html}\n<section data-notes='HUSH > HUSH'>\n```",
    ],
)
def test_some_passages_are_for_staff_alone(source):
    assert "HUSH" not in seen(source, RELEASED)
    assert "HUSH" in seen(source, STAFF)


@pytest.mark.parametrize(
    "source",
    [
        "### BEGIN SOLUTION\nHUSH\n### END SOLUTION",
        "<!-- BEGIN SOLUTION -->\nHUSH\n<!-- END SOLUTION -->",
        "```r\nx <- HUSH # SOLUTION\n```",
        "```java\n// BEGIN SOLUTION\nHUSH\n// END SOLUTION\n```",
        "> ```{python}\n> x = HUSH # SOLUTION\n> ```",
        "- ::: solution\n  HUSH\n  :::",
        "```otter\n# BEGIN SOLUTION\n```\nHUSH\n```otter\n# END SOLUTION\n```",
        "- ```{python}\n  x = HUSH # SOLUTION\n  ```",
        "::: {.solution}\nSo.[^a] [See][b]\n:::\n\n[^a]: HUSH\n\n    HUSH[^c]\n\n[^c]: HUSH\n\n[b]: HUSH",  # noqa: E501
        [cell("HUSH", "markdown", tags=["hide-cell"])],
        [cell("HUSH", "markdown", nbgrader={"solution": True})],
        [cell("**SOLUTION:** HUSH", "markdown")],
        [cell("# BEGIN SOLUTION", "raw", tags=["a"]), cell("HUSH"), cell("# END SOLUTION", "raw")],
        [cell("# BEGIN SOLUTION", "raw"), cell("HUSH", "markdown"), cell("# END SOLUTION", "raw")],
        [cell("### BEGIN SOLUTION\na\n### END SOLUTION\nHUSH", tags=["solution"])],
    ],
)
def test_solutions_wait_for_their_date(source):
    assert "HUSH" not in seen(source)
    assert "HUSH" in seen(source, RELEASED)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("$$\nx % HUSH\n% HUSH\n= 5\\% $$", "$$\nx\n= 5\\% $$"),
        ("$x % HUSH$ and 5% of $y$", "$x$ and 5% of $y$"),
        ('$x = `{python} f"{p:.0%}"`$', '$x = `{python} f"{p:.0%}"`$'),
        ("\\begin{align}\nx % HUSH\n\\end{align}", "\\begin{align}\nx\n\\end{align}"),
        ("```{=html}\n<b><!-- HUSH\nHUSH --></b>\n```", "```{=html}\n<b></b>\n```"),
        ("`<b><!-- HUSH -->`{=html} `<!-- a -->`", "`<b>`{=html} `<!-- a -->`"),
        ("```{=latex}\nx % HUSH\n```", "```{=latex}\nx\n```"),
        ("a[^b] [c][d\ne]\n\n[^b]: f\n\n[d e]: g", "a[^b] [c][d\ne]\n\n[^b]: f\n\n[d e]: g"),
        ("## A {visibility='hidden'}\nHUSH\n\n---\n\nb\n\n## C", "---\n\nb\n\n## C"),
        ("## Begin tests\n\n## End solution of the equation", None),
    ],
)
def test_comments_go_and_the_rest_stays(text, left):
    assert seen(text) == (left or text) + "\n"


def test_notes_in_settings_go():
    given = {"format": {"revealjs": {"title-slide-attributes": {"data-notes": "a", "b": "c"}}}}
    assert without_note_settings(given)["format"]["revealjs"] == {
        "title-slide-attributes": {"b": "c"}
    }


@pytest.mark.parametrize(
    ("tag", "option"),
    [("remove-cell", "include"), ("hide_input", "echo"), ("remove-output", "output")],
)
def test_tags_become_options(tag, option):
    expected = f"```{{python}}\n#| {option}: false\nx\n```\n"
    assert seen([cell("x", tags=[tag])]) == seen(chunks(f"#| tags: [{tag}]\nx")) == expected


def test_code_that_needs_a_solution_is_shown_and_not_run():
    text = seen(
        chunks(
            "import math\ntable = {}",
            "import os\ntotal = HUSH # SOLUTION\ntable['a'] = HUSH # SOLUTION",
            "double = 2 * total",
            "assert double == 4",
            "print(table)",
            "def f(total):\n    return math.sqrt(total), os.sep",
            "total = 1\nprint(total)",
        )
    )
    assert "assert double == 4" in text
    assert code_that_runs(text) == [
        *("import math\ntable = {}", "import os"),
        *("def f(total):\n    return math.sqrt(total), os.sep", "total = 1\nprint(total)"),
    ]


def test_a_number_in_prose_never_comes_from_before_a_solution():
    with pytest.raises(CourseError, match=r"a.qmd:7: 'x' comes from a solution"):
        seen(chunks("x = 0", "x = 1 # SOLUTION") + "\nIt is `{python} x`.")


def test_a_hidden_slide_runs_only_what_later_slides_need():
    text = seen(f"## A {{visibility=hidden}}\n{chunks('x = 1', 'HUSH = 2')}\n## B\n`{{python}} x`")
    assert text == "```{python}\n#| include: false\nx = 1\n```\n\n## B\n`{python} x`\n"


@pytest.mark.parametrize(
    "text",
    [
        chunks("### BEGIN SOLUTION\nx"),
        chunks("x\n### END SOLUTION"),
        chunks("# BEGIN SOLUTION\nx\n# END HIDDEN TESTS"),
        "# BEGIN SOLUTION\nx",
        "x\n# END SOLUTION",
    ],
)
def test_a_marker_without_its_partner_is_refused(text):
    with pytest.raises(CourseError, match=r"a.qmd:\d: This marker has no partner"):
        seen(text)


@pytest.mark.parametrize(
    "text",
    [
        *("::: {.columns}\nSHOWN", "SHOWN\n:::", "::: {.a} b\nSHOWN\n:::", "```\nSHOWN"),
        *("::: {.note}\nSHOWN\n:::", '<div class="note">SHOWN</div>', "```\n```r\nSHOWN\n```"),
        "::: {.notes}\nHUSH\n:::\n\n## SHOWN\n:::",
        "::: {.columns}\nSHOWN\n::: {.solution}\nHUSH\n:::",
        'SHOWN <aside class="notes">HUSH\n\nHUSH</aside>',
    ],
)
def test_a_course_written_for_quarto_may_have_harmless_slips(text):
    said = []
    shown = seen(text, warn=said.append)
    assert "SHOWN" in shown and "HUSH" not in shown
    assert "aside" in text or said[0].startswith("a.qmd:")
    with pytest.raises(CourseError):
        seen(text)


@pytest.mark.parametrize("text", ["> ```python\n> x = 1 # SOLUTION\n> ```", "> # BEGIN SOLUTION"])
def test_a_marker_that_would_hide_nothing_is_refused(text):
    with pytest.raises(CourseError, match="would hide nothing"):
        seen(text)


def test_no_slip_in_a_fence_publishes_a_solution_even_there():
    rng = random.Random(5)
    page = "::: {.a}\nb\n:::\n\n::: {.solution}\n::: {.c}\nHUSH\n:::\n```\nHUSH\n```\nHUSH\n:::\nd"
    for _ in range(3000):
        at, typed = rng.randrange(len(page)), rng.choice(["", *"ae .:`,{}", "\n:::\n", "\n```\n"])
        if len(typed) > 1 and page[at] != "\n":
            continue
        slipped = page[:at] + typed + page[at + rng.randint(0, 1) :]
        with suppress(CourseError):
            assert "HUSH" not in seen(slipped, warn=lambda message: None), slipped
