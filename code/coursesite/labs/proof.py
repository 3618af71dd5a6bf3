"""Runs a lab at build time, outside the build's own process, and remembers that it worked.

Prose is no part of any key, so editing it runs nothing again.
"""

import json
import os
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from coursesite.cache import Record, digest, write_whole
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.fingerprints import of_tool
from coursesite.labs.programs import Programs, notebook_files, own_modules
from coursesite.labs.solution_only import restoring, solution_only, without
from coursesite.labs.syntax import (
    Exercise,
    Given,
    Inline,
    Snippet,
    Step,
    read_lab,
    runs_in_page,
    with_values,
)
from coursesite.reading.markdown import Node
from coursesite.runtime import Bundle, Program, native_folders, start
from coursesite.tools.processes import TimedOut, run
from labkit.cells import Cell, Play, Proved, Task

_IMPORTS = "The browser has what a given cell or a starter imports, or 'packages:' lists."
_ADVICE = {
    "ImportError": _IMPORTS,
    "ModuleNotFoundError": _IMPORTS,
    "FileNotFoundError": "Declare it at the top of a given cell, as in #| data: data/file.csv",
    "NameError": "A given cell starts with the given cells above it and the names that earlier "
    "exercises check, and nothing else.",
}


@dataclass(frozen=True)
class Proof:
    cells: list[Cell] = field(default_factory=list)
    """With their right values."""
    bundle: Bundle | None = None
    """None if nothing runs in the page."""
    imported: list[str] = field(default_factory=list)
    """The modules that were loaded by the end."""


@dataclass(frozen=True)
class Solved:
    nodes: list[Node]
    """With the inline values filled in."""
    values: set[tuple[str, str]]
    """Each inline expression with its value."""
    steps: list[Step]
    """As they were proved."""
    proof: Proof
    sent: Programs
    withheld: list[str]
    """The functions that were taken out of what is sent."""


def solve(
    nodes: list[Node], page: str, programs: Programs, context: Context, released: bool
) -> Solved:
    """Once the solutions are `released`, students get all that those use."""
    steps = read_lab(nodes)
    secret = solution_only(nodes, steps, programs.notebook)
    secret = [] if released else secret
    sent = Programs(without(secret, programs.browser), without(secret, programs.notebook))
    proved = [restoring(secret, step, sent.browser) for step in steps]
    proof = _prove_in_browser(proved, sent.browser, page, context)
    values = _inline_values(steps, programs.notebook, proof, page, context)
    expressions = [step.snippet.code for step in steps if isinstance(step, Inline)]
    pairs = set(zip(expressions, values, strict=True))
    names = [f"{each.module}.{each.name}" for each in secret]
    return Solved(with_values(nodes, values), pairs, proved, proof, sent, names)


def _prove_in_browser(steps: list[Step], program: Program, page: str, context: Context) -> Proof:
    running = [s for s in steps if isinstance(s, Given | Exercise) and runs_in_page(s)]
    if not (tasks := [task_of(step) for step in running]):
        return Proof()

    def prove() -> Record[Proof]:
        context.say(f"prove   {page}: its code is new or changed")
        cells = []
        with start(program, context, Location(page)) as python:
            # Loading our own code is no part of the time that a cell may take.
            modules = json.dumps(own_modules(program))
            python.ask(target="labkit.proving:begin", argument=modules, least_seconds=60)
            for step, task in zip(running, tasks, strict=True):
                try:
                    proved = python.call("labkit.proving:prove", task, Proved)
                except CourseError as error:  # Python ran out of time, or died.
                    cause = str(error).removeprefix(f"{page}: ")
                    raise CourseError(cause, step.node.where) from error
                if fault := proved.fault:
                    advice = _ADVICE.get(fault.cause.partition(":")[0])
                    cause = f"{fault.cause}\n{advice}" if advice else fault.cause
                    raise CourseError(cause, _part(step, fault.part).where(fault.line))
                assert proved.cell
                cells.append(proved.cell)
                python.first_use_done()
            imported = python.call("labkit.proving:imported", None, list[str])
            bundle = python.bundle()
        return Record(Proof(cells, bundle, imported), bundle.files)

    key = digest("lab in browser", tasks, program.key, of_tool())
    return context.cache.remember(key, prove, Proof).data


