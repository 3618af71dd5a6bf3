"""Hernán and Robins's chapters 12, 13 and 15, and the further values from R."""

import itertools
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest

import causalstats as cs
from causalstats import arrays
from support import ROOT

pytestmark = pytest.mark.unit
close = partial(pytest.approx, rel=1e-6)
FURTHER = json.loads((ROOT / "tests/reference/further.json").read_bytes())


@pytest.fixture(scope="module")
def book(reference):
    return reference("whatif")


@pytest.fixture
def study(nhefs, confounders):
    return nhefs, "wt82_71", "qsmk", confounders


def spread(weights):
    return {"mean": weights.mean(), "min": weights.min(), "max": weights.max()}


def test_the_printed_numbers(study):
    weighted = cs.iptw(*study, se="HC0")
    assert (round(weighted.estimate, 2), round(weighted.se, 3)) == (3.44, 0.525)
    assert round(cs.standardize(*study, interactions="smokeintensity").estimate, 2) == 3.52
    assert round(cs.regression(*study).estimate, 2) == 3.46


@pytest.mark.parametrize(("name", "stabilize"), [("ip_weighting", False), ("stabilised", True)])
def test_weighting(study, book, name, stabilize):
    expected = book[f"ch12_{name}"]
    for kind, se in expected["se"].items():
        fit = cs.iptw(*study, stabilize=stabilize, se=kind)
        assert (fit.estimate, fit.se) == close((expected["estimate"], se))
    assert spread(fit.weights) == close(expected["weights"])


def test_marginal_structural_models(nhefs, confounders, book):
    fit = cs.iptw(nhefs, "death", "qsmk", confounders, scale="odds_ratio", se="HC0")
    expected = close((book["ch12_death_msm"]["log_odds_ratio"], book["ch12_death_msm"]["se_HC0"]))
    assert (np.log(fit.estimate), fit.se) == expected
    model = cs.logit(nhefs, "death ~ qsmk", weights=fit.weights, se="HC0")
    assert (model.coef()["qsmk"], model.se()["qsmk"]) == expected

    by_sex = cs.logit(nhefs, "qsmk ~ sex").fitted
    weights = fit.weights * by_sex.where(nhefs.qsmk == 1, 1 - by_sex)
    model = cs.ols(nhefs, "wt82_71 ~ qsmk * sex", weights=weights, se="HC0")
    assert model.coef().tolist() == close(list(book["ch12_by_sex"]["coef"].values()))
    assert model.se().tolist() == close(list(book["ch12_by_sex"]["se_HC0"].values()))


def test_weights_for_treatment_and_censoring(everyone, confounders, book):
    data = everyone.assign(seen=everyone.wt82_71.notna())
    e = cs.logit(data, f"qsmk ~ {confounders}").fitted
    weights = arrays.inverse_probability_weights(data.qsmk, e, stabilize=True)
    weights *= cs.logit(data, "seen ~ qsmk").fitted
    weights /= cs.logit(data, f"seen ~ qsmk + {confounders}").fitted
    expected = book["ch12_treatment_and_censoring"]
    for kind, se in expected["se"].items():
        model = cs.ols(data, "wt82_71 ~ qsmk", weights=weights, se=kind, missing="drop")
        assert (model.coef()["qsmk"], model.se()["qsmk"]) == close((expected["estimate"], se))
    assert (model.n, model.n_dropped) == (1566, 63)


def test_outcome_regression(study, everyone, nhefs, confounders, book):
    fit = cs.standardize(*study, interactions="smokeintensity")
    ours = {key: getattr(fit, key) for key in ("estimate", "mean_treated", "mean_control")}
    assert ours == close(book["ch13_standardised_over_1566"])
    model = cs.ols(nhefs, f"wt82_71 ~ qsmk + {confounders} + qsmk:smokeintensity", se="classical")
    assert model.coef().tolist() == close(list(book["ch15_with_product"]["coef"].values()))
    for arm, name in enumerate(["mean_control", "mean_treated"]):
        mean = model.predict(everyone.assign(qsmk=arm)).mean()
        assert mean == close(book["ch13_standardised_over_1629"][name])
    for cigarettes in (5, 40):
        effect = model.combination({"qsmk": 1, "qsmk:smokeintensity": cigarettes})
        expected = book["ch15_with_product"][f"effect_at_{cigarettes}"]
        assert {"estimate": effect.estimate, "se_classical": effect.se} == close(expected)


