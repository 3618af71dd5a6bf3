"""An app as Shinylive wants it, for its export and for the "Edit in Shinylive" link."""

import base64
import json
from pathlib import Path

from coursesite.runtime import Program
from coursesite.tools.python_source import parse_python
from coursesite.widgets.block import APP, Block

_EDITOR = "https://shinylive.io/py/editor/#code="
_LONGEST_ADDRESS = 2_000_000  # Chromium's limit.
_PREAMBLE = Path(__file__).parent / "inside/shinylive_preamble.py"


def portable_files(block: Block, program: Program) -> dict[str, bytes]:
    """Every file of the app, with the one that the editor should open first."""
    files = {path: program.files[path].content for path in (*block.files, *sorted(program.files))}
    if not block.is_app:
        return files
    if files.keys() - {APP, "requirements.txt"}:
        files[APP] = _with_preamble(files[APP])
    # Shinylive looks for imports only in the files at the top.
    top = b"".join(content for path, content in files.items() if "/" not in path)
    owners = {"numpy": ["numpy"], **program.packages.direct}
    unseen = [
        owner
        for module in sorted(program.outside)
        if module != "numpy" or b"import numpy" not in top
        for owner in owners.get(module, [])
    ]
    unseen += [text for text, where in block.requirements.items() if where == block.where]
    if unseen:
        listed = files.get("requirements.txt", b"").decode().splitlines()
        files["requirements.txt"] = "\n".join(dict.fromkeys([*listed, *unseen, ""])).encode()
    return {APP: files[APP], **files}


def as_json(files: dict[str, bytes]) -> str:
    return json.dumps([{"name": path, **_typed(content)} for path, content in files.items()])


def edit_link(files: dict[str, bytes]) -> str:
    """Nothing when the app is too large for an address."""
    from lzstring import LZString

    if sum(map(len, files.values())) > 2 * _LONGEST_ADDRESS:
        return ""
    link = _EDITOR + LZString.compressToEncodedURIComponent(as_json(files))
    return link if len(link) <= _LONGEST_ADDRESS else ""


def _typed(content: bytes) -> dict[str, str]:
    try:
        return {"content": content.decode(), "type": "text"}
    except UnicodeDecodeError:
        return {"content": base64.b64encode(content).decode(), "type": "binary"}


def _with_preamble(app: bytes) -> bytes:
    future = [n for n in parse_python(app).body if getattr(n, "module", None) == "__future__"]
    lines, end = app.splitlines(keepends=True), future[-1].end_lineno if future else 0
    return b"".join([*lines[:end], _PREAMBLE.read_bytes(), b"\n", *lines[end:]])
