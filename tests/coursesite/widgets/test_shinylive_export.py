"""Our side of Shinylive, on assets that have only the shape of the real ones."""

import json
import shutil
import sys
from dataclasses import replace

import pytest
from benchmarks.plain_site import expand_text, raw_text, write_page

from coursesite.context import Runtime
from coursesite.errors import CourseError
from coursesite.widgets import shinylive_export
from support import write

pytestmark = pytest.mark.slow
PLOT = """```{shinylive-python}
#| data: d.csv
from __future__ import annotations
from shiny.express import render
from study import figure
import watchfiles
@render.plot(alt="A line")
def line(): return figure()
```"""
CELL = "```{shinylive-python}\n#| components: [editor, cell]\n1 < 2\n```"
STUDY = "def figure():\n    import matplotlib.pyplot as plt\n    return plt.figure()\n"


@pytest.fixture
def assets(tmp_path, monkeypatch):
    names = ["micropip", "ssl", "pyodide-http", "shiny", "matplotlib"]
    lock = {
        name: {"name": name, "file_name": f"{name}.zip", "depends": [], "imports": [name]}
        for name in names
    }
    empty = ["pyodide.asm.js", "pyodide.asm.wasm", "python_stdlib.zip", "fonts/a"]
    files = {f"shinylive/pyodide/{name}": "" for name in [*empty, *(f"{n}.zip" for n in names)]}
    files |= dict.fromkeys(["scripts/a", "export_template/index.html", "shinylive-sw.js"], "")
    files |= {
        f"shinylive/{n}": "" for n in ("shinylive.js", "examples.json", "webr/a", "pyright/a")
    }
    files["shinylive/pyodide/pyodide-lock.json"] = json.dumps({"packages": lock})
    folder = write(tmp_path / "mirror/shinylive-0", files)
    monkeypatch.setenv("COURSE_SHINYLIVE_ASSETS", str(folder))
    return folder


def exported(expanded, context, name):
    [blob] = [blob for path, blob in expanded.files.items() if path.endswith(f"/{name}")]
    return json.loads(context.cache.read(blob))


def test_auto_picks_shinylive_for_what_pyodide_lacks_and_says_so(warm, assets):
    write(warm.root, {"code/study.py": STUDY, "d.csv": "1"})
    said = []
    expanded = expand_text(PLOT, replace(warm, say=said.append))
    assert said == [
        "lectures/page.qmd:1: this widget runs on Shinylive, because it needs watchfiles."
    ]
    files = {file["name"]: file["content"] for file in exported(expanded, warm, "app.json")}
    assert list(files) == ["app.py", "d.csv", "study.py", "requirements.txt"]
    assert files["requirements.txt"] == "matplotlib\nwatchfiles\n"
    compile(files["app.py"], "app.py", "exec")
    assert any(path.endswith("shinylive/pyodide/matplotlib.zip") for path in expanded.files)
    assert not any(path.endswith(".wasm") and "runtime/" in path for path in expanded.files)
    assert "#image(bytes((137,80,78,71," in raw_text(expanded, "typst")[0]
    assert "licences/shinylive.txt" in expanded.files


def test_the_editor_needs_shinylive(warm, assets):
    expanded = expand_text(CELL, warm)
    assert exported(expanded, warm, "settings.json")["mode"] == "editor-cell"
    assert "1 < 2" in raw_text(expanded, "typst")[0]


def test_an_app_that_cannot_start_fails_on_shinylive_too(warm, assets):
    with pytest.raises(CourseError, match=r"page\.qmd:3: NameError"):
        source = "```{shinylive-python}\n#| runtime: bundled\nnothing\n```"
        expand_text(source, replace(warm, runtime=Runtime.SHINYLIVE))


def test_bookmarks_with_a_fixed_page_fail_the_build_as_shiny_does(warm, assets):
    body = "from shiny import App, ui\napp = App(ui.page_fluid(), None, bookmark_store='url')"
    with pytest.raises(CourseError, match=r"App\(ui=\) must be a function"):
        expand_text(f"```{{shinylive-python}}\n{body}\n```", warm)


def test_assets_are_downloaded_or_the_build_says_how_to_install_them(
    warm, assets, serve, monkeypatch, tmp_path
):
    target = tmp_path / "cache/shinylive-0"
    monkeypatch.setattr(shinylive_export, "installed_assets", lambda: target)
    monkeypatch.setenv("COURSE_SHINYLIVE_ASSETS", f"{serve(tmp_path)}assets.tar.gz")
    with pytest.raises(CourseError) as error:
        expand_text(CELL, warm)
    for part in ("page.qmd:1", "HTTP Error 404", "shinylive assets install-from-local FOLDER"):
        assert part in str(error.value)
    assert not target.exists()

    shutil.make_archive(tmp_path / "assets", "gztar", assets.parent, assets.name)
    assert exported(expand_text(CELL, warm), warm, "app.json")[0]["name"] == "code.py"


def test_blocked_service_workers_leave_the_picture_and_a_message(warm, assets, browser, serve):
    address = write_page(expand_text(CELL, warm), warm, warm.root / "site")
    with browser.new_context(service_workers="block") as profile:
        page = profile.new_page()
        page.goto(serve(warm.root / "site") + address)
        page.locator("[data-widget-state=failed]").get_by_text("service worker").wait_for()
        assert page.frame_locator("iframe").locator("pre").inner_text().strip() == "1 < 2"


@pytest.mark.shinylive
def test_the_editor_runs_an_app(warm, page, serve, live):
    source = "```{shinylive-python}\n#| components: [editor, viewer]\n"
    source += "from shiny.express import ui\nimport sys\nui.p(sys.platform)\n```"
    address = write_page(expand_text(source, warm), warm, warm.root / "site")
    page.goto(serve(warm.root / "site") + address)
    app = live(page)
    assert app.inner_text("p") == "emscripten" != sys.platform
    assert "ui.p(sys.platform)" in app.parent_frame.inner_text(".cm-editor")