def test_regression_on_covariates_or_on_the_score(everyone, confounders, book):
    e = cs.logit(everyone, f"qsmk ~ {confounders}").fitted
    data = everyone.assign(e=e, decile=pd.qcut(e, 10))
    for name, terms in {
        "no_product": confounders,
        "ps_linear": "e",
        "ps_deciles": "decile",
    }.items():
        for kind, se in book[f"ch15_{name}"]["se"].items():
            fit = cs.regression(data, "wt82_71", "qsmk", terms, se=kind, missing="drop")
            assert (fit.estimate, fit.se) == close((book[f"ch15_{name}"]["estimate"], se))


@pytest.mark.parametrize("case", FURTHER["stacked"], ids=lambda c: f"{c['method']}{c['options']}")
def test_stacked_errors_equal_those_of_the_estimating_equations(counts, case):
    options = {"outcome": "wt82_71", "covariates": FURTHER["covariates"], **case["options"]}
    if case["method"] == "iptw":
        options["covariates"] = FURTHER["propensity_covariates"]
    elif case["method"] in ("aipw", "weighted_regression"):
        options["propensity_covariates"] = FURTHER["propensity_covariates"]
    fit = partial(getattr(cs, case["method"]), counts, treatment="qsmk", **options)
    sandwich = fit(se="stacked")
    assert (sandwich.unbounded, sandwich.se) == close((case["unbounded"], case["se"]))
    # Entropy balancing has a shorter stack, with the same sandwich but not the same single step.
    tolerance = 0.01 if case["method"] == "entropy_balance" else 1e-6
    assert fit(se="jackknife").se == pytest.approx(case["one_step_jackknife"], rel=tolerance)


def test_naive_is_welchs_test(nhefs):
    fit = cs.naive(nhefs, "wt82_71", "qsmk")
    assert [*fit.ci, fit.p_value] == close([*FURTHER["welch"]["ci"], FURTHER["welch"]["p_value"]])


def test_conditional_odds_ratio(nhefs):
    fit = partial(cs.conditional_odds_ratio, nhefs, "death", "qsmk", FURTHER["covariates"])
    expected = FURTHER["conditional_odds_ratio"]
    assert [fit().estimate, *fit().ci] == close([expected["estimate"], *expected["ci"]])
    assert {kind: fit(se=kind).se for kind in expected["se"]} == close(expected["se"])


def test_average_marginal_effects(nhefs):
    model = cs.logit(nhefs, f"death ~ qsmk + {FURTHER['covariates']}")
    effects = cs.average_marginal_effects(model, fixed_covariates=True)
    for term, expected in FURTHER["marginal_effects"].items():
        assert {"estimate": effects[term].estimate, "se": effects[term].se} == close(expected)


def test_weighted_variance_ratios(nhefs):
    fit = cs.iptw(nhefs, "wt82_71", "qsmk", FURTHER["propensity_covariates"])
    ratios = cs.balance(nhefs, "qsmk", "age + wt71", weights=fit).variance_ratio["Weighted"]
    assert ratios.to_dict() == close(FURTHER["weighted_variance_ratio"])


def test_large_sample_limit_of_the_short_logit(reference):
    expected = reference("collapsibility")["blog"]
    z = np.linspace(-8, 8, 401)
    nodes, shares = np.polynomial.legendre.leggauss(30)
    risk = arrays.expit(2 + 2 * z[:, None] + nodes) @ shares / 2
    fit = arrays.logit(risk, 1 + 2 * z, np.exp(-(z**2) / 2), fractional=True)
    assert fit.coef.tolist() == close([expected["limit_intercept"], expected["limit_slope"]])
    assert fit.average_marginal_effect() == close(expected["ame"]["short"])


def test_exact_bias_over_every_randomisation(reference):
    expected = reference("simulation")["extra"]["exact_randomisation"]
    x = -np.log(1 - (np.arange(16) + 0.5) / 16)
    estimates = []
    for treated in itertools.combinations(range(16), 6):
        a = np.zeros(16)
        a[list(treated)] = 1
        y = x**2 + a * (x**2 + 1)
        estimates.append(arrays.least_squares(y, {"a": a, "x": x}).coef[1])
    assert np.mean(estimates) - expected["ate"] == close(expected["bias"]["ols"])
