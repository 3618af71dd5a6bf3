"""What must not change an answer, and identities between estimators."""

import dataclasses
from functools import partial

import numpy as np
import pandas as pd
import pytest

import causalstats as cs

pytestmark = pytest.mark.unit
same = partial(pytest.approx, rel=1e-7)


def numbers(fit):
    return fit.estimate, fit.se, *fit.ci


@pytest.mark.parametrize(("estimand", "outcome"), [("ATE", "y"), ("ATT", "event")])
def test_row_order_index_and_units_of_covariates(estimate, data, estimand, outcome):
    fit = partial(estimate, outcome=outcome, estimand=estimand)
    changed = data.sample(frac=1, random_state=1).assign(x=data.x * 1e9, z=1e3 - data.z / 1e3)
    changed.index = np.arange(len(data)) % 7
    assert numbers(fit(changed)) == same(numbers(fit(data)))


def test_swapped_arms_change_the_sign(estimate, data):
    fit, swapped = estimate(data), estimate(data, treated=0)
    assert (-swapped.estimate, swapped.se) == same((fit.estimate, fit.se))
    assert swapped.mean_treated == same(fit.mean_control)


def test_units_of_the_outcome(estimate, data):
    fit, rescaled = estimate(data), estimate(data.assign(y=5 - data.y / 1000))
    assert (-1000 * rescaled.estimate, 1000 * rescaled.se) == same((fit.estimate, fit.se))


def test_without_covariates_every_estimator_is_the_difference_in_means(estimate, data):
    means = data.groupby("a").y.mean()
    assert estimate(data, covariates="").estimate == same(means[1] - means[0])


@pytest.mark.parametrize("method", [cs.standardize, cs.aipw, cs.entropy_balance])
@pytest.mark.parametrize("estimand", ["ATE", "ATT"])
def test_with_one_category_the_hc2_error_is_that_of_stratification(method, estimand, data):
    cells = data.groupby(["a", "group"]).y
    target = data if estimand == "ATE" else data[data.a == 1]
    shares = target.group.value_counts(normalize=True)
    effects = cells.mean()[1] - cells.mean()[0]
    effect = shares @ effects
    noise = cells.var() / cells.size()
    fit = method(data, "y", "a", "group", estimand=estimand, se="stacked_HC2")
    variance = shares**2 @ (noise[1] + noise[0]) + shares @ (effects - effect) ** 2 / len(target)
    assert fit.estimate == same(effect)
    # For the ATT the treated rows count as one cell, which changes n − 1 slightly.
    assert fit.se == pytest.approx(variance**0.5, rel=1e-7 if estimand == "ATE" else 0.01)


@pytest.mark.parametrize("estimand", ["ATE", "ATT"])
def test_entropy_weights_balance_exactly(data, estimand):
    terms = "x + I(x**2) + z + group"
    fit = cs.entropy_balance(data, "y", "a", terms, estimand=estimand)
    assert cs.balance(data, "a", terms, weights=fit).smd["Weighted"].abs().max() < 1e-8


def test_balance_for_the_att_uses_the_spread_of_the_treated(data):
    fit = cs.iptw(data, "y", "a", "x", estimand="ATT")
    arms = data.groupby("a").x
    expected = (arms.mean()[1] - arms.mean()[0]) / arms.std()[1]
    assert cs.balance(data, "a", "x", weights=fit).smd.loc["x", "Unweighted"] == same(expected)


def test_clipping_caps_the_weights_and_never_raises_a_controls_for_the_att(data):
    assert cs.iptw(data, "y", "a", "x", clip=0.4).weights.max() == same(1 / 0.4)
    att = partial(cs.iptw, data, "y", "a", "x", estimand="ATT")
    assert att(clip=0.4).weights.to_numpy() == same(att().weights.clip(upper=0.6 / 0.4).to_numpy())


def test_trimming_is_the_analysis_of_the_rows_that_remain(adjusted, data):
    inside = cs.logit(data, "a ~ x").fitted.between(0.3, 0.7)
    fit = adjusted(data, "y", "a", "x", trim=0.3)
    assert numbers(fit) == same(numbers(adjusted(data[inside], "y", "a", "x")))
    assert fit.n_trimmed == np.sum(~inside) > 0


