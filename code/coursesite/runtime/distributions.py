"""Reads installed packages, and tells which of them can run in the browser as they are."""

import re
from collections.abc import Iterator
from importlib import metadata
from importlib.metadata import Distribution
from typing import TYPE_CHECKING

from coursesite.runtime.versions import PYTHON, SITE_PACKAGES

if TYPE_CHECKING:
    from packaging.requirements import Requirement

_BROWSER = {
    "python_version": PYTHON,
    "python_full_version": f"{PYTHON}.0",
    "sys_platform": "emscripten",
    "platform_system": "Emscripten",
    "platform_machine": "wasm32",
    "os_name": "posix",
}
_LICENCE = re.compile(r"\.dist-info/(licenses/|(LICEN[CS]E|COPYING|NOTICE))", re.IGNORECASE)
_WRITTEN_BY_INSTALLERS = re.compile(r"\.dist-info/(?!METADATA$|entry_points\.txt$)")
_ONLY_FOR_DEVELOPERS = re.compile(r"/tests/|\.(a|c|cpp|h|hpp|pxd|pxi|pyx|tp)$|(?<!__init__)\.pyi$")
# Their extensions only make them faster.
_FALL_BACK_TO_PYTHON = {"markupsafe", "wrapt"}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def read(distribution: Distribution, path: str) -> bytes:
    """Works inside a wheel too."""
    return distribution.locate_file(path).read_bytes()  # type: ignore[attr-defined, unused-ignore]


def files_of(distribution: Distribution, suffix: str = "") -> dict[str, bytes]:
    """Its own files, without any that depend on where or how it was installed."""
    paths = (path for path in _paths(distribution) if path.endswith(suffix) and _is_own(path))
    return {path: read(distribution, path) for path in paths}


def licence_of(distribution: Distribution) -> bytes:
    about = distribution.metadata
    terms = (about.get_all("License-Expression") or about.get_all("License") or [""])[0]
    parts = [f"{about['Name']} {about['Version']}\n{terms}".encode()]
    for path in filter(_LICENCE.search, _paths(distribution)):
        parts.append(read(distribution, path))
    return b"\n\n".join(parts)


def for_running(files: dict[str, bytes]) -> dict[str, bytes]:
    """A wheel's files by their path in the browser, without its tests and the sources of its C."""
    return {
        f"{SITE_PACKAGES}/{path}": content
        for path, content in files.items()
        if not _ONLY_FOR_DEVELOPERS.search(path)
    }


def runs_in_browser(distribution: Distribution) -> bool:
    tags = re.findall(r"^Tag: (\S+)", distribution.read_text("WHEEL") or "", re.MULTILINE)
    portable = any(tag.endswith(("-any", "_wasm32")) for tag in tags)
    return portable or canonical(distribution.name) in _FALL_BACK_TO_PYTHON


def without_native_code(files: dict[str, bytes], distribution: Distribution) -> dict[str, bytes]:
    if canonical(distribution.name) not in _FALL_BACK_TO_PYTHON:
        return files
    return {path: content for path, content in files.items() if not path.endswith((".so", ".pyd"))}


def modules_of(distribution: Distribution) -> tuple[str, ...]:
    """Those at the top level."""
    paths = (path for path in _paths(distribution) if path.endswith((".py", ".so", ".pyd")))
    tops = {path.partition("/")[0] if "/" in path else path.partition(".")[0] for path in paths}
    return tuple(sorted(filter(str.isidentifier, tops)))


def digests_of(distribution: Distribution) -> list[tuple[str, str]]:
    kept = (file for file in distribution.files or [] if _is_own(file.as_posix()))
    return sorted((file.as_posix(), file.hash.value) for file in kept if file.hash)


def named(name: str) -> Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def satisfying(wanted: "Requirement") -> Distribution | None:
    found = None if wanted.url else named(wanted.name)
    return found if found and wanted.specifier.contains(found.version, True) else None


def providing(module: str) -> list[str]:
    """The names of the installed packages that hold a top-level module."""
    listed = re.compile(rf"^{re.escape(module)}(/|\.py,|\.[^/,]*(so|pyd),)", re.MULTILINE)
    found = (d for d in metadata.distributions() if listed.search(d.read_text("RECORD") or ""))
    return sorted({distribution.name for distribution in found})


def needs(distribution: Distribution, wanted: "Requirement") -> Iterator[str]:
    """Its requirements in the browser, with those of the extras that are wanted."""
    from packaging.requirements import Requirement

    for need in map(Requirement, distribution.requires or []):
        marker, need.marker = need.marker, None
        settings = ({**_BROWSER, "extra": extra} for extra in ("", *wanted.extras))
        if not marker or any(map(marker.evaluate, settings)):
            yield str(need)


def _is_own(path: str) -> bool:
    outside = path.startswith(("..", "/"))
    return not (outside or path.endswith(".pyc") or _WRITTEN_BY_INSTALLERS.search(path))


def _paths(distribution: Distribution) -> list[str]:
    return sorted(path.as_posix() for path in distribution.files or [])
