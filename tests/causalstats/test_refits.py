"""Jackknives, clusters, counts and the job-training data, against plain refits in R."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import causalstats as cs
from lessons import nhefs as cohorts
from support import ROOT

pytestmark = pytest.mark.unit
close = partial(pytest.approx, rel=1e-6)
EARNINGS = "age + I(age**2) + educ + black + hisp + marr + nodegree + re74 + re75"


@pytest.fixture(scope="module")
def in_r(reference):
    return reference("refits")


@pytest.fixture(scope="module")
def lecture():
    men = pd.DataFrame(cohorts.young_men(ROOT / cohorts.DATA_FILE))
    return men, "bmi_change", "qsmk", cohorts.formula(cohorts.COVARIATES)


@pytest.fixture(scope="module")
def survey():
    return pd.read_csv(ROOT / "data/nsw.csv").query("treat == 1 or experiment == 0")


@pytest.mark.parametrize(
    ("case", "rows", "cluster"), [("first_400", 400, None), ("by_age", None, "age")]
)
def test_the_one_step_jackknife_is_near_the_true_one(nhefs, in_r, case, rows, cluster):
    for name, se in in_r["jackknife"][case].items():
        question = (nhefs[:rows], "wt82_71", "qsmk", in_r["covariates"])
        fit = getattr(cs, name)(*question, cluster=cluster, se="jackknife")
        assert fit.se == pytest.approx(se, rel=0.04)


def test_the_lectures_errors_are_near_the_true_jackknife(lecture, in_r):
    for name, se in in_r["jackknife"]["lecture"].items():
        tolerance = 0.025 if name in ("iptw", "standardize") else 0.15
        assert getattr(cs, name)(*lecture, se="jackknife").se == pytest.approx(se, rel=tolerance)


def test_the_bootstrap_keeps_resamples_that_miss_a_rare_category(lecture, in_r):
    fit = cs.iptw(*lecture, se="bootstrap", resamples=500)
    assert fit.se == pytest.approx(in_r["lecture_bootstrap"], rel=0.15)
    assert "too few rows to adjust for 'hbp_yes'" in fit.notes[0]


@pytest.mark.parametrize("method", [cs.standardize, cs.aipw, cs.entropy_balance])
def test_every_estimator_can_bootstrap_the_lecture(lecture, method):
    fit = method(*lecture, se="bootstrap", resamples=100)
    assert fit.se == pytest.approx(method(*lecture).se, rel=0.35)


def test_clustered_regressions_equal_clubsandwichs(nhefs, in_r):
    expected, terms = in_r["by_school"], in_r["covariates"]
    fit = partial(cs.regression, nhefs, "wt82_71", "qsmk", terms, cluster="school")
    model = partial(cs.ols, nhefs, f"wt82_71 ~ qsmk + {terms}", cluster="school")
    for kind, se in expected["regression"].items():
        assert [fit(se=kind).se, model(se=kind).se()["qsmk"]] == close([se, se])
    assert {"se": fit().se, "df": fit().df} == close(expected["regression_default"])
    naive = cs.naive(nhefs, "wt82_71", "qsmk", cluster="school")
    assert {"se": naive.se, "df": naive.df} == close(expected["naive_default"])
    odds = partial(cs.conditional_odds_ratio, nhefs, "death", "qsmk", terms, cluster="school")
    assert {"HC0": odds(se="HC0").se, "HC3": odds().se} == close(expected["logit"])
    assert "HC2, clustered by school" in " ".join(fit().table().notes)


def test_regression_has_bell_and_mccaffreys_degrees_of_freedom(nhefs, in_r):
    fit = cs.regression(nhefs[:80], "wt82_71", "qsmk", in_r["covariates"], check_overlap=False)
    assert {"se": fit.se, "df": fit.df} == close(in_r["bell_mccaffrey"])
    assert fit.model.p_values()["qsmk"] == close(fit.p_value)


def test_a_crude_rate_ratio_is_a_poisson_regression_with_an_offset(counts, in_r):
    fit = cs.naive(counts, "visits", "qsmk", scale="rate_ratio", exposure="years", se="HC0")
    assert {"estimate": fit.estimate, "HC0": fit.se} == close(in_r["rate_ratio"])
    assert fit.measure == "rate ratio"


def test_job_training(survey, in_r):
    fit = partial(cs.iptw, survey, "re78", "treat", EARNINGS, check_overlap=False)
    att = partial(fit, estimand="ATT")
    ours = {
        "att": att(),
        "att_clipped": att(clip=0.3),
        "att_trimmed": att(trim=0.01),
        "ate": fit(),
        "ato": fit(estimand="ATO"),
    }
    for name in ("regression", "standardize", "entropy_balance"):
        method = getattr(cs, name)
        ours[name] = method(survey, "re78", "treat", EARNINGS, estimand="ATT", check_overlap=False)
    assert {k: v.estimate for k, v in ours.items()} == close({k: in_r["nsw"][k] for k in ours})
    assert att(clip=0.01).estimate == close(in_r["nsw"]["att"])


def test_trimming_says_how_many_rows_went_and_whom_the_result_describes(survey, in_r):
    fit = cs.iptw(survey, "re78", "treat", EARNINGS, estimand="ATT", trim=0.01)
    gone, treated = in_r["nsw"]["trimmed"], in_r["nsw"]["treated_trimmed"]
    assert (fit.n_trimmed, fit.n, fit.n_treated) == (gone, len(survey) - gone, 185 - treated)
    text = " ".join(fit.table().notes)
    assert f"dropped {treated} of 185 treated and {gone - treated:,} of 15,992 control" in text
    assert "ATT after trimming" in text and "only treated rows whose propensity score" in text
    assert np.sum(fit.weights == 0) == fit.propensity.isna().sum() == gone
    assert cs.balance(survey, "treat", "re74 + age", weights=fit).imbalanced() == []


def test_the_att_allows_a_category_that_only_controls_have(survey, in_r):
    terms = f"{EARNINGS} + I(age > 50)"
    fit = cs.iptw(survey, "re78", "treat", terms, estimand="ATT")
    assert fit.estimate == close(in_r["nsw"]["att_with_over_50"])
    assert fit.estimate == pytest.approx(1315.4, abs=0.05)  # As WeightIt prints it.
