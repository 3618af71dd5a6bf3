"""Makes small courses and runs the real command on them."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from coursesite.build import Request, begin
from coursesite.errors import Problems
from coursesite.preparation import prepare

ROOT = Path(__file__).parent.parent
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="9"><desc>{}</desc></svg>'
SETTINGS = """\
project:
  type: website
  pre-render: course hook before
  post-render: course hook after
metadata-files: [.course/quarto.yml]
course:
  title: Test course
"""
SHIFTS = """window.shifted = 0;
new PerformanceObserver((list) => list.getEntries().forEach((entry) => (shifted += entry.value)))
  .observe({ type: "layout-shift", buffered: true });
// The page gives up waiting for a widget's size after two seconds, which a busy machine may need.
const later = setTimeout;
window.setTimeout = (action, wait, ...rest) => later(action, wait >= 2000 ? 1e5 : wait, ...rest);"""


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return root


def make_course(root, files):
    return write(root, {"_quarto.yml": SETTINGS, "index.qmd": "---\ntitle: Home\n---\n", **files})


def course(root, *arguments, **options):
    """Runs `course ARGUMENTS`. Output and errors come back together, in `stdout`."""
    return subprocess.run(
        [sys.executable, "-m", "coursesite", *arguments],
        cwd=root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        **options,
    )


def built(root, *arguments):
    result = course(root, "build", *arguments)
    assert result.returncode == 0, result.stdout
    return result.stdout


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def prepared(root, **options):
    """A course up to the point where Quarto starts: its documents by path, and the progress."""
    said, problems = [], Problems()
    edition, context = begin(Request(root, say=said.append, **options))
    result = prepare(edition, edition.pages, context, problems)
    problems.stop_if_any()
    return {document.page.path: document for document in result.documents}, "\n".join(said)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, encoding="utf-8")
