"""Finds the third-party packages of a program, and makes a library of each.

A package in pure Python is the installed one, or else what pip fetches for a requirement. A
compiled one comes from Pyodide's distribution, with the dependencies that it was built against.
"""

import zipfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import Distribution, distributions

from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.fingerprints import of_tool
from coursesite.runtime import distributions as installed
from coursesite.runtime.distributions import canonical, files_of, for_running, licence_of
from coursesite.runtime.downloads import pip_packages
from coursesite.runtime.libraries import Contents, Library
from coursesite.runtime.pyodide import NUMPY, PYTHON
from coursesite.runtime.wheels import Wheel, download, official_wheels

# What nearly every use of a large package imports. It is compiled once, and pages share it.
_FIRST_IMPORTS = {
    "scipy": ("scipy.linalg", "scipy.special"),
    "pandas": ("pandas",),
    "matplotlib": ("matplotlib.pyplot", "matplotlib.backends.backend_agg"),
}
# Docstrings are a third of the bytecode.
_RUN_FROM_BYTECODE_ALONE = {"pandas", "matplotlib", "pillow", "pyparsing", "python-dateutil"}
# Pyodide's list leaves out what pandas needs for named time zones and for `DataFrame.style`.
_COMPANIONS = {"pandas": ("tzdata", "jinja2")}


@dataclass(frozen=True)
class Package:
    name: str
    """Canonical."""
    version: str
    """Tells its files from any others."""
    modules: tuple[str, ...]
    wheel: Wheel | None = None
    fetched_for: str = ""
    """The requirement that pip was given, if it is not installed."""


@dataclass(frozen=True)
class Packages:
    found: dict[str, Package] = field(default_factory=dict)
    with_numpy: bool = False
    direct: dict[str, list[str]] = field(default_factory=dict)
    """Imported module -> the packages that hold it; none if it is unknown."""
    unavailable: list[str] = field(default_factory=list)
    """The modules and requirements that cannot run in the browser."""

    def libraries(self) -> list[Library]:
        """Those with first imports come last, after all that they need."""
        last = [name for name in _FIRST_IMPORTS if name in self.found]
        return [self._library(name) for name in [*sorted(self.found.keys() - last), *last]]

    def _library(self, name: str) -> Library:
        package = self.found[name]
        imports = _FIRST_IMPORTS.get(name, ())
        depends = map(canonical, package.wheel.depends) if imports and package.wheel else []
        return Library(
            name,
            package.modules,
            partial(_contents, package),
            lambda: package.version,
            imports,
            needs=(PYTHON, NUMPY, *map(self._library, self._closure(depends))) if imports else (),
            introspects=name not in _RUN_FROM_BYTECODE_ALONE,
        )

    def _closure(self, names: Iterable[str]) -> list[str]:
        pending, seen = set(names), set[str]()
        while pending := (pending & self.found.keys()) - seen:
            seen |= pending
            wheels = filter(None, (self.found[name].wheel for name in pending))
            pending = {canonical(other) for wheel in wheels for other in wheel.depends}
        return sorted(seen)


def find_packages(
    modules: Collection[str],
    requirements: Mapping[str, Location],
    provided: Collection[str],
    context: Context,
) -> Packages:
    """What `provided` packages need is not looked for."""
    if not modules and not requirements:
        return Packages()

    def find() -> Record[Packages]:
        return Record(
            _Resolver(context, set(map(canonical, provided))).resolve(modules, requirements)
        )

    wanted = sorted(modules), sorted(requirements), sorted(provided)
    key = digest("packages", wanted, context.packages, of_tool("runtime"))
    return context.cache.remember(key, find, Packages).data