def test_trimming_also_drops_a_category_that_it_leaves_in_one_arm(data):
    far, near = data.x.nsmallest(10).index, data.x.abs().nsmallest(12).index
    rare = [*far[data.a[far] == 1][:1], *near[data.a[near] == 0][:1]]
    data.loc[rare, ["x", "rare"]] = [[-9, 1], [0, 1]]
    fit = cs.iptw(data.fillna(0), "y", "a", "x + rare", trim=0.2)
    assert fit.weights[rare].tolist() == [0, 0]


def test_overlap_weights_balance_exactly(data):
    fit = cs.iptw(data, "y", "a", "x + group", estimand="ATO")
    assert cs.balance(data, "a", "x + group", weights=fit).imbalanced(threshold=1e-6) == []


def test_clusters_of_one_row_or_of_copies_change_nothing(estimate, data):
    se = "HC2" if estimate(data).se_type == "HC2" else "jackknife"
    fit, data = estimate(data, se=se), data.assign(person=[f"p{i}" for i in data.index])
    for rows in (data, pd.concat([data] * 3)):
        assert estimate(rows, cluster="person").se == same(fit.se)


def test_the_bootstrap_draws_whole_clusters(data):
    copies = pd.concat([data] * 4).reset_index()
    fit = cs.iptw(copies, "y", "a", "x", cluster="index", se="bootstrap", resamples=150)
    assert fit.se == pytest.approx(cs.iptw(data, "y", "a", "x").se, rel=0.2)


def test_iptw_has_one_error_however_it_is_asked_for(data):
    through_regression = cs.weighted_regression(data, "y", "a", "", propensity_covariates="x + z")
    assert numbers(through_regression) == same(numbers(cs.iptw(data, "y", "a", "x + z")))
    assert cs.iptw(data, "y", "a", "").se == pytest.approx(cs.naive(data, "y", "a").se, rel=0.01)


def test_the_bootstrap_is_seeded_and_near_the_sandwich(estimate, data):
    fit = partial(estimate, data, covariates="x", se="bootstrap")
    assert fit(resamples=200).se == pytest.approx(estimate(data, covariates="x").se, rel=0.15)
    assert fit(resamples=5).se == fit(resamples=5).se != fit(resamples=5, seed=1).se


def test_omitting_an_interaction_with_a_factor_is_exact(data):
    split = cs.omitted_variable_bias(data, "y", "a", "x:group", "x + group")
    assert split.long == same(cs.regression(data, "y", "a", "x * group").estimate)
    assert split.bias == same((split.beta * split.delta).sum())


def test_marginal_effects_of_a_linear_model_follow_from_its_coefficients(data):
    data["size"] = np.exp(4 * data.z)
    model = cs.ols(data, "y ~ x + I(x**2) + group + np.log(size)")
    b, effects = model.coef(), cs.average_marginal_effects(model)
    slopes = b["x"] + 2 * b["x²"] * data.x
    fixed = model.combination({"x": 1, "x²": 2 * data.x.mean()})
    assert effects["x"].estimate == same(slopes.mean())
    assert effects["x"].se == same(np.sqrt(fixed.se**2 + slopes.var(ddof=0) / len(data)))
    assert effects["group[west]"].estimate == same(b["group[west]"])
    assert effects["size"].estimate == pytest.approx(b["np.log(size)"] * (1 / data["size"]).mean())


def test_marginal_effects_through_a_spline_but_not_through_a_jump(nhefs):
    spline, cubic = (
        cs.average_marginal_effects(cs.logit(nhefs, f"death ~ {terms}"))["age"].estimate
        for terms in ("bs(age, df=3)", "age + I(age**2) + I(age**3)")
    )
    assert spline == pytest.approx(cubic)
    with pytest.raises(cs.SpecificationError, match="jumps"):
        cs.average_marginal_effects(cs.logit(nhefs, "death ~ age + I(age > 50)"))


def test_results_are_frozen(data):
    fit = cs.iptw(data, "y", "a", "x")
    weights, checked = fit.weights.copy(), cs.balance(data, "a", "x", weights=fit)
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.estimate = 0
    for handed_out in (fit.weights, data):
        handed_out.iloc[0] = handed_out.iloc[1]
    smd = checked.smd
    smd.iloc[0] = 99
    assert checked.imbalanced(threshold=9) == []
    pd.testing.assert_series_equal(fit.weights, weights)
    assert fit.sample.frame.x[0] != fit.sample.frame.x[1]
