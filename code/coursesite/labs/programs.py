"""Gathers the modules and data that go out with a lab.

Only code that students see decides this, so a module that only a solution imports stays private.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import labkit
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.labs.syntax import Exercise, Given, Place, Snippet, Step
from coursesite.runtime import Program, Source, gather
from labkit.names import nodes_of

_IMPORT = re.compile(r"(import \w[\w., ]*|from [\w.]+ import \w[\w, ]*)$")
_EITHER = {Place.EVERYWHERE, Place.NOTEBOOK}
Packages = Mapping[str, Location]


@dataclass(frozen=True)
class Programs:
    browser: Program
    notebook: Program


def for_browser(
    steps: list[Step], page: str, context: Context, packages: Packages | None = None
) -> Program:
    program = _gather(steps, {Place.EVERYWHERE}, page, context, packages)
    for name, where in program.unavailable.items():
        raise CourseError(
            f"The browser has no '{name}'. It has Pyodide's packages and those of pure Python. "
            "Install it, list it under 'packages:', or move the code into a ::: {.notebook} block.",
            where,
        )
    return program


def programs_of(steps: list[Step], page: str, context: Context, packages: Packages) -> Programs:
    browser = for_browser(steps, page, context, packages)
    if not _given(steps, {Place.NOTEBOOK}):
        return Programs(browser, browser)
    return Programs(browser, _gather(steps, _EITHER, page, context, packages))


def notebook_files(program: Program) -> dict[str, bytes]:
    """Laid out as the course is, with modules in code/."""
    return {
        f"code/{path}" if path.endswith(".py") else source.where.path: source.content
        for path, source in program.files.items()
    }


def own_modules(program: Program) -> list[str]:
    tops = {
        path.split("/")[0].removesuffix(".py") for path in program.files if path.endswith(".py")
    }
    return sorted(tops - {labkit.__name__})


def requirements(program: Program) -> list[str]:
    """What a student must install to run the notebook."""
    owners = (program.packages.direct.get(module) or [module] for module in program.outside)
    return sorted({name for names in owners for name in names}, key=str.lower)


def _given(steps: list[Step], places: set[Place]) -> list[Given]:
    return [step for step in steps if isinstance(step, Given) and step.place in places]


def _sources(steps: list[Step], places: set[Place]) -> list[Source]:
    starters = [_imports_of(step.starter) for step in steps if isinstance(step, Exercise)]
    snippets = [*(step.snippet for step in _given(steps, places)), *starters]
    return [Source(snippet.code.encode(), snippet.where()) for snippet in snippets]


def _gather(
    steps: list[Step], places: set[Place], page: str, context: Context, packages: Packages | None
) -> Program:
    declaring = [step for step in _given(steps, places) if step.data]
    return gather(
        _labkit(),
        context,
        declaring[0].node.where if declaring else Location(page),
        data=[name for step in declaring for name in step.data],
        also=_sources(steps, places),
        requirements=packages,
    )


def _imports_of(starter: Snippet) -> Snippet:
    """A starter may be unfinished Python. Then only its lines that import are kept."""
    if nodes_of(starter.code):
        return starter
    lines = (line.partition("#")[0].strip() for line in starter.code.split("\n"))
    return Snippet("\n".join(x if _IMPORT.match(x) else "" for x in lines), starter.places)


@cache
def _labkit() -> dict[str, Source]:
    files = sorted(Path(labkit.__file__).parent.glob("*.py"))
    paths = {f"labkit/{file.name}": file.read_bytes() for file in files}
    return {path: Source(content, Location(path)) for path, content in paths.items()}
