import random

import pytest

from coursesite.errors import CourseError, Location
from coursesite.reading.markdown import Attributes, Code, Div, numbered, parse, raw, to_markdown

pytestmark = pytest.mark.unit


def blocks(text):
    return parse(numbered(text, "a.qmd"))


def random_document(rng, depth=0):
    """Markdown, and the shape that it was made from."""
    lines, shape = [], []
    for _ in range(rng.randint(1, 4)):
        kind = rng.choice(["text", "code", "comment", "div"] if depth < 4 else ["text"])
        if kind == "text":
            lines += [rng.choice(["word", "a `:::` b", "x: y", "`<!--` z"]), ""]
        elif kind == "comment":
            lines += ["<!-- gone", rng.choice([":::", "```", "gone"]), "-->"]
        elif kind == "code":
            fence, body = rng.choice(["````", "~~~"]), rng.choice([":::", "```", "<!--"])
            lines += [f"{fence}{{python}}", body, fence]
            shape.append(body)
        else:
            inner, inner_shape = random_document(rng, depth + 1)
            lines += [":" * rng.randint(3, 6) + rng.choice([" {.a}", "{.a}", " a", " a :::"])]
            lines += [*inner, ":" * rng.randint(3, 6)]
            shape.append(inner_shape)
    return lines, shape


def shape_of(nodes):
    fenced = (node for node in nodes if isinstance(node, Code | Div))
    return [node.source if isinstance(node, Code) else shape_of(node.children) for node in fenced]


def test_random_documents_keep_their_shape_and_lose_their_comments():
    rng = random.Random(1)
    for _ in range(300):
        lines, shape = random_document(rng)
        nodes = blocks("\n".join(lines))
        assert shape_of(nodes) == shape
        assert shape_of(blocks(to_markdown(nodes))) == shape
        assert "gone" not in to_markdown(nodes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n\n::: {.solution}\nb", "a.qmd:3: This block is never closed"),
        ("a\n:::", "a.qmd:2: This ::: closes nothing"),
        ("::: {.solution} 42 :::", "a.qmd:1: An opening ::: takes attributes"),
        ("::: {.solution\nb\n:::", "a.qmd:1: An opening ::: takes attributes"),
        ("```{python}\n1\n\n```{python}\n2\n```", "a.qmd:1: This code block is never closed"),
        ("a\n<!-- b", "a.qmd:2: This comment is never closed"),
        ("::: a\n" * 60, "a.qmd:51: Blocks may nest 50 deep"),
    ],
)
def test_broken_fences_name_their_line(text, message):
    with pytest.raises(CourseError, match=message):
        blocks(text)


def test_attributes():
    assert Attributes.parse('{#one .a .b key="x \\"y\\"" n=2 class="c d"}') == Attributes(
        "one", ("a", "b", "c", "d"), {"key": 'x "y"', "n": "2"}
    )


def test_raw_content_cannot_close_its_fence():
    content = "a\n```\n::: {.x}\n`````"
    [block] = blocks(to_markdown([raw(content, "html", Location("a.qmd"))]))
    assert block.source == content
