"""Both versions of the NHEFS lecture, against R."""

import re
import warnings
from functools import partial

import numpy as np
import pytest

import causalstats as cs

pytestmark = pytest.mark.unit
close = partial(pytest.approx, rel=1e-6, abs=1e-10)
ROLES = {"outcome": "bmi_change", "treatment": "qsmk"}
STANDARDIZERS = {
    "pooled": "pooled",
    "sample_var": "sample",
    "raw_binary": "raw_binary",
    "weighted_sd": "weighted",
}


@pytest.fixture(scope="module", params=["lecture_corrected", "lecture_as_published"])
def lecture(request, nhefs, reference):
    """The cohort, built from the file's recipe, and R's values for it."""
    men = nhefs.query("sex == 0 and 25 <= age <= 35")
    corrected = request.param == "lecture_corrected"
    men = men if corrected else men.query("death == 0")
    size = (men.ht / 100) ** (2 if corrected else 1)
    men = men.assign(
        bmi71=men.wt71 / size,
        bmi82=men.wt82 / size,
        bmi_change=(men.wt82 - men.wt71) / size,
        hbp_yes=men.hbp == 1,
        hbp_unknown=men.hbp == 2,
        married=men.marital == 2,
        alcohol=men.alcoholfreq.replace({4: 3, 5: 2}).astype("category"),
        exercise_num=men.exercise,
        exercise=men.exercise.astype("category"),
    )
    return men, reference(request.param)


@pytest.fixture(autouse=True)
def codes_as_published(no_unexpected_warnings):
    warnings.simplefilter("ignore", cs.CodingWarning)


def covariates_of(formula):
    return [term for term in formula.split(" ~ ")[1].split(" + ") if term != "qsmk"]


def as_in_r(series):
    return {
        re.sub(r"[\[\]]", "", k).replace("Intercept", "(Intercept)"): v for k, v in series.items()
    }


def test_least_squares_tables(lecture):
    men, r = lecture
    for expected in [r["naive"], *r["simple"].values(), *r["regression"].values()]:
        model = cs.ols(men, expected["formula"], se="classical")
        assert (model.n, model.r_squared) == (expected["n"], close(expected["r2"]))
        assert as_in_r(model.coef()) == close(expected["coef"])
        assert as_in_r(model.se()) == close(expected["coef_se_classical"])
        assert as_in_r(model.p_values()) == pytest.approx(expected["coef_p_classical"], 1e-6, 0)


def test_naive_and_regression_with_every_error(lecture):
    men, r = lecture
    for expected in [r["naive"], *r["regression"].values()]:
        covariates = covariates_of(expected["formula"])
        fit = partial(cs.regression, covariates=covariates) if covariates else cs.naive
        assert fit(men, **ROLES).se == close(expected["se"]["HC2"])
        for kind, se in expected["se"].items():
            result = fit(men, **ROLES, se=kind)
            assert (result.estimate, result.se) == close((expected["estimate"], se))


def test_iptw(lecture):
    men, r = lecture
    for expected in r["iptw"].values():
        fit = partial(cs.iptw, men, **ROLES, covariates=covariates_of(expected["ps_formula"]))
        result = fit()
        arms = cs.overlap(result).tidy()
        ours = {
            "estimate": result.estimate,
            "mean_treated": result.mean_treated,
            "mean_control": result.mean_control,
            "horvitz_thompson": fit(normalize=False).estimate,
            "att": fit(estimand="ATT").estimate,
            "p_survey": fit(se="survey").p_value,
            "max_weight": arms.max_weight.max(),
            "ess_treated": arms.ess["treated"],
            "ess_control": arms.ess["control"],
        }
        assert ours == close({key: expected[key] for key in ours})
        assert [result.propensity.min(), result.propensity.max()] == close(expected["ps_range"])
        assert as_in_r(result.propensity_model.coef()) == close(expected["ps_coef"])
        assert {kind: fit(se=kind).se for kind in expected["se"]} == close(expected["se"])


