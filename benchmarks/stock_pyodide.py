"""A baseline: Pyodide's own files from its package, loading whole wheels."""

import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from coursesite.context import Context
from coursesite.runtime import Program
from coursesite.runtime.distributions import files_of
from coursesite.runtime.pyodide import NUMPY, numpy_wheel, pyodide_files
from coursesite.runtime.versions import PYODIDE
from coursesite.runtime.wheels import download

STOCK = Path(__file__).parent / "stock"
ANSWERED = "html.answered"
"""Matches in index.html once the code has run."""


def write_stock_site(
    site: Path,
    code: str,
    program: Program,
    packages: Mapping[str, Mapping[str, bytes]],
    context: Context,
) -> None:
    """index.html runs `code` after loading the program's wheels and `packages` (name -> files)."""
    shutil.copytree(STOCK, site, dirs_exist_ok=True)
    for name, content in pyodide_files(PYODIDE, context).items():
        (site / name).write_bytes(content)
    wheels = []
    for package in program.packages.found.values():
        if package.wheel:
            shutil.copy(download(package.wheel, context), site)
            wheels.append(package.wheel.file_name)
    numpy = {"numpy": files_of(numpy_wheel(context))} if NUMPY in program.libraries else {}
    for name, files in {**numpy, **packages}.items():
        name = name.replace("-", "_")
        wheels.append(f"{name}-1-py3-none-any.whl")
        with zipfile.ZipFile(site / wheels[-1], "w", zipfile.ZIP_DEFLATED) as wheel:
            for path, content in files.items():
                wheel.writestr(path, content)
            if not any(".dist-info/" in path for path in files):
                wheel.writestr(f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
    (site / "job.json").write_text(json.dumps({"wheels": wheels, "code": code}), encoding="utf-8")
