"""Gathers what a program needs: the modules that it imports and the data that it declares."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from coursesite.cache import Cache, Record, digest, digest_bytes
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.fingerprints import PACKAGE, of_tool
from coursesite.runtime.data import read_data
from coursesite.runtime.distributions import canonical, providing, satisfying
from coursesite.runtime.downloads import pip_packages
from coursesite.runtime.imports import Import, imports_in, lazy_names
from coursesite.runtime.libraries import Library
from coursesite.runtime.packages import Packages, find_packages
from coursesite.runtime.process import Failure
from coursesite.runtime.pyodide import NUMPY, PYTHON


@dataclass(frozen=True)
class Source:
    content: bytes
    where: Location
    """Of its first line."""

    def locate(self, line: int) -> Location:
        return replace(self.where, line=(self.where.line or 1) + line - 1)


@dataclass(frozen=True)
class Program:
    files: dict[str, Source]
    """By path from the folder in which it runs."""
    libraries: tuple[Library, ...]
    first: tuple[Library, ...]
    """Those that it cannot start without."""
    packages: Packages
    outside: dict[str, Location]
    """The top-level modules that it imports from beyond the standard library."""
    unavailable: dict[str, Location]
    """The imports and requirements that this runtime cannot serve."""
    requirements: dict[str, Location]

    @property
    def contents(self) -> dict[str, bytes]:
        return {path: source.content for path, source in self.files.items()}

    @property
    def key(self) -> str:
        files = {path: digest_bytes(content) for path, content in self.contents.items()}
        libraries = [(library.name, library.version()) for library in self.libraries]
        return digest(files, libraries, self.packages, of_tool("runtime"), of_tool("language"))

    def locate(self, path: str, line: int) -> Location | None:
        return self.files[path].locate(line) if path in self.files else None

    def error(self, failure: Failure, where: Location) -> CourseError:
        """The failure, at the innermost line that is the program's own."""
        places = [place for frame in failure.frames if (place := self.locate(*frame))]
        undeclared = failure.cause.startswith("FileNotFoundError")
        hint = " Only the files that are declared as data reach the browser." if undeclared else ""
        return CourseError(failure.cause + hint, places[-1] if places else where)


def gather(
    files: Mapping[str, Source],
    context: Context,
    where: Location,
    *,
    data: Sequence[str] = (),
    also: Iterable[Source] = (),
    requirements: Mapping[str, Location] | None = None,
    libraries: Sequence[Library] = (),
) -> Program:
    """`also` is code whose imports count, but which is itself left out."""
    own = {path.split("/")[0].removesuffix(".py") for path in files if path.endswith(".py")}
    search = _Search(dict(files), own, context, [PYTHON, *libraries, NUMPY])
    for path, content in read_data(data, context.root, where).items():
        # A file in code/ lies beside its module, as it does in the course.
        search.files[path.removeprefix("code/")] = Source(content, Location(path))
    for path, source in [*search.files.items(), *(("unlisted.py", source) for source in also)]:
        if path.endswith(".py"):
            search.follow(path, source)
    for name in (source.where.path for path, source in search.files.items() if path not in files):
        # The others come from installed packages.
        if (context.root / name).is_file() and (reason := context.withheld(name)):
            raise CourseError(
                f"This would send students {name}, which is withheld: {reason}", where
            )
    provided = {name for library in search.libraries for name in library.modules}
    outside = search.if_possible | search.outside
    requirements = dict(requirements or {})
    given = [name for library in libraries for name in library.modules]
    packages = find_packages(outside.keys() - provided, requirements, given, context)
    places = requirements | search.outside
    unavailable = {name: places[name] for name in packages.unavailable if name in places}
    outside = {n: at for n, at in outside.items() if n in places or n not in packages.unavailable}

    first = (PYTHON, *libraries)
    with_numpy = packages.with_numpy or "numpy" in {*outside, *search.optional}
    # A package that a given library holds, as Shiny's does `packaging`, is not sent twice.
    more = [library for library in packages.libraries() if provided.isdisjoint(library.modules)]
    used = (*first, *([NUMPY] if with_numpy else []), *more)
    return Program(search.files, used, first, packages, outside, unavailable, requirements)


def native_folders(program: Program, context: Context) -> list[Path]:
    """For the import path of the build's own Python, where it lacks a package of the program."""
    from packaging.requirements import Requirement

    wanted = dict(program.requirements)
    listed = {canonical(Requirement(text).name) for text in wanted}
    for module, owners in program.packages.direct.items():
        if module in program.outside:
            unlisted = (owner for owner in owners if canonical(owner) not in listed)
            wanted |= dict.fromkeys(unlisted, program.outside[module])
    lacking = sorted(text for text in wanted if not satisfying(Requirement(text)))
    return [pip_packages(lacking, (), context, wanted[lacking[0]])] if lacking else []


