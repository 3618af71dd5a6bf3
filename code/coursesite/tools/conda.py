"""`python -m coursesite.tools.conda SPEC PREFIX` installs one conda-forge package.

It leaves the variables that the package's activation scripts set in PREFIX/variables.json.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import rattler
from rattler.shell import ActivationVariables, Shell, activate

from coursesite.tools.processes import run

_PRINT_VARIABLES = f'"{sys.executable}" -c "import json, os; print(json.dumps(dict(os.environ)))"'


async def install(spec: str, prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    packages = prefix.parent / "conda"
    gateway = rattler.Gateway(cache_dir=packages / "index", show_progress=True)
    records = await rattler.solve(["conda-forge"], [spec], gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=packages)


def activation_variables(prefix: Path) -> dict[str, str]:
    shell, runner = (Shell.cmd_exe, ["cmd", "/c"]) if os.name == "nt" else (Shell.bash, ["bash"])
    script = prefix / "print-variables.bat"
    activation = activate(prefix, ActivationVariables(None, []), shell).script
    script.write_text(f"{activation}\n{_PRINT_VARIABLES}\n", encoding="utf-8")
    printed = run([*runner, script]).output.splitlines()[-1]
    wanted = ("QUARTO", "DENO", "TYPST", "PATH")
    return {name: value for name, value in json.loads(printed).items() if name.startswith(wanted)}


if __name__ == "__main__":
    target = Path(sys.argv[2])
    try:
        asyncio.run(install(sys.argv[1], target))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))
    (target / "variables.json").write_text(json.dumps(activation_variables(target)))
