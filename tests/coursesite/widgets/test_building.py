import gzip
import html
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import shinylive
from benchmarks.plain_site import expand_text, raw_text
from pypdf import PdfReader

from coursesite.cache import Cache
from coursesite.context import Runtime
from coursesite.errors import CourseError
from coursesite.tools.deno import quarto_tool
from support import ROOT, write

pytestmark = pytest.mark.slow
APP = """```{shinylive-python}
from shiny.express import render
%s
```"""


def contents(expanded, context, pattern=""):
    files = {p: context.cache.read(b) for p, b in expanded.files.items() if re.search(pattern, p)}
    return {p: gzip.decompress(c) if p.endswith(".pack") else c for p, c in files.items()}


def frame_text(expanded, context):
    return b"".join(contents(expanded, context, "^widgets/.*index.html").values()).decode()


def test_only_imported_and_declared_files_are_bundled(gallery):
    everything = b"".join(contents(gallery.expanded("pair"), gallery.context).values())
    assert b"BASE = 3" in everything and b"age\n41" in everything
    for absent in ("NEVER-IMPORTED", "UNDECLARED-DATA", gallery.context.root, sys.prefix):
        assert str(absent).encode() not in everything


def test_runtime_files_are_named_by_content_and_licensed(gallery):
    files = gallery.expanded("pair").files
    assert [p for p in files if not re.search(r"^licences/|[-/][0-9a-fA-Z]{8,12}[./]", p)] == []
    # A deploy keeps the last one's runtime/, so nothing of the course may be there.
    runtime = contents(gallery.expanded("pair"), gallery.context, "^runtime/")
    assert not any(b"age\n41" in content for content in runtime.values())
    for name in [
        "pyodide",
        "cpython",
        "numpy",
        "shiny",
        "shiny-front-end",
        "htmltools",
        "starlette",
    ]:
        assert len(gallery.context.cache.read(files[f"licences/{name}.txt"])) > 500


def test_edit_link_carries_the_whole_source(gallery):
    container = raw_text(gallery.expanded("pair"), "html")[0]
    link = html.unescape(re.search(r'href="(https://shinylive.io[^"]+)"', container)[1])
    files = {file["name"]: file["content"] for file in shinylive.url_decode(link)._bundle}
    assert next(iter(files)) == "app.py"
    assert set(files) - {"app.py", "helper.py", "later.py", "data/é ages.csv"} == {
        f"study/{name}.py" for name in ("__init__", "base", "parts/__init__", "parts/scale")
    }
    assert files["data/é ages.csv"] == "age\n41\n"


def test_pdf_has_the_picture_and_the_settings(gallery, tmp_path):
    parts = [part for n in ("pair", "controls") for part in raw_text(gallery.expanded(n), "typst")]
    (tmp_path / "a.typ").write_text("\n".join(parts), encoding="utf-8")
    subprocess.run([quarto_tool("typst"), "compile", tmp_path / "a.typ"], check=True)
    text = " ".join(" ".join(p.extract_text() for p in PdfReader(tmp_path / "a.pdf").pages).split())
    mean = np.random.default_rng(0).normal(size=100).mean()
    for expected in (f"100 {mean:.6f}", "a−b", "Sample size: 100", "Whole: $2,000", "on view"):
        assert expected in text
    assert 'Text: </script> "#$[x]' in text and "Select: Queue" in text
    assert "second tab" not in text and "was hidden" not in text


def test_a_clean_build_gives_the_same_bytes(gallery, tmp_path):
    clean = replace(gallery.context, cache=Cache(tmp_path))
    assert expand_text(gallery.source("controls"), clean) == gallery.expanded("controls")


def test_an_unchanged_widget_runs_and_imports_nothing(gallery):
    gallery.expanded("pair")
    script = f"""
import subprocess, sys
from pathlib import Path
from benchmarks.plain_site import expand_text
from coursesite.cache import Cache
from coursesite.context import Context
subprocess.Popen = None
root = Path({str(gallery.context.root)!r})
context = Context(root, Cache(root / ".course/cache"), {gallery.context.packages!r})
expand_text({gallery.source("pair")!r}, context)
print(sorted({{"shiny", "shinylive", "numpy", "lxml"}} & set(sys.modules)))
"""
    assert subprocess.check_output(
        [sys.executable, "-"], input=script.encode(), cwd=ROOT
    ).split() == [b"[]"]


def test_a_changed_module_or_data_file_is_never_stale(warm):
    body = "from study import K\n@render.text\ndef t(): return f'<{K}' + open('d.txt').read()"
    source = (APP % body).replace("\n", "\n#| data: d.txt\n", 1)
    for k, data in [(1, "a"), (2, "a"), (2, "b")]:
        write(warm.root, {"code/study.py": f"K = {k}", "d.txt": data})
        assert f"&lt;{k}{data}<" in frame_text(expand_text(source, warm), warm)


def test_a_pure_python_package_is_bundled_with_its_licence(warm, scientific_stack):
    body = "from dateutil.easter import easter\nstr(easter(2027))\n## file: requirements.txt\nsix"
    expanded = expand_text(APP % body, replace(warm, runtime=Runtime.BUNDLED))
    assert "2027-03-28" in frame_text(expanded, warm)
    assert {"licences/python-dateutil.txt", "licences/six.txt"} <= set(expanded.files)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1\nif x", "lectures/page.qmd:4: SyntaxError"),
        ("import nmupy", "page.qmd:3: ModuleNotFoundError: No module named 'nmupy'. Did you"),
        ("import study.absent", "page.qmd:3: ModuleNotFoundError: No module named 'study.absent'"),
        ("import watchfiles", "page.qmd:3: This widget needs watchfiles, which the bundled"),
        ("from shiny.ui import Chat\nChat('a')", "page.qmd:4: This widget needs ui.Chat"),
        ("import study\n@render.text\ndef t(): study.f()", "code/study.py:2: ZeroDivisionError"),
        ("open('a.csv')", "page.qmd:3: FileNotFoundError: [Errno 44] No such file or directory"),
        ("from shiny import reactive\n@reactive.effect\ndef _(): [][0]", "page.qmd:5: IndexError"),
    ],
)
def test_an_app_that_cannot_start_fails_the_build(warm, body, message):
    write(warm.root, {"code/study.py": "def f():\n    1 / 0\n", "a.csv": "undeclared"})
    with pytest.raises(CourseError) as error:
        expand_text(APP % body, replace(warm, runtime=Runtime.BUNDLED))
    assert message in str(error.value)
