from dataclasses import replace
from textwrap import dedent

import pytest

from coursesite.labs import expand_lab
from coursesite.reading.markdown import numbered, parse


@pytest.fixture(scope="session")
def blocks():
    return lambda text: parse(numbered(dedent(text), "labs/a.qmd"))


@pytest.fixture
def said():
    """The build's lines of progress."""
    return []


@pytest.fixture
def expand(blocks, context, said):
    def run(text, solutions=False, graded=False, **changes):
        changed = replace(context, say=said.append, **changes)
        options = {"course_id": "c", "solutions": solutions, "graded": graded}
        return expand_lab(blocks(text), "labs/a.qmd", "A", changed, **options)

    return run


@pytest.fixture(scope="session")
def exercise():
    """The starter's code is on line 3, the solution's on 7 and the mistakes' on 12, 18, …"""

    def text(starter="x = ...", solution="x = 1", mistakes=(), spec='#one check="x"', more=""):
        named = "".join(
            f"::: {{.mistake}}\n```python\n{code}\n```\nMessage {index}\n:::\n"
            for index, code in enumerate(mistakes)
        )
        return (
            f"::: {{.exercise {spec}}}\n```{{python}}\n{starter}\n```\n"
            f"::: {{.solution}}\n```python\n{solution}\n```\n:::\n{named}{more}:::\n"
        )

    return text
