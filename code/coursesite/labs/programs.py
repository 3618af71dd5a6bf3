"""Gathers the modules and data that go out with a lab.

Only code that students see decides this, so a module that only a solution imports stays private.
"""

import ast
import re
from functools import cache
from pathlib import Path

import labkit
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.labs.syntax import Exercise, Given, Place, Snippet, Step
from coursesite.runtime import Program, Source, gather

_IMPORT = re.compile(r"(import \w[\w., ]*|from [\w.]+ import \w[\w, ]*)$")


def for_browser(steps: list[Step], page: str, context: Context) -> Program:
    program = _gather(steps, {Place.EVERYWHERE}, page, context, [])
    for name, where in program.unavailable.items():
        raise CourseError(
            f"The browser has no '{name}'. It has NumPy and pure Python. Move code that needs "
            "more into a ::: {.notebook} block.",
            where,
        )
    return program


def for_notebook(steps: list[Step], page: str, context: Context, browser: Program) -> Program:
    extra = [step for step in steps if isinstance(step, Given) and step.place == Place.NOTEBOOK]
    if not extra:
        return browser
    places = {Place.EVERYWHERE, Place.NOTEBOOK}
    program = _gather(steps, places, page, context, [])
    # A package that imports its parts on first use lists them only for type checkers.
    lazy = [
        Source(source.content.replace(b"if TYPE_CHECKING", b"if True"), source.where)
        for path, source in program.files.items()
        if path.endswith("/__init__.py")
        and b"def __getattr__" in source.content
        and any(path.split("/")[0] in step.snippet.code for step in extra)
    ]
    return _gather(steps, places, page, context, lazy) if lazy else program


def notebook_files(program: Program) -> dict[str, bytes]:
    """Laid out as the course is, with modules in code/."""
    return {
        f"code/{path}" if path.endswith(".py") else source.where.path: source.content
        for path, source in program.files.items()
    }


def requirements(program: Program) -> list[str]:
    """What a student must install to run the notebook."""
    owners = (program.packages.direct.get(module) or [module] for module in program.outside)
    return sorted({name for names in owners for name in names}, key=str.lower)


def _gather(
    steps: list[Step], places: set[Place], page: str, context: Context, more: list[Source]
) -> Program:
    given = [step for step in steps if isinstance(step, Given) and step.place in places]
    starters = [_imports_of(step.starter) for step in steps if isinstance(step, Exercise)]
    snippets = [*(step.snippet for step in given), *starters]
    declaring = [step for step in given if step.data]
    return gather(
        _labkit(),
        context,
        declaring[0].node.where if declaring else Location(page),
        data=[name for step in declaring for name in step.data],
        also=[*(Source(snippet.code.encode(), snippet.where()) for snippet in snippets), *more],
    )


def _imports_of(starter: Snippet) -> Snippet:
    """A starter may be unfinished Python. Then only its lines that import are kept."""
    try:
        ast.parse(starter.code)
    except (SyntaxError, ValueError):
        lines = (line.partition("#")[0].strip() for line in starter.code.split("\n"))
        return Snippet("\n".join(x if _IMPORT.match(x) else "" for x in lines), starter.places)
    return starter


@cache
def _labkit() -> dict[str, Source]:
    files = sorted(Path(labkit.__file__).parent.glob("*.py"))
    paths = {f"labkit/{file.name}": file.read_bytes() for file in files}
    return {path: Source(content, Location(path)) for path, content in paths.items()}
