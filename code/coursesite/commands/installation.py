"""How this tool was installed, and how a new course's workflow can install the same."""

import base64
import hashlib
import io
import json
import re
import tomllib
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from coursesite.fingerprints import PACKAGE, files_under

_PINS = "coursesite/pins.txt"
_EXAMPLE = "coursesite/example/"
_PACKAGES = ("coursesite", "causalstats", "labkit")


def read_folder(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_under(folder)}


def example_files() -> dict[str, bytes]:
    files = _installed_files().items()
    return {name.removeprefix(_EXAMPLE): data for name, data in files if name.startswith(_EXAMPLE)}


def requirement_files() -> dict[str, bytes]:
    """The tool's git commit if it came from a server; otherwise a wheel of it."""
    installed, tool = _installed_files(), distribution("coursesite")
    pins = re.findall(rb"(?m)^\w[^\\\r\n]*[^\\\s]", installed[_PINS])
    files = {"tools/constraints.txt": b"\n".join(pins) + b"\n"}
    origin = json.loads(tool.read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and origin["url"].startswith("https://"):
        requirement = f"coursesite @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    else:
        requirement = f"./tools/coursesite-{tool.version}-py3-none-any.whl"
        files[requirement.removeprefix("./")] = _wheel(installed)
    return files | {"requirements.txt": f"-c tools/constraints.txt\n{requirement}\n".encode()}


def _installed_files() -> dict[str, bytes]:
    """As a wheel holds them. In a checkout, pyproject.toml says which files it would add."""
    places = {name: PACKAGE.with_name(name) for name in _PACKAGES}
    if (
        PACKAGE.parent.name == "code"
        and (project := PACKAGE.parents[1] / "pyproject.toml").exists()
    ):
        wheel = tomllib.loads(project.read_text("utf-8"))["tool"]["hatch"]["build"]["targets"][
            "wheel"
        ]
        places |= {name: project.parent / path for path, name in wheel["force-include"].items()}
    files = {name: path.read_bytes() for name, path in places.items() if path.is_file()}
    for name, path in places.items():
        files |= {f"{name}/{inner}": content for inner, content in read_folder(path).items()}
    return files


def _wheel(files: dict[str, bytes]) -> bytes:
    tool = distribution("coursesite")
    info = f"coursesite-{tool.version}.dist-info"
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files = files | {f"{info}/{name}": (tool.read_text(name) or "").encode()}
    record = ""
    for name, content in files.items():
        checksum = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        record += f'"{name}",sha256={checksum.decode()},{len(content)}\n'
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return buffer.getvalue()
