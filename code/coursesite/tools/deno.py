"""The programs that come with Quarto: Deno, esbuild and Typst."""

import os
import platform
import shutil
from pathlib import Path

from coursesite.errors import CourseError
from coursesite.tools.quarto import find_quarto


def deno_environment(folder: Path) -> dict[str, str]:
    """For a run that keeps its cache in `folder`, and whose output may go into an error."""
    variables = {"DENO_DIR": str(folder / "cache"), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
    variables["DENO_TLS_CA_STORE"] = os.environ.get("DENO_TLS_CA_STORE", "mozilla,system")
    return {**os.environ, **variables}


def quarto_tool(tool: str) -> str:
    """A program that comes with Quarto, found as its launcher does. `quarto run` is slower."""
    quarto, variable = find_quarto(), f"QUARTO_{tool.upper()}"
    tools = Path(quarto.executable).resolve().parent / "tools"
    native = "aarch64" if platform.machine().lower() in ("arm64", "aarch64") else "x86_64"
    folders = os.pathsep.join(str(tools / name) for name in (native, "x86_64", ""))
    found = quarto.environment.get(variable) or shutil.which(tool, path=folders)
    if not found:
        raise CourseError(f"Quarto's {tool} is not in {tools}. Name its file in {variable}.")
    return found
