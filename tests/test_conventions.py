"""Imports go one way, and the code in pages is linted like the rest."""

import ast
import re
import subprocess
import sys

import pytest

from coursesite.execution.script import Script
from coursesite.reading.course import read_course
from coursesite.reading.markdown import Code, parse, rewrite, walk
from support import ROOT

pytestmark = pytest.mark.unit

# A part of coursesite may import only those before it.
LAYERS = [
    *("errors", "cache", "fingerprints", "language", "tools", "reading", "context", "runtime"),
    *("widgets", "labs", "visibility", "execution", "rendering", "assembly", "drafts"),
    *("preparation", "build", "hooks", "grading", "preview", "commands", "cli", "__main__"),
]
MAY_IMPORT = {
    "causalstats": set(),
    "labkit": set(),
    "coursesite": {"labkit"},
    "lessons": {"causalstats", "labkit"},
}


def imports_under(folder):
    for path in sorted((ROOT / "code" / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert node.level <= 1, f"{path} imports from a parent by a relative name"
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_packages_import_one_way(package):
    used = {name.split(".")[0] for _, name in imports_under(package)}
    assert used & MAY_IMPORT.keys() <= {package} | MAY_IMPORT[package]


def test_the_stages_of_a_build_import_one_way():
    for path, name in imports_under("coursesite"):
        if name.startswith("coursesite."):
            own = path.relative_to(ROOT / "code/coursesite").parts[0].removesuffix(".py")
            assert LAYERS.index(name.split(".")[1]) <= LAYERS.index(own), f"{path} imports {name}"


PAGES = [
    pytest.param(page, id=page.path)
    for root in (ROOT, ROOT / "code/coursesite/starter")
    for page in read_course(root).pages
    if not page.is_lab  # The labs' tests lint them, with their solutions filled in.
]


@pytest.mark.parametrize("page", PAGES)
def test_ruff_passes_the_code_in_pages(page):
    def is_app(node):
        return isinstance(node, Code) and node.engine == "shinylive-python"

    nodes = parse(page.lines)
    steps = Script(rewrite(nodes, lambda node: [] if is_app(node) else None), {}).steps
    chunks = "\n".join(f"({s.code})  # noqa: E501, UP034" if s.inline else s.code for s in steps)
    # A page imports where it needs to, and a chunk ends with the value that it shows.
    command = [sys.executable, "-m", "ruff", "check", "--ignore=E402,B018,I001,RUF100,W292", "-"]
    apps = [f"{node.source}\n__all__ = ['app']" for node in walk(nodes) if is_app(node)]
    for script in [chunks, *apps]:
        code = re.sub(r"(?m)^#\|.*\n", "", script)
        result = subprocess.run(
            command, input=code, cwd=ROOT, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, result.stdout


def test_python_is_parsed_by_one_thread_at_a_time():
    def parses(path):
        calls = (n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Call))
        return any(ast.unparse(call.func) == "ast.parse" for call in calls)

    parsing = [path.name for path in (ROOT / "code/coursesite").rglob("*.py") if parses(path)]
    assert parsing == ["python_source.py"]


def test_no_style_has_the_whole_page_styled_again_at_every_keystroke():
    of_any_element = re.compile(r"(\b(body|html)(:not\()?|[\s,]):has\(")
    sheets = [*(ROOT / "code").rglob("*.css"), *(ROOT / "code").rglob("*.scss")]
    assert sheets
    assert not [path.name for path in sheets if of_any_element.search(path.read_text("utf-8"))]
