import random
from contextlib import suppress

import pytest

from coursesite.errors import CourseError
from coursesite.reading.markdown import numbered, parse, to_markdown
from coursesite.visibility.passages import settle_notes, settle_solutions

pytestmark = pytest.mark.unit


def for_students(text):
    nodes = settle_notes(parse(numbered(text, "a.qmd")), staff=False)
    return to_markdown(settle_solutions(nodes, shown=False))


@pytest.mark.parametrize(
    "opening",
    [
        *("::: {.solution}", ":::{.Solution}", "::: {.solutions}", "::: solution", ":::: SOLUTION"),
        *("::: {solution}", "::: {. solution}", "::: {#sol-1}", "::: {#solution}", "::: {.answer}"),
        *('::: {class="solution"}', "::: {.callout-tip .solution}", "   ::: {.Notes}"),
        *("::: {.speaker-notes}", "::: {.solution,.a}", "::: {.a.solution}", "::: .solution"),
    ],
)
def test_clear_spellings_are_hidden(opening):
    assert for_students(f"a\n{opening}\nSECRET\n::: {{.inner}}\nSECRET\n:::\n:::\nb") == "a\n\nb\n"


@pytest.mark.parametrize(
    "text",
    [
        *("::: {.soluton}\nS\n:::", "::: {.note}\nS\n:::", "::: {.notse}\nS\n:::"),
        *(":: {.solution}\nS\n::", "> ::: {.solution}\n> S\n> :::"),
        *("[S]{.solution}", "## S {.solution}", '<div class="a solution">S</div>'),
        *("<aside class=notes>S</aside>", "```{.python .solution}\nS\n```"),
        "```{python}\n#| classes: solution\nS\n```",
        "```python\nx\n\n::: {.solution}\nS\n:::\n```",
        "Text ::: {.solution} S",
    ],
)
def test_near_misses_are_refused(text):
    with pytest.raises(CourseError, match=r"a.qmd:\d: .* would be published"):
        for_students(text)


@pytest.mark.parametrize(
    "text",
    [
        *("## Solution {#solution}", "Write `::: {.solution}`.", "::: {.notes-only}\n\nA\n\n:::"),
        *("````markdown\n::: {.solution}\n:::\n````", "$\\text{solution}$ and {notes}"),
        '::: {.callout-note title="Notes on a solution"}\n\nA\n\n:::',
        '![](a.png){.wide fig-alt="The solution"}',
    ],
)
def test_ordinary_text_is_kept(text):
    assert for_students(text) == text + "\n"


def test_no_single_slip_of_the_keyboard_publishes_a_solution():
    rng = random.Random(3)
    opening = "::: {.solution}"
    for _ in range(2000):
        at, typed = rng.randrange(len(opening)), rng.choice(["", *"aesS .:,-{}"])
        slipped = opening[:at] + typed + opening[at + rng.randint(0, 1) :]
        with suppress(CourseError):
            assert "SECRET" not in for_students(f"{slipped}\nSECRET\n:::"), slipped