def test_weighted_regression(lecture):
    men, r = lecture
    models = {name: covariates_of(model["ps_formula"]) for name, model in r["iptw"].items()}
    fit = partial(cs.weighted_regression, men, **ROLES)
    for expected in r["weighted_regression"].values():
        options = {
            "covariates": covariates_of(expected["formula"]),
            "propensity_covariates": models["demographics"],
        }
        assert fit(**options).estimate == close(expected["estimate"])
        assert {kind: fit(**options, se=kind).se for kind in expected["se"]} == close(
            expected["se"]
        )
        assert fit(**options, se="survey").p_value == close(expected["p_survey"])
    narrow = fit(covariates=models["demographics"], propensity_covariates=models["comorbidities"])
    assert narrow.estimate == close(r["weighted_by_comorbidity_ps"]["all"])


def test_standardised_differences(lecture):
    men, r = lecture
    models = {name: covariates_of(model["ps_formula"]) for name, model in r["iptw"].items()}
    fits = {name: cs.iptw(men, **ROLES, covariates=terms) for name, terms in models.items()}
    for name, by_weights in r["smd"].items():
        checked = cs.balance(
            men, "qsmk", models["demographics"], weights=fits, standardizer=STANDARDIZERS[name]
        )
        for weights, expected in by_weights.items():
            assert as_in_r(checked.smd[weights.replace("before", "Unweighted")]) == close(expected)


def test_omitted_variable_bias(lecture):
    men, r = lecture
    for expected in [*r["ovb_lecture_pairs"].values(), *r["ovb_drop_one_from_full"].values()]:
        split = cs.omitted_variable_bias(
            men, **ROLES, omitted=expected["omitted"], covariates=expected["kept"]
        )
        ours = (split.short, split.long, split.bias, split.tidy()["product"].sum())
        assert ours == close(tuple(expected[key] for key in ("short", "long", "bias", "product")))
        assert as_in_r(split.beta) == close(expected["beta_Z"])
        assert as_in_r(split.delta) == close(expected["delta"])
        assert as_in_r(split.correlation) == close(expected["marginal_corr"])


@pytest.fixture(params=["lecture", "whatif"])
def study(request, lecture, nhefs, confounders, reference):
    if request.param == "whatif":
        return (nhefs, "wt82_71", "qsmk", confounders), reference("whatif")["not_in_book"]
    men, r = lecture
    covariates = covariates_of(r["regression"]["demographics"]["formula"])
    return (men, *ROLES.values(), covariates), r["other_estimators"]


def test_standardisation_aipw_and_entropy_balancing(study):
    arguments, r = study
    fit = cs.standardize(*arguments)
    assert r["gcomp"] == close(
        {
            "estimate": fit.estimate,
            "mean_treated": fit.mean_treated,
            "mean_control": fit.mean_control,
            "att": cs.standardize(*arguments, estimand="ATT").estimate,
        }
    )
    for name, interactions in (("aipw", None), ("aipw_single_outcome_model", "")):
        fit = cs.aipw(*arguments, interactions=interactions, se="influence")
        assert {"estimate": fit.estimate, "se_influence": fit.se} == close(r[name])
    assert np.isfinite(cs.aipw(*arguments).se)
    for estimand, expected in r["entropy_balancing"].items():
        assert cs.entropy_balance(*arguments, estimand=estimand.upper()).estimate == close(expected)


def test_lins_errors_or_why_they_are_undefined(study):
    arguments, r = study
    for kind, se in r["lin"]["se"].items():
        if se is None:
            with pytest.raises(cs.CausalStatsError, match="leverage 1"):
                cs.standardize(*arguments, se=kind)
        else:
            fit = cs.standardize(*arguments, se=kind)
            assert (fit.estimate, fit.se) == close((r["lin"]["estimate"], se))
