"""Runs a project's own `pre-render` scripts, which may write pages and data."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Event

from coursesite.reading.notices import HOOKS
from coursesite.reading.settings import read_settings
from coursesite.tools.processes import TimedOut, run
from coursesite.tools.quarto import find_quarto

_BY_QUARTO = (".r", ".ts", ".js", ".lua")


def run_pre_render(root: Path, say: Callable[[str], None], stop: Event) -> None:
    if "QUARTO_PROJECT_OUTPUT_DIR" in os.environ:
        return  # Quarto called us, and it runs them itself.
    settings = read_settings(root)
    for value in settings.layers.items("project", "pre-render"):
        if value.text() in HOOKS:
            continue
        say(f"run     {value.text()}: it is a pre-render script")
        quarto = find_quarto()
        environment = quarto.environment | {
            "QUARTO_PROJECT_DIR": str(root),
            "QUARTO_PROJECT_OUTPUT_DIR": settings.output_dir,
            "QUARTO_PROJECT_RENDER_ALL": "1",
            "QUARTO_PROFILE": ",".join(settings.profiles),
        }
        try:
            command = shlex.split(value.text())
            if command[0].lower().endswith(".py"):
                command = [sys.executable, *command]
            elif command[0].lower().endswith(_BY_QUARTO):
                command = [quarto.executable, "run", *command]
            elif (root / command[0]).is_file():
                command[0] = str(root / command[0])
            done = run(
                command,
                stop=stop,
                seconds=settings.time_limit,
                folder=root,
                environment=environment,
            )
        except TimedOut:
            raise value.error("This script took too long. Raise 'course: time-limit'.") from None
        except (OSError, ValueError) as error:
            raise value.error(f"This script could not start: {error}") from None
        if done.code:
            raise value.error(f"This script failed:\n{done.log.strip()[-2000:]}")
