"""Whatever a skeleton leaves out, the floats in its whole sections keep their numbers."""

import random
import re

import pytest

from coursesite.preview.outline import Outline
from coursesite.preview.skeleton import skeleton
from coursesite.reading.markdown import numbered, parse

LABEL = re.compile(r'(?:#|label: ")((?:fig|tbl)-\w+)')


def outline(text, chunks):
    return Outline(parse(numbered(text, "a.qmd")), chunks)


def a_float(label, dice, chunks):
    if dice.random() < 0.5:
        return f"::: {{#{label}}}\nContent\n\nCaption\n:::"
    options = [f'#| label: "{label}"\n', f'#| {label[:3]}-cap: "Caption"\n']
    outputs = [{"data": {"text/html": ["<table/>"]}}] * dice.choice([1, 1, 2])
    chunks[label] = {"cell_type": "code", "source": [*options, "code()"], "outputs": outputs}
    return f"```{{=course-chunk}}\n{label}\n```"


def number(label, labels):
    return [other for other in labels if other[:3] == label[:3]].index(label) + 1


@pytest.mark.parametrize("seed", range(40))
def test_floats_that_are_shown_or_cited_keep_their_numbers(seed):
    dice, chunks = random.Random(seed), {}
    labels = [f"{dice.choice(['fig', 'tbl'])}-n{n:02}" for n in range(16)]
    sections = [
        f"## Part {n}\n\n"
        + "".join(f"{a_float(label, dice, chunks)}\n\n" for label in labels[2 * n : 2 * n + 2])
        for n in range(8)
    ]
    edited, seen, cited = dice.randrange(8), dice.randrange(8), dice.choice(labels)
    before = outline("".join(sections), chunks)
    sections[edited] += f"See @{cited}.\n\n"

    cells = skeleton(outline("".join(sections), chunks), before, [f"3.1 Part {seen}"])
    text = "".join(line for cell in cells for line in cell["source"])
    left = LABEL.findall(text)
    needed = [cited, *labels[2 * edited : 2 * edited + 2], *labels[2 * seen : 2 * seen + 2]]
    assert [number(label, left) for label in needed] == [number(label, labels) for label in needed]
    assert text.count("course-kept") == 8 - len({edited, seen})
    assert labels.index(left[-1]) // 2 == max(map(labels.index, needed)) // 2
