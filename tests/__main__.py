"""`python run.py test`: lint, types and the first tier of tests. `--slow` runs the second.

Any other arguments go to pytest, which then runs alone and on both tiers.
"""

import os
import subprocess
import sys

from coursesite.errors import CourseError
from coursesite.tools.browser import find_chromium
from coursesite.tools.processes import WORKERS
from coursesite.tools.quarto import find_quarto

try:
    find_quarto()
    find_chromium()
except CourseError as error:
    sys.exit(str(error))

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start the command many times.
arguments = sys.argv[1:]
steps = []
if not arguments:
    steps = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]
    arguments = ["-m", "not slow and not shinylive"]
elif "--slow" in arguments:
    arguments.remove("--slow")
    arguments += ["-m", "slow and not shinylive"]
steps.append(["pytest", f"--numprocesses={WORKERS}", "--dist=loadfile", *arguments])
codes = [subprocess.run([sys.executable, "-m", *step]).returncode for step in steps]
sys.exit(any(codes))
