"""Default 95% intervals cover the truth where the model is right."""

from contextlib import suppress

import numpy as np
import pytest

import causalstats as cs
from causalstats import arrays
from causalstats.arrays import expit
from causalstats.arrays.design import as_design
from lessons import nhefs as cohorts
from support import ROOT

pytestmark = [pytest.mark.unit, pytest.mark.slow]
ADJUSTED = ["regression", "standardize", "iptw", "weighted_regression", "aipw", "entropy_balance"]
GRID = np.linspace(-2, 2, 4001)[1::2]  # Midpoints, for expectations over X ~ Uniform(−2, 2).


def propensity(x):
    return expit(0.6 * x - 0.3)


def confounded(rng, n):
    x = rng.uniform(-2, 2, n)
    return x, rng.random(n) < propensity(x)


def assert_covers(draw, truth, replications=1200, least=0.93, most=0.98):
    results = arrays.monte_carlo(draw, truth=truth, replications=replications)
    coverage = {name: round(result.coverage, 3) for name, result in results.items()}
    print(coverage)
    assert all(least <= share <= most for share in coverage.values()), coverage


@pytest.mark.parametrize("estimand", ["ATE", "ATT"])
def test_an_effect_that_varies_strongly_with_the_covariate(estimand):
    """Errors that hold the covariates or the weights fixed fail here."""
    methods = ["standardize", "iptw", "weighted_regression", "aipw", "entropy_balance"]

    def draw(rng):
        x, a = confounded(rng, 300)
        y = 2 * x + a * (1 + 2 * x) + rng.normal(size=300) * (1 + a)
        return {name: getattr(arrays, name)(y, a, x, estimand=estimand) for name in methods}

    target = propensity(GRID) if estimand == "ATT" else None
    assert_covers(draw, np.average(1 + 2 * GRID, weights=target))


def test_small_unequal_arms_with_unequal_spread():
    def draw(rng):
        x, a = rng.normal(size=100), np.arange(100) < 25
        y = a + x + rng.normal(size=100) * (1 + a)
        return {"naive": arrays.naive(y, a), "regression": arrays.regression(y, a, x)}

    assert_covers(draw, 1)


def test_aipw_with_either_model_wrong_or_with_clipped_weights():
    def draw(rng):
        x, a = confounded(rng, 300)
        y = a + x + x**2 + rng.normal(size=300)
        curve = np.column_stack([x, x**2])
        return {
            "wrong outcome": arrays.aipw(y, a, x),
            "wrong propensity": arrays.aipw(y, a, curve, x**2),
            "clipped": arrays.aipw(y, a, curve, x, clip=0.3),
        }

    assert_covers(draw, 1)


def test_a_binary_outcome_on_each_scale():
    def draw(rng):
        x, a = confounded(rng, 400)
        y = rng.random(400) < expit(a + x - 1)
        return {
            "difference": arrays.standardize(y, a, x),
            "risk_ratio": arrays.aipw(y, a, x, scale="risk_ratio"),
            "odds_ratio": arrays.iptw(y, a, x, scale="odds_ratio"),
            "conditional": arrays.conditional_odds_ratio(y, a, x),
        }

    p1, p0 = expit(GRID).mean(), expit(GRID - 1).mean()
    truths = {"difference": p1 - p0, "risk_ratio": p1 / p0, "conditional": np.e}
    assert_covers(draw, truths | {"odds_ratio": p1 / (1 - p1) * (1 - p0) / p0})


def every_method(y, a, x, **options):
    """Each method that does not refuse the draw."""
    design, fits = as_design(x, len(y)), {}
    for name in ADJUSTED:
        with suppress(cs.CausalStatsError):
            fits[name] = getattr(arrays, name)(y, a, design, **options)
    return fits


def like(y, a, x):
    """Resample the rows, and draw treatment and outcome from the fitted models. The effect is 1."""
    e, outcome = arrays.logit(a, x).fitted, arrays.least_squares(y, np.column_stack([a, x]))
    untreated = outcome.fitted - outcome.coef[1] * a
    noise = outcome.residuals.std(ddof=len(outcome.coef))

    def draw(rng):
        rows = rng.integers(len(y), size=len(y))
        treated = rng.random(len(y)) < e[rows]
        return every_method(
            untreated[rows] + treated + rng.normal(0, noise, len(y)), treated, x[rows]
        )

    return draw


def test_the_lectures_own_case():
    """Two draws in five have a category in one arm only, which all but regression refuse."""
    men = cohorts.young_men(ROOT / cohorts.DATA_FILE)
    x = cohorts.matrix(men, cohorts.COVARIATES)
    assert_covers(like(men["bmi_change"], men["qsmk"], x), 1, replications=1500)


def test_all_of_nhefs(nhefs, confounders):
    x = cs.logit(nhefs, f"qsmk ~ {confounders}").fit.design.values[:, 1:]
    draw = like(nhefs.wt82_71.to_numpy(), nhefs.qsmk.to_numpy(), x)
    assert_covers(draw, 1, replications=1000, least=0.94, most=0.96)


@pytest.mark.parametrize(("n", "columns", "intercept"), [(40, 2, 0), (100, 3, -1.8)])
def test_small_studies(n, columns, intercept):
    def draw(rng):
        x = rng.normal(size=(n, columns))
        a = rng.random(n) < expit(intercept + 0.3 * x.sum(axis=1))
        return every_method(a + x.sum(axis=1) + rng.normal(size=n) * (1 + a / 2), a, x)

    assert_covers(draw, 1, replications=800)


def test_twenty_clusters_of_unequal_size_treated_whole():
    cluster = np.repeat(np.arange(20), 3 + np.arange(20) % 5 * 4)

    def draw(rng):
        z, luck = rng.normal(size=(2, 20))
        a = (rng.random(20) < expit(z / 2))[cluster]
        y = a + (z + luck)[cluster] + rng.normal(size=len(cluster))
        return every_method(y, a, z[cluster], cluster=cluster)

    assert_covers(draw, 1, replications=400)


def test_overlap_weights_and_rate_ratios():
    def draw(rng):
        x, a = confounded(rng, 200)
        years = rng.uniform(0.5, 3, 200)
        count = rng.poisson(years * rng.gamma(2, 0.5, 200) * np.exp(x / 2) * 2**a)
        rates = {"scale": "rate_ratio", "exposure": years}
        return {
            "ATO": arrays.iptw(2 * a + x + rng.normal(size=200), a, x, estimand="ATO"),
            **{
                m: getattr(arrays, m)(count, a, x, **rates) for m in ("standardize", "iptw", "aipw")
            },
        }

    assert_covers(draw, 2, replications=800)
