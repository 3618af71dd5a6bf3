"""`python -m benchmarks.any_course FOLDER`: any Quarto project, moved in, beside Quarto."""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.__main__ import row
from benchmarks.courses import COURSE, seconds
from benchmarks.figures import Figure
from coursesite.reading.course import read_course
from coursesite.tools.quarto import find_quarto, user_cache


def run(source: Path) -> list[Figure]:
    """Works on two copies. The edit is to the longest page without code."""
    commands = {"ours": [*COURSE, "build"], "plain": [find_quarto().executable, "render"]}
    times: dict[str, list[float]] = {"cold": [], "one word changed": [], "nothing changed": []}
    with TemporaryDirectory() as folder:
        for name in commands:
            shutil.copytree(source, Path(folder, name), ignore=shutil.ignore_patterns(".*"))
        seconds([*COURSE, "init"], Path(folder, "ours"))
        pages = read_course(Path(folder, "ours")).pages
        texts = {
            page.path: (source / page.path).read_bytes()
            for page in pages
            if (source / page.path).exists()
        }
        prose = [
            path for path, text in texts.items() if path.endswith("md") and b"```{" not in text
        ]
        edited = max(prose, key=lambda path: len(texts[path]))
        # Cold means that our compiled themes are gone too.
        shutil.rmtree(user_cache() / "stylesheets", ignore_errors=True)
        for name, command in commands.items():
            root = Path(folder, name)
            times["cold"].append(seconds(command, root))
            (root / edited).write_bytes(texts[edited] + f"\n\nword{time.time_ns()}\n".encode())
            times["one word changed"].append(seconds(command, root))
            times["nothing changed"].append(seconds(command, root))
    size = f"{len(pages)} pages moved in"
    return [
        Figure(f"Build, {size}, {case}", ours, plain, "quarto render")
        for case, (ours, plain) in times.items()
    ]


if __name__ == "__main__":
    print("\n".join(map(row, run(Path(sys.argv[1])))))
