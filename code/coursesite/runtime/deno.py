"""Runs the browser's worker script in the Deno that comes with Quarto."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from coursesite.errors import Location
from coursesite.runtime.process import Child
from coursesite.tools.deno import deno_environment, quarto_tool

BROWSER = Path(__file__).parent / "browser"


@contextmanager
def worker(
    files: Mapping[str, Path | bytes], time_limit: float, where: Location | None
) -> Iterator[Child]:
    """`files` are what the worker can download, by name."""
    with tempfile.TemporaryDirectory(prefix="course-python-") as temporary:
        folder = Path(temporary).resolve()
        paths = {}
        for name, content in files.items():
            # Deno imports a script only under a script's name.
            if isinstance(content, Path) and not name.endswith(".js"):
                paths[name] = str(content.resolve())
            else:
                paths[name] = str(folder / name)
                script = content.read_bytes() if isinstance(content, Path) else content
                (folder / name).write_bytes(script)
        (folder / "paths.json").write_text(json.dumps(paths), encoding="utf-8")
        for name in ("deno.js", "worker.js"):
            shutil.copy(BROWSER / name, folder)
        command = [
            quarto_tool("deno"),
            "run",
            "--no-config",
            "--no-lock",
            "--no-code-cache",
            "--no-prompt",
        ]
        command += ["--allow-read", "--location=http://localhost/"]
        # A short run never earns back the optimizing of any but the hottest functions.
        command += ["--v8-flags=--wasm-tiering-budget=1000000000", "deno.js"]
        environment = deno_environment(folder) | {"TZ": "UTC"}
        with closing(Child(command, folder, environment, time_limit, where)) as child:
            yield child
