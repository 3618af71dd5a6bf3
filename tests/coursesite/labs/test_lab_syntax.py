import random
import re

import pytest

from coursesite.errors import CourseError
from coursesite.labs import without_keys
from coursesite.labs.questions import read_question, read_questions
from coursesite.labs.syntax import Inline, Place, read_lab, with_values
from coursesite.reading.markdown import to_markdown

pytestmark = pytest.mark.unit


def test_an_exercise_is_read_with_its_lines(blocks, exercise):
    spec = """#é-1 check="x, f(d['a'], 2)" tolerance=0.5"""
    [read] = read_lab(blocks(exercise(spec=spec, mistakes=["x = 2"], more="::: Hint\nTry\n:::\n")))
    assert (read.id, read.checks, read.tolerance) == ("é-1", ["x", "f(d['a'], 2)"], 0.5)
    snippets = [read.starter, read.solution, read.mistakes[0].snippet]
    assert [(s.code, s.where().line) for s in snippets] == [
        ("x = ...", 3),
        ("x = 1", 7),
        ("x = 2", 12),
    ]
    assert to_markdown(read.hints[0].children) == "Try\n"


def test_options_and_notebook_parts_decide_where_a_cell_runs(blocks):
    def cell(option=""):
        return f"```{{python}}\n{option}\nx = 1\n```\n"

    text = cell("#| data: [a b.csv, é.csv]") + cell("#| echo: false") + cell("#| include: false")
    steps = read_lab(blocks(f"{text}::: {{.notebook}}\n{cell()}:::\n::: solution\n{cell()}:::\n"))
    assert [(step.place, step.shown) for step in steps] == [
        (Place.EVERYWHERE, True),
        (Place.EVERYWHERE, False),
        (Place.BUILD, False),
        (Place.NOTEBOOK, True),
    ]
    assert (steps[0].data, steps[0].snippet.code) == (("a b.csv", "é.csv"), "x = 1")


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("#one ", "", ":1: An exercise needs a name"),
        ('check="x"', "", ":1: An exercise needs the Python expressions"),
        ('check="x"', 'check="x +"', ":1: An exercise needs the Python expressions"),
        ('check="x"', 'chek="x"', ":1: This block has no attribute 'chek'. Did you mean 'check'?"),
        ('check="x"', 'check="x" tolerance=wide', ":1: A tolerance is a number"),
        ('check="x"', 'check="x" points=-1', ":1: Points are a number"),
        (".exercise", ".excercise", ":1: Unknown block '.excercise'. Did you mean '.exercise'?"),
        (".mistake", ".mistakes", ":10: Unknown block '.mistakes'"),
        (".solution", ".hint", ":1: An exercise needs exactly one ::: {.solution}"),
        ("```{python}", "```python", ":1: An exercise needs exactly one ```{python}"),
        ("```python\nx = 1", "```r\nx = 1", ":5: A solution needs its code"),
        ("Message 0", "", ":10: A mistake needs a message"),
        (".mistake", ".notebook", ":10: A .notebook block belongs outside any exercise"),
        (".exercise", ".other", ":10: A .mistake block belongs directly in an exercise"),
    ],
)
def test_a_slip_is_named_with_its_line(blocks, exercise, old, new, error):
    with pytest.raises(CourseError, match=re.escape(f"labs/a.qmd{error}")):
        read_lab(blocks(exercise(mistakes=["x = 2"]).replace(old, new)))


def test_names_options_and_sizes_are_checked(blocks, exercise):
    for text, error in [
        (exercise() * 2, ":11: The exercise at labs/a.qmd:1 is also called #one"),
        ("```{python}\n#| dat: a.csv\n```", ":2: Unknown key 'dat'. Did you mean 'data'"),
        ("".join(exercise(spec=f"#e{n} check=x") for n in range(101)), "100 exercises at most"),
    ]:
        with pytest.raises(CourseError, match=error):
            read_lab(blocks(text))


def test_inline_values_go_in_as_text_and_in_order(blocks, exercise):
    nodes = blocks("`{python} a` `b`\n" + exercise(more="::: hint\n`{python} c`\n:::\n"))
    assert [s.snippet.code for s in read_lab(nodes) if isinstance(s, Inline)] == ["a", "c"]
    filled = to_markdown(with_values(nodes, ["-1.5", "<b>*"]))
    assert "-1.5 `b`" in filled
    assert r"\<b\>\*" in filled


def test_shuffled_lines_are_read_or_refused_but_never_crash(blocks, exercise):
    question = "::: {.question}\nWhy?\n- [x] a\n  > b\n- [ ] c\n\nd\n:::\n"
    lines = (exercise(mistakes=["x = 2"], more=f"### Title\n{question}") + question[:-7]).split(
        "\n"
    )
    rng, outcomes = random.Random(2), set()
    for _ in range(600):
        changed = [*lines, ":::"]
        for _ in range(rng.randint(0, 3)):
            changed[rng.randrange(len(changed))] = rng.choice([*lines, "", "#|", ">", "- [ ]"])
        try:
            nodes = blocks("\n".join(changed))
            read_lab(nodes)
            read_questions(nodes)
            read_questions(without_keys(nodes))
            outcomes.add("read")
        except CourseError as error:
            assert re.match(r"labs/a\.qmd:\d+: ", str(error))
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_choices_are_read_back_however_the_list_is_typed(blocks):
    rng = random.Random(3)
    for _ in range(200):
        wanted = [
            (f"${n}$ and more", n == 0 or rng.random() < 0.3, rng.choice(["", "Why\n"]))
            for n in range(3)
        ]
        lines = ["Prompt", *[""] * rng.randint(0, 1)]
        for text, right, feedback in wanted:
            mark = rng.choice("xX") if right else rng.choice([" ", ""])
            lines.append(
                f"{rng.choice('-*+')} [{mark}] " + text.replace(" ", rng.choice([" ", "\n  "]))
            )
            lines += [f"{rng.choice(['', '  ', '    '])}> Why"] * bool(feedback) + [
                ""
            ] * rng.randint(0, 1)
        [div] = blocks("\n".join(["::: question", *lines, "", "After", ":::"]))
        question = read_question(div)
        read = [(c.text, c.right, to_markdown(c.feedback).lstrip()) for c in question.choices]
        assert read == wanted
        assert (to_markdown(question.prompt), to_markdown(question.explanation)) == (
            "Prompt\n",
            "After\n",
        )


@pytest.mark.parametrize(
    ("attributes", "body", "error"),
    [
        ("", "Why?", ":1: A question needs a list of choices"),
        ("", "- [x] a\n- [ ] b", ":1: A question needs some text"),
        ("", "Why?\n- [ ] a\n- [ ] b", ":1: No choice is marked as right"),
        ("", "Why?\n- [x] 5", ":1: A question needs two choices or more"),
        ("", "Why?\n- [x] a\n- [ ] a", ":4: This choice is given twice"),
        ("", "Why?\n- [x] a\n\nText\n\n- [ ] b", ":7: This choice is cut off"),
        ("tolerance=1", "Why?\n- [x] five", ":3: With a tolerance, each item is a plain number"),
        (
            "tolerance=1",
            "Why?\n- [x] 5\n- [ ] 5.5",
            ":4: This wrong number is within the tolerance",
        ),
    ],
)
def test_a_faulty_question_is_refused(blocks, attributes, body, error):
    nodes = blocks(f"::: {{.question {attributes}}}\n{body}\n:::")
    with pytest.raises(CourseError, match=error):
        read_questions(nodes)
