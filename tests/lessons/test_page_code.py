"""Runs the two NHEFS pages' own chunks, and compares their results with R's, unrounded."""

import re
from contextlib import chdir

import matplotlib.pyplot as plt
import numpy as np
import pytest

from lessons import nhefs
from support import ROOT

pytestmark = pytest.mark.unit
MODELS = ["comorbidities", "lifestyle", "demographics"]


def close(expected):
    return pytest.approx(expected, rel=1e-6)


def run(page):
    """The variables that a page's chunks leave behind."""
    source = (ROOT / "lectures" / page).read_text(encoding="utf-8")
    variables = {}
    plt.switch_backend("agg")
    with chdir(ROOT), plt.rc_context(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: plt.close("all"))
        for chunk in re.findall(r"^```\{python\}\n(.*?)^```", source, re.DOTALL | re.MULTILINE):
            exec(chunk, variables)
    return variables


@pytest.fixture(scope="module")
def lecture():
    return run("iptw-and-regression.qmd")


@pytest.fixture(scope="module")
def reading():
    return run("original-tables.qmd")


@pytest.fixture
def corrected(reference):
    return reference("lecture_corrected")


@pytest.fixture
def published(reference):
    return reference("lecture_as_published")


def as_in_r(values):
    """A Series by term, under R's names."""
    return {
        term.replace("Intercept", "(Intercept)").replace("[", "").replace("]", ""): value
        for term, value in values.items()
    }


def test_cohorts(lecture, reading, corrected, published):
    for men, in_r in [(lecture["men"], corrected), (reading["men"], published)]:
        assert (len(men), men["qsmk"].sum()) == (in_r["n"], in_r["n_quit"])
        assert men["bmi71"].mean() == close(in_r["mean_bmi71"])


def test_sample_sizes_are_those_of_hernan_and_robins():
    path = ROOT / nhefs.DATA_FILE
    assert len(nhefs.read(path)["qsmk"]) == 1629
    followed = nhefs.followed_up(path)["qsmk"]
    assert (len(followed), followed.sum()) == (1566, 403)


@pytest.mark.parametrize(
    ("page", "values", "naive_se", "iptw_se"),
    [("lecture", "corrected", "HC2", None), ("reading", "published", "classical", "survey")],
)
def test_iptw_and_simple_regressions(request, page, values, naive_se, iptw_se):
    ours, in_r = request.getfixturevalue(page), request.getfixturevalue(values)
    assert ours["naive"].estimate == close(in_r["naive"]["estimate"])
    assert ours["naive"].se == close(in_r["naive"]["se"][naive_se])
    for fit, model in zip(ours["iptw"].values(), MODELS, strict=True):
        assert fit.estimate == close(in_r["iptw"][model]["estimate"])
        assert iptw_se is None or fit.se == close(in_r["iptw"][model]["se"][iptw_se])
    for name, model in [("level", "bmi82_on_bmi71"), ("change", "change_on_bmi71")]:
        assert as_in_r(ours[name].coef()) == close(in_r["simple"][model]["coef"])
        assert ours[name].se()["bmi71"] == close(in_r["simple"][model]["se"][naive_se])


def test_lecture_balance(lecture, corrected):
    smd = lecture["nested"].smd
    for column, model in zip(smd, ["before", *MODELS], strict=True):
        assert as_in_r(smd[column]) == close(corrected["smd"]["pooled"][model])
    assert lecture["quitters"]["IPTW"] == close(corrected["iptw"]["demographics"]["ess_treated"])


def test_lecture_regressions(lecture, corrected):
    for fit, in_r in zip(lecture["ols"].values(), corrected["regression"].values(), strict=True):
        assert as_in_r(fit.model.coef()) == close(in_r["coef"])
        assert [fit.se, fit.model.r_squared] == close([in_r["se"]["HC2"], in_r["r2"]])


def test_lecture_omitted_variables(lecture, corrected):
    pairs = corrected["ovb_lecture_pairs"]
    for name, in_r in {
        "exercise": pairs["exercise"],
        "age": pairs["age"],
        "bmi": pairs["bmi71"],
        "fat": corrected["ovb_drop_one_from_full"]["cholesterol"],
    }.items():
        split = lecture[name]
        assert [split.short, split.long, split.bias] == close(
            [in_r["short"], in_r["long"], in_r["bias"]]
        )
        assert as_in_r(split.beta) == close(in_r["beta_Z"])
        assert as_in_r(split.delta) == close(in_r["delta"])
        assert as_in_r(split.correlation) == close(in_r["marginal_corr"])


def test_lecture_weighted_and_other_estimators(lecture, corrected):
    paths, others = lecture["paths"], corrected["other_estimators"]
    weighted = [fit["estimate"] for fit in corrected["weighted_regression"].values()]
    assert list(paths["Full weights"]) == close(weighted)
    assert list(paths["Comorbidity weights"][["None", "All"]]) == close(
        list(corrected["weighted_by_comorbidity_ps"].values())
    )
    assert paths.loc["All", "No weights"] == close(
        corrected["regression"]["demographics"]["estimate"]
    )
    assert lecture["adjusted"]["AIPW"].estimate == close(others["aipw"]["estimate"])
    assert lecture["entropy"].estimate == close(others["entropy_balancing"]["ate"])


def test_published_regressions(reading, published):
    pairs = zip(reading["regressions"].values(), published["regression"].values(), strict=True)
    for model, in_r in [*pairs, (reading["with_exercise"], published["with_exercise"])]:
        assert as_in_r(model.coef()) == close(in_r["coef"])
        assert as_in_r(model.se()) == close(in_r["coef_se_classical"])
        assert model.r_squared == close(in_r["r2"])


def test_published_biases_weights_and_balance(reading, published):
    for z, in_r in published["ovb_as_printed"].items():
        ours = reading["signs"].loc[z, ["Slope", "Correlation", "Observed bias"]]
        assert list(ours) == close([in_r["beta_bivariate"], in_r["corr"], in_r["observed_bias"]])
    expected = [
        [fit["estimate"], fit["se"]["survey"], *fit["ci_1.96_survey"]]
        for fit in published["weighted_regression"].values()
    ]
    assert reading["weighted"].to_numpy() == close(np.array(expected))
    smd = reading["balance"].smd["Weighted"]
    assert as_in_r(smd) == close(published["smd"]["pooled"]["demographics"])


def test_the_corrections_lead_from_one_analysis_to_the_other(reading, published, corrected):
    for row, in_r in [(0, published), (-1, corrected)]:
        fits = [in_r["naive"], in_r["iptw"]["demographics"], in_r["regression"]["demographics"]]
        assert list(reading["steps"].iloc[row]) == close(
            [in_r["n"], *(fit["estimate"] for fit in fits)]
        )
