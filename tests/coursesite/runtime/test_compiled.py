"""What imports compile is packed by the build, and means the same in the browser."""

import gzip

import pytest

from bare_page import write_site
from coursesite.errors import Location
from coursesite.runtime import Source, gather, start

pytestmark = pytest.mark.slow
WHERE = Location("a.qmd", 1)
MAIN = rb"""
import re
from collections import namedtuple
from dataclasses import astuple, dataclass

@dataclass(frozen=True, order=True)
class Arm:
    name: str
    size: int = 30

Pair = namedtuple("Pair", "left right", defaults=[0])
PATTERNS = [re.compile(r"(?P<word>\w+)-(\d+)?", flags) for flags in (0, re.ASCII, re.I)]
PATTERNS.append(re.compile(r"(?P<word>[a-z]+)-(\d+)?", re.I))
SQUEEZED = [re.sub(r"\s+", "", "a  b"), re.sub(rb"\s+", b"", b"c d").decode()]

def answers(_):
    found = [pattern.search("\u00e9tA-7").groupdict() for pattern in PATTERNS]
    return [found, SQUEEZED, repr(Arm("a")), Arm("a") < Arm("b"), [*astuple(Arm("c"))], [*Pair(1)]]

def solve(text):
    re.compile(text)
    namedtuple("Solved", text)
    dataclass(type("Solved", (), {"__annotations__": {text: int}}))

def compiled_here(_):
    return [*map(str, __import__("course_compiled").new)]
"""


def test_the_browser_compiles_nothing_again_and_gets_nothing_of_a_solution(context, page, serve):
    with start(gather({"main.py": Source(MAIN, WHERE)}, context, WHERE), context, WHERE) as python:
        python.call("main:solve", "the_hidden_answer")
        assert any("(?P<word>" in key for key in python.call("main:compiled_here"))
        bundle = python.bundle()
    given = write_site(bundle, context.cache, site := context.root / "site")
    packs = [gzip.decompress(path.read_bytes()) for path in site.rglob("*.pack")]
    assert not any(b"the_hidden_answer" in pack for pack in packs)

    page.goto(serve(site))
    answers, compiled = page.evaluate(
        """async ({ client, worker, launch }) => {
          const { Python } = await import(`./${client}`);
          const program = await new Python(worker).load(launch);
          return [await program.call("main:answers"), await program.call("main:compiled_here")];
        }""",
        given,
    )
    exec(MAIN, native := {"__name__": __name__})
    assert answers == native["answers"](None)
    assert compiled == []
