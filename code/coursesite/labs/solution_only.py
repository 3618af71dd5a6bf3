"""Keeps from students the functions of the course's modules that only a solution uses."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from coursesite.errors import CourseError
from coursesite.labs.attributes import role_of
from coursesite.labs.syntax import Exercise, Given, Place, Snippet, Step, is_python
from coursesite.reading.inline import INLINE_CODE
from coursesite.reading.markdown import Code, Node, Text, rewrite, walk
from coursesite.runtime import Program
from coursesite.tools.python_source import parse_python
from labkit.names import names_bound, names_read, nodes_of


@dataclass(frozen=True)
class Definition:
    """A statement at the top level of a module. Without a name, it is one that does something."""

    path: str
    name: str
    statement: ast.stmt
    uses: set[str]

    @property
    def module(self) -> str:
        return self.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def solution_only(nodes: list[Node], steps: list[Step], program: Program) -> list[Definition]:
    """What solutions use, and nothing that students see names or needs."""
    exercises = [step for step in steps if isinstance(step, Exercise)]
    seen = [s.snippet.code for s in steps if isinstance(s, Given) and s.place != Place.BUILD]
    seen += [code for each in exercises for code in (each.starter.code, *each.checks)]
    variables = names_bound(*seen) | {name for each in exercises for name in each.checks}
    definitions = list(_definitions(program))
    public = _with_uses(["", *_reached(seen), *_mentioned(nodes, variables)], definitions)
    exported = {name for each in definitions for name in _exported(each.statement)}
    wanted: set[str] = set()
    for exercise in exercises:
        wanted |= set(_reached([exercise.solution.code])) - public
        for stuck in (each for each in definitions if each.name in wanted & exported):
            raise CourseError(
                f"Only a solution uses '{stuck.name}', but code/{stuck.path} can't be sent without "
                "it, as a module imports or lists it. If it gives an answer away, move it into "
                f"the solution. If not, name it in the text or a hint: `{stuck.name}()`.",
                exercise.solution.where(),
            )
    needed = _with_uses(public | exported, definitions)
    secret = _with_uses(wanted & {each.name for each in definitions}, definitions) - needed
    secret &= {each.name for each in definitions}
    while users := {each.name for each in definitions if each.uses & secret} - secret:
        secret |= users
    return [each for each in definitions if each.name in secret]


def without(definitions: list[Definition], program: Program) -> Program:
    """Blank lines take their place and that of their comments, so that errors keep their lines."""
    files = dict(program.files)
    for each in (each for each in definitions if each.path in files):
        lines, statement = files[each.path].content.splitlines(), each.statement
        first = min(n.lineno for n in [statement, *getattr(statement, "decorator_list", ())]) - 1
        while first and lines[first - 1].startswith(b"#"):
            first -= 1
        last = statement.end_lineno or statement.lineno
        lines[first:last] = [b""] * (last - first)
        files[each.path] = replace(files[each.path], content=b"\n".join([*lines, b""]))
    return replace(program, files=files)


def restoring(definitions: list[Definition], step: Step, program: Program) -> Step:
    """A solution gets a first line that puts the definitions back, for its own run."""
    calls = [
        f"exec({ast.unparse(each.statement)!r}, vars(__import__({each.module!r}, fromlist='_')))"
        for each in definitions
        if each.path in program.files
    ]
    if not (calls and isinstance(step, Exercise)):
        return step
    code, places = step.solution.code, step.solution.places
    return replace(step, solution=Snippet(f"{'; '.join(calls)}\n{code}", (places[0], *places)))


def _reached(codes: list[str]) -> Iterator[str]:
    """The names that code may take from a module."""
    for node in (node for code in codes for node in nodes_of(code)):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)
    yield from names_read(*codes) - names_bound(*codes)  # As after `from module import *`.
    for unfinished in (code for code in codes if not nodes_of(code)):
        yield from re.findall(r"\w+", unfinished)


def _mentioned(nodes: list[Node], variables: set[str]) -> Iterator[str]:
    """The names in the code that the prose shows. A lab's own variable is not a function's name."""

    def change(node: Node) -> list[Node] | None:
        if (role := role_of(node)) == "mistake":
            return [child for child in getattr(node, "children", ()) if not is_python(child)]
        return [] if role == "solution" else None

    for node in walk(rewrite(nodes, change)):
        if isinstance(node, Text):
            spans = [span[0] for span in INLINE_CODE.finditer(node.source.replace("\n", " "))]
        else:
            spans = [node.source] if isinstance(node, Code) and not node.engine else []
        for span in (span for span in spans if not span.startswith("`{python}")):
            found = re.findall(r"(\.?)(\w+)(\(?)", span)
            yield from (name for dot, name, call in found if dot or call or name not in variables)


def _definitions(program: Program) -> Iterator[Definition]:
    for path, source in program.files.items():
        if source.where.path.startswith("code/") and path.endswith(".py"):
            for statement in parse_python(source.content).body:
                if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
                    continue
                parts = (n for n in ast.walk(statement) if isinstance(n, ast.Attribute | ast.Name))
                uses = {n.attr if isinstance(n, ast.Attribute) else n.id for n in parts}
                yield Definition(path, _name_of(statement), statement, uses)


def _name_of(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return "" if name.startswith("__") else name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return "" if name.startswith("__") else name
    return ""


def _exported(statement: ast.stmt) -> Iterator[str]:
    """The names that must exist for the statement to work."""
    lists_all = isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "__all__"
    for node in ast.walk(statement):
        if isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)
        elif lists_all and isinstance(node, ast.Constant):
            yield str(node.value)


def _with_uses(names: Iterable[str], definitions: list[Definition]) -> set[str]:
    reached = set(names)
    while more := {n for each in definitions if each.name in reached for n in each.uses} - reached:
        reached |= more
    return reached
