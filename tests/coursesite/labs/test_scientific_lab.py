"""The manual's lab with pandas and matplotlib, in Chromium and in Jupyter."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import support
from labs.student import Cell, download_work, run_notebook

pytestmark = pytest.mark.slow
FIRST = "```{python}\nprint(1 + 1)\n```\n\n"
LAST = "\n```{python}\nmean_kg.idxmax()\n```\n"
SHOW = '\nmean_kg.plot.bar(title="Pets", ylabel="kg")\nplt.show()\nprint("after")'


@pytest.mark.usefixtures("scientific_stack")
def test_frames_figures_and_their_checks(page, serve, tmp_path):
    manual = (support.ROOT / "docs/labs.md").read_text(encoding="utf-8")
    [example] = re.findall(
        r"^````markdown\n(```\{python\}\nimport matplotlib.*?)^````$", manual, re.M | re.S
    )
    support.built(
        root := support.make_course(tmp_path / "a", {"labs/a.qmd": FIRST + example + LAST})
    )
    sizes = []
    page.on("response", lambda response: sizes.append(int(response.headers["content-length"])))
    page.goto(serve(root / "_site") + "labs/a.html")
    assert Cell(page, "given 1").run().strip() == "2"
    before_pandas = sum(sizes)

    given, weigh = Cell(page, "given 2"), Cell(page, "weigh")
    given.press("Run")
    expect(given.box.get_by_role("progressbar")).to_be_visible(timeout=60_000)
    given.wait()
    assert sum(sizes) > before_pandas + 3e6
    assert given.output.get_by_role("row").nth(2).inner_text().split() == ["1", "dog", "20"]

    weigh.run("pd.options.display.precision = plt.rcParams['font.size'] = 1")
    assert (
        weigh.run("pd.options.display.precision, plt.rcParams['font.size']").strip() == "(6, 10.0)"
    )
    assert "The first has the label 'dog'" in weigh.check(
        "mean_kg = pd.Series({'cat': 4.5, 'dog': 1})"
    )
    assert "Correct." in weigh.check("mean_kg = pets.pivot_table('kg', 'kind')[::-1]" + SHOW)
    picture = weigh.output.get_by_role(
        "img", name="Pets. Bars: 2. kind: dog, cat. kg from 0 to 25.5"
    )
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
    assert weigh.output.locator("> *").last.inner_text().strip() == "after"
    assert Cell(page, "given 3").run().strip() == "'dog'"
    assert Axe().run(page, "main", {"runOnly": ["wcag2a", "wcag2aa"]}).response["violations"] == []
    assert page.errors == []
    assert run_notebook(download_work(page), tmp_path / "empty") == ["✓ **Correct.**"]
