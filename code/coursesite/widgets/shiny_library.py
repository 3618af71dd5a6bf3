"""Shiny for the bundled runtime: its Python, from the build's environment, and its scripts."""

import re
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path

from coursesite.cache import Record, digest, digest_bytes
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.runtime import Library
from coursesite.runtime.distributions import files_of, licence_of, read
from coursesite.runtime.edits import edited
from coursesite.runtime.libraries import Contents
from coursesite.runtime.pyodide import PYTHON
from coursesite.runtime.versions import SITE_PACKAGES
from coursesite.tools.bundler import FOLDER

HERE = Path(__file__).parent
_PACKAGES = {
    "shiny": "shiny",
    "htmltools": "htmltools",
    "starlette": "starlette",
    "anyio": "anyio",
    "idna": "idna",
    "packaging": "packaging",
    "typing_extensions": "typing-extensions",
    "markdown_it": "markdown-it-py",
    "mdit_py_plugins": "mdit-py-plugins",
    "mdurl": "mdurl",
    "linkify_it": "linkify-it-py",
}
_NOTICE = "licences/shiny-front-end.txt"
_FOR_SERVERS_ONLY = re.compile(r"shiny/(templates|playwright|pytest|testserver|_main|run|api-)")
_FRONT_END = re.compile(r"shiny/www/(.+\.(?:js|css|svg|png))")
_UNUSED_FRONT_END = re.compile(
    r"/(sass|scss|fonts|chat|markdown-stream|brand|highlight|busy-indicators)/"
    r"|font\.css|showcase|autoreload|shiny\.min\.js"
)


def _contents(context: Context) -> Contents:
    modules = {path.name: path.read_bytes() for path in (HERE / "inside").glob("course_*.py")}
    licences = {}
    for name in _PACKAGES.values():
        modules |= files_of(distribution(name), suffix=".py")
        licences[f"licences/{name}.txt"] = licence_of(distribution(name))
    kept = {
        path: text
        for path, text in edited("shiny", modules).items()
        if not _FOR_SERVERS_ONLY.match(path)
    }
    return Contents({f"{SITE_PACKAGES}/{path}": text for path, text in kept.items()}, licences)


@cache
def _version() -> str:
    versions = [version(name) for name in _PACKAGES.values()]
    return digest(of_tool("widgets/inside"), Path(__file__).read_bytes(), versions)


SHINY = Library(
    "shiny", _PACKAGES, _contents, _version, ("course_shiny_browser", "course_shiny"), (PYTHON,)
)


def front_end(context: Context) -> Record[str]:
    """Shiny's scripts and styles, in the folder that `data` names. A frame loads those it uses."""

    def collect() -> Record[str]:
        shiny = distribution("shiny")
        paths = [path.as_posix() for path in shiny.files or []]
        files = {
            match[1]: read(shiny, path)
            for path in paths
            if (match := _FRONT_END.fullmatch(path)) and not _UNUSED_FRONT_END.search(path)
        }
        files["shared/shiny.js"] = read(shiny, "shiny/www/shared/shiny.min.js")
        # A widget takes the page's font, so Bootstrap's would only hold up the first picture.
        styles = "shared/bootstrap/bootstrap.min.css"
        files[styles] = re.sub(rb'@import url\("font.css"\);|@font-face\{.*?\}', b"", files[styles])
        folder = f"{FOLDER}/shiny-{digest({p: digest_bytes(c) for p, c in files.items()})[:12]}"
        site = {f"{folder}/{path}": content for path, content in files.items()}
        site["licences/shiny.txt"] = licence_of(shiny)
        site[_NOTICE] = (HERE / _NOTICE).read_bytes()
        return Record(folder, {path: context.cache.put(content) for path, content in site.items()})

    key = digest("front end", context.packages, of_tool("widgets"))
    return context.cache.remember(key, collect, str)
