"""The Python and NumPy of the browser."""

import io
import json
import sys
import zipfile
from importlib import resources
from importlib.metadata import Distribution, distributions

from coursesite.context import Context
from coursesite.runtime import versions
from coursesite.runtime.deno import BROWSER
from coursesite.runtime.distributions import files_of, for_running, licence_of
from coursesite.runtime.downloads import FOR_BROWSER, pip_packages
from coursesite.runtime.edits import edited
from coursesite.runtime.glue import with_names_in_a_loop
from coursesite.runtime.launch import Download, Engine
from coursesite.runtime.libraries import Contents, Library
from coursesite.tools.bundler import FOLDER, hashed_name
from coursesite.tools.npm import Pins

LICENCES = BROWSER.parent / "licences"
_NOT_IN_PYODIDE = "curses dbm ensurepip grp idlelib lib2to3 pwd resource tkinter turtle venv winreg"
_NEWER_THAN_THE_BUILD = "annotationlib compression"
_ONLY_FOR_NUMPY_DEVELOPERS = ("/_pyinstaller/", "/_examples/", "conftest")


def pyodide_files(pins: Pins, context: Context) -> dict[str, bytes]:
    files = {p.removeprefix("pyodide/"): content for p, content in pins.files(context.say).items()}
    built_for = json.loads(files["pyodide-lock.json"])["info"]
    assert built_for["abi_version"] == versions.ABI, built_for
    assert built_for["python"].startswith(f"{versions.PYTHON}."), built_for
    return files


def numpy_wheel(context: Context) -> Distribution:
    pin = f"numpy=={versions.NUMPY} --hash=sha256:{versions.NUMPY_DIGEST}"
    [numpy] = distributions(path=[str(pip_packages([pin], FOR_BROWSER, context))])
    return numpy


def _python(context: Context) -> Contents:
    package = edited("pyodide", pyodide_files(versions.PYODIDE, context))
    with zipfile.ZipFile(io.BytesIO(package["python_stdlib.zip"])) as archive:
        names = [name for name in archive.namelist() if name.endswith(".py")]
        standard = edited("stdlib", {name: archive.read(name) for name in names})
    standard |= {path.name: path.read_bytes() for path in BROWSER.glob("*.py")}
    site_files = {f"licences/{path.name}": path.read_bytes() for path in LICENCES.iterdir()}

    def publish(name: str, content: bytes) -> Download:
        site_files[f"{FOLDER}/{hashed_name(name, content)}"] = content
        return Download(hashed_name(name, content), len(content))

    engine = Engine(
        wasm=publish("pyodide.wasm", package["pyodide.asm.wasm"]),
        glue=publish("pyodide-glue.js", with_names_in_a_loop(package["pyodide.asm.mjs"])),
        loader=publish("pyodide.js", package["pyodide.mjs"]),
    )
    files = {f"{versions.STDLIB}/{path}": content for path, content in standard.items()}
    # pandas asks for this zone as it is imported, and without it unpacks an archive of them all.
    files["/usr/share/zoneinfo/UTC"] = (resources.files("tzdata") / "zoneinfo/UTC").read_bytes()
    return Contents(files, site_files, engine)


def _numpy(context: Context) -> Contents:
    wheel = numpy_wheel(context)
    files = {
        path: content
        for path, content in for_running(edited("numpy", files_of(wheel))).items()
        if not any(sign in path for sign in _ONLY_FOR_NUMPY_DEVELOPERS)
    }
    return Contents(files, {"licences/numpy.txt": licence_of(wheel)})


_STANDARD = sys.stdlib_module_names - set(_NOT_IN_PYODIDE.split())
PYTHON = Library(
    "python",
    _STANDARD | {*_NEWER_THAN_THE_BUILD.split(), "course_runtime", "pyodide", "pyodide_js", "js"},
    _python,
    imports=("course_runtime",),
)
NUMPY = Library("numpy", {"numpy"}, _numpy, imports=("numpy", "numpy.random"), needs=(PYTHON,))