def _inline_values(
    steps: list[Step], program: Program, proof: Proof, page: str, context: Context
) -> list[str]:
    """Plays the solved lab in an empty folder, in the build's own Python."""
    keys = {cell.id: cell.key for cell in proof.cells}
    plays = [
        Play(_part(step).code, isinstance(step, Inline), keys.get(getattr(step, "id", "")))
        for step in steps
    ]
    proved = _play(plays, program, Location(page), context)
    if fault := proved.fault:
        raise CourseError(fault.cause, _part(steps[int(fault.part)]).where(fault.line))
    return proved.values


def refuse_telling_values(
    steps: list[Step], solved: set[tuple[str, str]], program: Program, context: Context
) -> None:
    """An assignment's prose may show only what is the same without the solutions in place.

    `steps` are those that students see, and `solved` has each expression with its value.
    """
    if not (inlines := [step.snippet for step in steps if isinstance(step, Inline)]):
        return
    unsolved = [step for step in steps if not isinstance(step, Exercise)]
    plays = [
        Play(step.snippet.code, inline=True)
        if isinstance(step, Inline)
        else Play(step.snippet.code, may_fail=True)
        for step in unsolved
    ]
    proved = _play(plays, program, inlines[0].where(), context)
    pairs = zip(inlines, proved.values, strict=False)
    telling = [snippet for snippet, value in pairs if (snippet.code, value) not in solved]
    for snippet in [unsolved[int(proved.fault.part)].snippet] if proved.fault else telling:
        raise CourseError(
            f"`{snippet.code}` depends on a solution, so it would give an answer of this "
            "assignment away. Move the sentence into an .explanation or a .solution.",
            snippet.where(),
        )


def task_of(step: Given | Exercise) -> Task:
    if isinstance(step, Given):
        return Task(step.id, step.snippet.code)
    mistakes = [mistake.snippet.code for mistake in step.mistakes]
    solution, starter = step.solution.code, step.starter.code
    return Task(step.id, solution, step.number, step.checks, step.tolerance, starter, mistakes)


def _part(step: Step, part: str | int = "code") -> Snippet:
    if not isinstance(step, Exercise):
        return step.snippet
    if isinstance(part, int):
        return step.mistakes[part].snippet
    fence = Snippet("", (step.node.where,))
    return {"code": step.solution, "starter": step.starter, "exercise": fence}[part]


def _play(plays: list[Play], program: Program, where: Location, context: Context) -> Proved:
    request = msgspec.json.encode(plays)
    key = digest("lab played", request.decode(), program.key, context.packages)
    if record := context.cache.load(key, Proved):
        return record.data
    with tempfile.TemporaryDirectory(prefix="course-lab-") as temporary:
        folder, reply = Path(temporary, "lab"), Path(temporary, "reply.json")
        for path, content in notebook_files(program).items():
            write_whole(folder / path, content)
        paths = os.pathsep.join(map(str, [folder / "code", *native_folders(program, context)]))
        variables = {"PYTHONPATH": paths, "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}
        try:
            finished = run(
                [sys.executable, "-m", "labkit.proving", reply],
                stop=context.stop,
                seconds=context.time_limit,
                folder=folder,
                environment=os.environ | variables,
                given=request,
            )
        except TimedOut:
            cause = f"The lab's notebook did not finish within {context.time_limit:g} seconds."
            raise CourseError(cause, where) from None
        if not reply.exists():
            last_words = finished.log.strip()[-600:]
            raise CourseError(f"Python stopped in the lab's notebook. {last_words}", where)
        proved = msgspec.json.decode(reply.read_bytes(), type=Proved)
    if not proved.fault:
        context.cache.save(key, Record(proved))
    return proved
