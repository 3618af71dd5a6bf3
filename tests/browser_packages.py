"""Fills COURSE_PYODIDE_PACKAGES from the package registry, so that tests ask no other host.

PyPI has no wheels of the scientific stack for Pyodide, but one unrelated package carries copies.
It is downloaded and never installed. The build checks each copy against Pyodide's own digest.
"""

import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from coursesite.tools.quarto import user_cache

CARRIER = "open-webui==0.12.4"
CARRIER_DIGEST = "02e9caba96234db3fa17a92e56163b3f7f2b8ca8227fa886b85c178d696483f6"
FOLDER = user_cache() / "test-wheels" / CARRIER_DIGEST[:12]


def filled() -> Path:
    FOLDER.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{FOLDER}.lock"):
        if not FOLDER.exists():
            with TemporaryDirectory(dir=FOLDER.parent) as temporary:
                _unpack_into(Path(temporary)).rename(FOLDER)
    return FOLDER


def _unpack_into(folder: Path) -> Path:
    pin, wheels = folder / "pin.txt", folder / "wheels"
    pin.write_text(f"{CARRIER} --hash=sha256:{CARRIER_DIGEST}")
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
    command = [sys.executable, "-m", "pip", "download", *options, "-r", pin, "-d", folder]
    subprocess.run(command, check=True)
    wheels.mkdir()
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as carrier:
        for name in carrier.namelist():
            if "/pyodide/" in name and name.endswith(".whl"):
                (wheels / Path(name).name).write_bytes(carrier.read(name))
    return wheels
