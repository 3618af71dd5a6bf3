"""Which files a page's code could import, read or write, told without running it."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice, product
from pathlib import Path

from coursesite.reading.python import statements
from coursesite.reading.text import folded
from coursesite.runtime.imports import imports_in

_MAX_SPELLINGS = 100
_PATH_CALLS = {
    *("Path", "PurePath", "join", "joinpath", "glob", "rglob", "here", "str", "resolve"),
    *("absolute", "abspath", "as_posix", "expanduser", "fspath", "sorted", "format"),
}
_ONLY_NAME_A_FOLDER = {
    "mkdir",
    "makedirs",
    "chdir",
    "append",
    "insert",
    "exists",
    "is_dir",
    "isdir",
}
_HOLE = re.compile(r"\{[^{}]*\}|%[\d.]*[sdif]")


def patterns_in(blocks: Iterable[str]) -> list[str]:
    """A pattern for each path that the code spells out. A star stands for a computed part."""
    finder = _PathFinder()
    for code in blocks:
        parsed = statements(code)
        for statement in parsed or ():
            finder.visit(statement)
        # In another language, or a line for the shell, any word may be a path.
        unread = code if parsed is None else " ".join(re.findall(r"(?m)^\s*[%!#].*", code))
        finder.patterns += re.findall(r"[\w*-]*[./][\w*./-]*\w[*/]*", unread)
    return finder.patterns


def matching(patterns: Collection[str], files: Collection[str]) -> set[str]:
    """The files that a pattern may mean from any folder, or that lie in a folder that it means."""
    tails = {re.sub(r"^(\*/|\.*/)+", "", folded(pattern)).rstrip("/") for pattern in patterns}
    globs = {tail for tail in tails if "*" in tail and re.search(r"[^\W_]", tail)}
    found = set()
    for file in files:
        parts = folded(file).split("/")
        ends = range(1, len(parts) + 1)
        spans = {"/".join(parts[start:end]) for end in ends for start in range(end)}
        # A pattern such as `a*` is more likely a label than a path.
        if spans & tails or any(
            fnmatchcase(span, glob)
            for glob in globs
            if re.search(r"/|\.\w+$", glob)
            for span in spans
        ):
            found.add(file)
    return found


def imported(blocks: Iterable[str], root: Path, files: Collection[str]) -> set[str]:
    """The course's modules that the code imports, directly or not."""
    found: set[str] = set()
    pending = [code for code in blocks if "import" in code]
    while pending:
        for path in set(_modules(pending.pop(), files)) - found:
            found.add(path)
            pending.append(module_text(root, path))
    return found


def module_text(root: Path, path: str) -> str:
    return (root / path).read_text(encoding="utf-8-sig", errors="replace")


def _modules(code: str, files: Collection[str]) -> Iterator[str]:
    """A module counts wherever it lies, since code may have added to the import path."""
    source = ast.unparse(ast.Module(statements(code) or [], []))
    for entry in imports_in(source.encode()):
        parts = [part for part in entry.module.split(".") if part]
        stems = ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
        stems += ["/".join([*parts, name]) for name in entry.names]
        endings = tuple(f"/{stem}{end}" for stem in stems for end in (".py", "/__init__.py"))
        yield from (file for file in files if f"/{file}".endswith(endings))


class _PathFinder(ast.NodeVisitor):
    def __init__(self) -> None:
        self.patterns: list[str] = []
        self._values: dict[str, list[str]] = {}

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=value):
                self._bind(name, value)
            case ast.For(target=ast.Name(name), iter=value, body=body):
                self._bind(name, value)
                for statement in body:
                    self.visit(statement)
            case ast.Call(func=function) if _called(function) in _ONLY_NAME_A_FOLDER:
                for argument in node.args:
                    self._note_files(argument)
            case ast.expr() if (spellings := self._spellings(node)) != ["*"]:
                self.patterns += spellings
                # A computed part may name a file of its own.
                for inner in ast.walk(node):
                    if isinstance(inner, ast.Call) and _called(inner.func) not in _PATH_CALLS:
                        self.generic_visit(inner)
            case _:
                self.generic_visit(node)

    def _bind(self, name: str, value: ast.expr) -> None:
        self._values[name] = self._note_files(value)

    def _note_files(self, value: ast.expr) -> list[str]:
        """A folder's name counts only where it is used, so that `Path("data")` is not all data."""
        if (spellings := self._spellings(value)) == ["*"]:
            self.visit(value)
        self.patterns += [text for text in spellings if re.search(r"\.\w+$|\*", text)]
        return spellings

    def _spellings(self, node: ast.expr) -> list[str]:
        match node:
            case ast.Constant(value=str(text)):
                return [_HOLE.sub("*", text)]
            case ast.Name(name):
                return self._values.get(name, ["*"])
            case ast.List(items) | ast.Tuple(items) if items:
                texts = [text for item in items for text in self._spellings(item)]
                return ["*"] if "*" in texts else texts
            case ast.JoinedStr(parts):
                return self._joined("", parts)
            case ast.FormattedValue(value=value):
                return self._spellings(value)
            case ast.BinOp(left, ast.Div() | ast.Add() as sign, right):
                return self._joined("/" if isinstance(sign, ast.Div) else "", [left, right])
            case ast.BinOp(left, ast.Mod()) | ast.Call(func=ast.Attribute(left, "format")):
                return self._spellings(left)
            case ast.Call(func=function, args=arguments):
                return self._call(function, arguments)
        return ["*"]

    def _call(self, function: ast.expr, arguments: list[ast.expr]) -> list[str]:
        receiver = [function.value] if isinstance(function, ast.Attribute) else []
        parts = [part for part in receiver if self._spellings(part) != ["*"]] + arguments
        if parts and _called(function) in _PATH_CALLS:
            return self._joined("/", parts)
        return ["*"]

    def _joined(self, separator: str, parts: list[ast.expr]) -> list[str]:
        options = [self._spellings(part) for part in parts]
        if all(option == ["*"] for option in options):
            return ["*"]
        texts = [separator.join(each) for each in islice(product(*options), _MAX_SPELLINGS + 1)]
        if len(texts) > _MAX_SPELLINGS:
            return [separator.join(each[0] if len(each) == 1 else "*" for each in options)]
        return texts


def _called(function: ast.expr) -> str:
    return getattr(function, "attr", "") or getattr(function, "id", "")
