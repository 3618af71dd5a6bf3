"""pandas, matplotlib, seaborn, SciPy and scikit-learn, on the bundled runtime."""

import math
import re

import pytest

from bare_page import parts_of_python, wait_until_stored, write_site
from coursesite.cache import Cache
from coursesite.context import Context
from coursesite.errors import Location
from coursesite.fingerprints import of_packages
from coursesite.runtime import Source, gather, start
from coursesite.tools.server import folder_reader, serving
from engines import ENGINES

pytestmark = pytest.mark.slow
WHERE = Location("a.qmd", 1)
MAIN = b"""\
import io
import pandas as pd

FRAME = pd.DataFrame({"g": [0, 0, 1, 1], "x": [1.0, 2, 3, 4], "y": [3.0, 5, 7, 9]})

def run(code):
    return eval(code)

def means(_):
    return FRAME.groupby("g").y.mean().tolist()

def bars(_):
    import seaborn
    axes = seaborn.barplot(FRAME, x="g", y="y", errorbar=None)
    axes.figure.savefig(picture := io.BytesIO(), format="png")
    return [picture.getvalue()[1:4].decode(), *(bar.get_height() for bar in axes.patches)]

def t_test(_):
    from scipy.stats import ttest_ind
    return ttest_ind([3, 5], [7, 9]).pvalue

def line(_):
    from sklearn.linear_model import LinearRegression
    model = LinearRegression().fit(FRAME[["x"]], FRAME.y)
    return [model.intercept_, model.coef_[0]]

def effect(_):
    from causalstats import iptw
    cells = {(0, 0): 3, (0, 1): 1, (1, 0): 1, (1, 1): 3}
    rows = [(z, a, 2 * a + 5 * z + e) for (z, a), n in cells.items() for e in [-1, 1] * 5 * n]
    return iptw(pd.DataFrame(rows, columns=list("zay")), "y", "a", "z").estimate
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory, scientific_stack):
    root = tmp_path_factory.mktemp("stack")
    context = Context(root, Cache(root / "cache"), of_packages())
    program = gather({"main.py": Source(MAIN, WHERE)}, context, WHERE)
    assert not program.unavailable
    with start(program, context, WHERE) as python:
        python.call("main:means")
        python.first_use_done()
        python.call("main:t_test")
        bundle = python.bundle()
    given = write_site(bundle, context.cache, root / "site")
    sent = []
    with serving(lambda path: sent.append(path) or folder_reader(root / "site")(path)) as url:
        yield url, given, sent


def opened(page, served):
    url, given, _ = served
    page.goto(url)
    page.evaluate(
        """async ({ client, worker, launch }) => {
          const { Python } = await import(`./${client}`);
          window.shares = [];
          const python = new Python(worker, { onprogress: (share) => shares.push(share) });
          window.program = await python.load(launch);
        }""",
        given,
    )
    return lambda name, code=None: page.evaluate("a => program.call(...a)", [f"main:{name}", code])


def test_each_package_works_and_is_downloaded_once_when_first_needed(page, served):
    (sent := served[2]).clear()
    call = opened(page, served)
    assert call("means") == [4, 8]
    assert not [name for name in sent if re.search("scipy|matplotlib|scikit", name)]
    assert not [name for name in sent if "-more-" in name]

    page.evaluate("shares.length = 0")
    # With 2 degrees of freedom, p = 1 - t / sqrt(t² + 2), and here t² = 8.
    assert call("t_test") == pytest.approx(1 - math.sqrt(0.8))
    shares = page.evaluate("shares")
    assert shares == sorted(shares) and len(shares) > 4 and (shares[0], shares[-1]) == (0, 1)
    assert call("bars") == ["PNG", 4, 8]
    assert call("line") == pytest.approx([1, 2])
    assert call("effect") == pytest.approx(2)
    assert call("run", "pd.Timestamp('2027-07-01', tz='UTC').tz_convert('Europe/Paris').hour") == 2
    assert "7.0" in call("run", "FRAME.style.format(precision=1).to_html()")
    assert page.errors == []

    wait_until_stored(page, sent)
    sent.clear()
    call = opened(page, served)
    assert call("t_test") == pytest.approx(1 - math.sqrt(0.8))
    assert not parts_of_python(sent)
    again = [name for name in sent if name.endswith((".pack", ".wasm"))]
    assert [name.partition("-")[0] for name in again] == ["programs/program"]


@pytest.mark.parametrize("engine", ENGINES)
def test_pandas_and_matplotlib_in_other_browsers(served, engine):
    url, given, _ = served
    script = """async ({ client, worker, launch }) => {
      const { Python } = await import(new URL(client, location.href));
      return (await new Python(worker).load(launch)).call("main:bars");
    }"""
    with ENGINES[engine]() as tab:
        tab.goto(url)
        assert tab.evaluate(script, given) == ["PNG", 4, 8]
