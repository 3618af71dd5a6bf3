import doctest

import numpy as np
import pandas as pd
import pytest
from lxml import etree

import causalstats as cs
from causalstats import manual
from support import ROOT

pytestmark = pytest.mark.unit
HOSTILE = "<b>R&D</b> *x*"


def cells(shown):
    """Parsing as XML also shows that the HTML is well formed."""
    root = etree.fromstring(shown._repr_html_())
    assert root.tag == "table"
    return [["".join(cell.itertext()) for cell in row] for row in root.iter("tr")]


def test_a_fit_prints_its_numbers_and_both_models(nhefs, confounders):
    fit = cs.weighted_regression(
        nhefs, "wt82_71", "qsmk", "", propensity_covariates=confounders, se="survey"
    )
    assert cells(fit)[1] == ["Weighted regression", "3.441", "0.526", "2.409 to 4.472", "<0.001"]
    text = " ".join(str(fit).split())
    for part in ("3.441", "ATE of qsmk on wt82_71", "N = 1,566 (403", "Propensity model: sex +"):
        assert part in text


def test_the_lectures_coefficient_table(nhefs):
    men = nhefs.query("sex == 0 and 25 <= age <= 35 and death == 0")
    men = men.assign(bmi71=men.wt71 / men.ht * 100, change=men.wt82_71 / men.ht * 100)
    fits = {
        "Baseline": cs.ols(men, "change ~ qsmk + bmi71", se="classical"),
        "IPTW": cs.iptw(
            men, "change", "qsmk", "bmi71 + cholesterol + I(diabetes) + I(hbp)", se="survey"
        ),
    }
    *rows, (note,) = cells(cs.coefficient_table(fits, labels={"qsmk": "Quit"}))
    assert rows == [
        ["Term", "Baseline", "IPTW"],
        ["Intercept", "4.494**", ""],
        ["", "(1.511)", ""],
        ["Quit", "1.530**", "1.826**"],
        ["", "(0.582)", "(0.681)"],
        ["bmi71", "−0.056+", ""],
        ["", "(0.034)", ""],
        ["N", "218", "218"],
        ["R²", "0.042", ""],
    ]
    assert "classical for Baseline; survey-style for IPTW" in note
    assert "+ p < 0.1, * p < 0.05, ** p < 0.01, *** p < 0.001" in note


def test_every_result_keeps_text_as_text_and_repeats_exactly(data):
    data = data.rename(columns={"x": HOSTILE})

    def results():
        fit = cs.weighted_regression(data, "y", "a", [HOSTILE])
        return [
            fit,
            fit.model,
            cs.estimates_table({HOSTILE: fit}),
            cs.coefficient_table([fit]),
            cs.balance(data, "a", [HOSTILE], weights=fit),
            cs.positivity(data, "a", HOSTILE),
            cs.omitted_variable_bias(data, "y", "a", HOSTILE),
            cs.average_marginal_effects(cs.ols(data, f"y ~ `{HOSTILE}`")),
            cs.monte_carlo(lambda rng: {HOSTILE: 1}, truth=1, replications=2),
            cs.table({HOSTILE: [HOSTILE]}, title=HOSTILE, note=HOSTILE),
        ]

    for result, again in zip(results(), results(), strict=True):
        html = result._repr_html_()
        assert html == again._repr_html_()
        assert "<b>" not in html and "<style" not in html
        assert HOSTILE in str(cells(result))
        assert HOSTILE in " ".join(repr(result).split())


def test_any_frame_as_a_table():
    frame = pd.DataFrame(
        {
            "n": [1971, 12000],
            "x": [-0.0001, -1234.5],
            "share": [0.256, np.nan],
            "ok": [True, False],
        },
        pd.Index(["a", "b"], name="key"),
    )
    shown = cs.table(frame, digits={"x": 2}, percent=["share"], labels={"key": "Key", "a": "First"})
    assert cells(shown) == [
        ["Key", "n", "x", "share", "ok"],
        ["First", "1971", "0.00", "25.6%", "yes"],
        ["b", "12,000", "−1,234.50", "", "no"],
    ]
    assert cells(cs.table(frame.head(0))) == [["key", "n", "x", "share", "ok"]]
    assert cells(cs.table(frame.n))[1] == ["a", "1971"]


def test_tiny_effects_do_not_print_as_zero(nhefs):
    fit = cs.naive(nhefs.assign(tonnes=nhefs.wt82_71 / 1000), "tonnes", "qsmk")
    assert fit.table().rows[0][1:3] == ("0.00254", "0.00049")


def test_keep_and_labels_reach_every_level(data):
    shown = cs.coefficient_table(cs.ols(data, "y ~ x + group"), keep="group", labels={"group": "G"})
    assert [row[0] for row in shown.rows] == ["G: south", "", "G: west", "", "N", "R²"]
    with pytest.raises(cs.SpecificationError, match="keep='w'"):
        cs.coefficient_table(cs.ols(data, "y ~ x"), keep="w")


def test_ratios_and_differences_do_not_share_a_column(data):
    fits = [cs.naive(data, "event", "a", scale=scale) for scale in ("difference", "risk_ratio")]
    assert [fit.measure for fit in fits] == ["risk difference", "risk ratio"]
    with pytest.raises(cs.SpecificationError, match="mix ratios"):
        cs.estimates_table(fits)


def test_models_work_in_maketables(nhefs):
    from maketables import ETable

    html = ETable([cs.ols(nhefs, "wt82_71 ~ qsmk", se="classical")]).make("gt").as_raw_html()
    assert "2.541" in html and "0.451" in html


@pytest.mark.parametrize("module", [cs, cs.arrays], ids=lambda module: module.__name__)
def test_the_examples_in_docstrings(module, nhefs, confounders):
    import matplotlib.pyplot as plt

    names = {name: getattr(module, name) for name in module.__all__}
    scope = names | {"nhefs": nhefs, "confounders": confounders, "np": np, "arrays": cs.arrays}
    runner = doctest.DocTestRunner()
    for name, member in {**names, "module": module}.items():
        text = member.__doc__ or ""
        runner.run(doctest.DocTestParser().get_doctest(text, dict(scope), name, None, 0))
    plt.close("all")
    assert (runner.failures, runner.tries > 10) == (0, True)


def test_the_reference_page_has_every_public_name():
    words = set((ROOT / "reference.qmd").read_text("utf-8").replace('"', " ").split())
    assert set(cs.__all__) - words == {"COLORS"}
    entry = manual.entries(cs, ["naive"])
    assert "naive(data, outcome, treatment, *, scale='difference'," in entry
    assert '`se` is `"HC2"`,' in entry  # In code, where Pandoc leaves quotes straight.
    assert "#> 2.54" in entry and ">>>" not in entry