@dataclass
class _Resolver:
    context: Context
    provided: set[str]
    found: dict[str, Package] = field(default_factory=dict)
    with_numpy: bool = False
    followed: set[str] = field(default_factory=set)

    @cached_property
    def wheels(self) -> dict[str, Wheel]:
        return official_wheels(self.context)

    def resolve(self, modules: Collection[str], requirements: Mapping[str, Location]) -> Packages:
        for text, where in requirements.items():
            self._check(text, where)
        unavailable = [
            text for text in sorted(requirements) if not self._add(text, requirements[text])
        ]
        direct = {}
        for module in sorted(modules):
            direct[module] = owners = self._owners(module)
            if not owners or not all(self._add(owner, None) for owner in owners):
                unavailable.append(module)
        return Packages(self.found, self.with_numpy, direct, unavailable)

    def _check(self, requirement: str, where: Location) -> None:
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            wanted = Requirement(requirement)
        except InvalidRequirement:
            cause = f"'{requirement}' is not a requirement. Write one package, as in humanize>=4."
            raise CourseError(cause, where) from None
        if not installed.named(wanted.name) and canonical(wanted.name) not in self.wheels:
            for owner in self._owners(wanted.name):
                raise CourseError(f"'{wanted.name}' is a module. Its package is {owner}.", where)

    def _owners(self, module: str) -> list[str]:
        listed = [name for name, package in self.found.items() if module in package.modules]
        return (
            listed
            or installed.providing(module)
            or [name for name, wheel in self.wheels.items() if module in _modules_of(wheel)]
        )

    def _add(self, requirement: str, where: Location | None) -> bool:
        """Adds all that the requirement needs, or nothing. With a place, pip may fetch it."""
        before = dict(self.found), self.with_numpy, set(self.followed)
        if not (usable := self._add_with_needs(requirement, where)):
            self.found, self.with_numpy, self.followed = before
        return usable

    def _add_with_needs(self, requirement: str, where: Location | None) -> bool:
        from packaging.requirements import Requirement

        wanted = Requirement(requirement)
        name = canonical(wanted.name)
        if name == NUMPY.name:
            self.with_numpy = True
            return True
        is_known = name in self.provided or (name in self.found and not wanted.extras)
        if is_known or requirement in self.followed:
            return True
        self.followed.add(requirement)
        local, fetched_for = installed.satisfying(wanted), ""
        if not (local and installed.runs_in_browser(local)):
            wheel = self.wheels.get(name)
            if wheel and not wanted.url and wanted.specifier.contains(wheel.version, True):
                self._add_wheel(name)
                return True
            if where and not local:
                local, fetched_for = _fetched(requirement, self.context, where), requirement
        if not (local and installed.runs_in_browser(local)):
            return False
        version = digest(local.version, installed.digests_of(local))
        package = Package(name, version, installed.modules_of(local), fetched_for=fetched_for)
        self.found.setdefault(name, package)
        return all(self._add_with_needs(need, where) for need in installed.needs(local, wanted))

    def _add_wheel(self, name: str) -> None:
        if name == NUMPY.name:
            self.with_numpy = True
        elif not (name in self.found and self.found[name].wheel):
            wheel = self.wheels[name]
            self.found[name] = Package(name, wheel.sha256, _modules_of(wheel), wheel)
            for other in wheel.depends:
                self._add_wheel(canonical(other))
            for other in _COMPANIONS.get(name, ()):
                self._add(other, None)


def _modules_of(wheel: Wheel) -> tuple[str, ...]:
    return tuple(sorted({name.partition(".")[0] for name in wheel.imports}))


def _fetched(requirement: str, context: Context, where: Location | None) -> Distribution:
    folder = pip_packages([requirement], ["--no-deps"], context, where)
    return next(iter(distributions(path=[str(folder)])))


def _contents(package: Package, context: Context) -> Contents:
    if package.wheel is None:
        found = installed.named(package.name)
        if package.fetched_for:
            found = _fetched(package.fetched_for, context, None)
        assert found
        files = installed.without_native_code(files_of(found), found)
    elif (path := download(package.wheel, context)).suffix == ".whl":
        found = next(iter(distributions(path=[str(path)])))
        files = files_of(found)
    else:
        with zipfile.ZipFile(path) as archive:
            return Contents({f"/usr/lib/{name}": archive.read(name) for name in archive.namelist()})
    return Contents(for_running(files), {f"licences/{package.name}.txt": licence_of(found)})