@dataclass
class _Search:
    files: dict[str, Source]
    own: set[str]
    context: Context
    libraries: list[Library]
    outside: dict[str, Location] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)
    if_possible: dict[str, Location] = field(default_factory=dict)
    """What lazy packages import. Their other parts work without it."""
    lazy: dict[str, dict[str, str]] = field(default_factory=dict)
    """A package that imports its names on first use -> the module of each name."""
    # Most imports repeat others, and an unchanged build searches for every lab's again.
    roots: dict[str, Path | None] = field(default_factory=dict)
    added: set[tuple[str, bool, str]] = field(default_factory=set)

    def follow(self, path: str, source: Source) -> None:
        folders = PurePosixPath(path).parent.parts
        for found in self._imports(source):
            module = _absolute(found.module, folders)
            top, where = module.split(".")[0], source.locate(found.line)
            # A file of the block wins over a module in code/ with the same name.
            if not top or top in self.own:
                continue
            if top not in self.roots:
                self.roots[top] = self._root_of(top)
            if root := self.roots[top]:
                self._add(root, module, found, where)
                self._add_lazy_parts(root, module, found.names, where)
            elif found.optional:
                self.optional.add(top)
            elif top == "zoneinfo":
                self.if_possible.setdefault("tzdata", where)
            elif top not in PYTHON.modules:
                is_lazy = bool(folders and self.lazy.get(folders[0]))
                (self.if_possible if is_lazy else self.outside).setdefault(top, where)

    def _imports(self, source: Source) -> list[Import]:
        try:
            return _imports_of(source.content, self.context.cache)
        except (SyntaxError, ValueError) as error:
            place = source.locate(getattr(error, "lineno", None) or 1)
            raise CourseError(f"SyntaxError: {getattr(error, 'msg', error)}", place) from error

    def _root_of(self, top: str) -> Path | None:
        """code/, or the folder of the packages that are installed along with this one."""
        if _holds(self.context.root / "code", top):
            return self.context.root / "code"
        if any(top in library.modules for library in self.libraries):
            return None
        if not _holds(PACKAGE.parent, top):
            return None
        key = digest("owners", top, self.context.packages)
        owners = self.context.cache.remember(key, lambda: Record(providing(top)), list[str])
        return PACKAGE.parent if owners.data in ([], [PACKAGE.name]) else None

    def _add(self, root: Path, module: str, found: Import, where: Location) -> None:
        wanted = {(module, found.optional, name) for name in ["", *found.names]}
        if wanted <= self.added:
            return
        self.added |= wanted
        parts = module.split(".")
        if not found.optional and not _holds(root.joinpath(*parts[:-1]), parts[-1]):
            raise CourseError(f"ModuleNotFoundError: No module named '{module}'", where)
        for path in _candidates(root, parts, found.names):
            if path not in self.files and (root / path).is_file():
                shown = f"code/{path}" if root == self.context.root / "code" else path
                self.files[path] = source = Source((root / path).read_bytes(), Location(shown))
                if path == f"{parts[0]}/__init__.py":
                    self._imports(source)  # Reports a syntax error.
                    self.lazy[parts[0]] = lazy_names(source.content)
                self.follow(path, source)

    def _add_lazy_parts(self, root: Path, package: str, names: list[str], where: Location) -> None:
        """The parts that are named. A course's own package may have others that are private."""
        modules = self.lazy.get(package, {})
        if names in ([], ["*"]) and _holds(PACKAGE.parent, package):
            names = list(modules)
        for name in sorted(modules.keys() & names):
            module = _absolute(modules[name], [package])
            self._add(root, module, Import(module, [name], 0, optional=True), where)


@lru_cache(maxsize=1000)  # Every lab follows the same few dozen files.
def _imports_of(source: bytes, cache: Cache) -> list[Import]:
    key = digest("imports", digest_bytes(source), of_tool("runtime"))
    return cache.remember(key, lambda: Record(imports_in(source)), list[Import]).data


def _absolute(module: str, package: Sequence[str]) -> str:
    name = module.lstrip(".")
    if not (level := len(module) - len(name)):
        return name
    return ".".join(filter(None, [*package[: max(0, len(package) - level + 1)], name]))


def _holds(folder: Path, name: str) -> bool:
    """Compares names itself, because the browser minds their case and some disks do not."""
    entries = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    return f"{name}.py" in entries or (name in entries and (folder / name).is_dir())


def _candidates(root: Path, parts: list[str], names: list[str]) -> Iterator[str]:
    """The files that `from parts import names` may run."""
    stems = ["/".join(parts[: end + 1]) for end in range(len(parts))]
    if (package := root.joinpath(*parts)).is_dir():
        stems += [f"{stems[-1]}/{name}" for name in names if _holds(package, name)]
    for stem in stems:
        yield f"{stem}/__init__.py" if (root / stem / "__init__.py").is_file() else f"{stem}.py"
