"""Risk differences when an arm has few events."""

import numpy as np
import pytest
from scipy import stats

import causalstats as cs
from causalstats import arrays

pytestmark = pytest.mark.unit


def trial(events, sizes):
    y = np.concatenate([np.arange(n) < k for k, n in zip(events, sizes, strict=True)])
    return y, np.repeat([1, 0], sizes)


@pytest.mark.parametrize(
    ("events", "sizes", "limits"),
    [
        ((9, 3), (10, 10), (0.1705, 0.8090)),
        ((6, 2), (7, 7), (0.0582, 0.8062)),
        ((5, 0), (56, 29), (-0.0381, 0.1926)),
        ((10, 0), (10, 20), (0.6791, 1.0)),
    ],
)
def test_the_intervals_that_newcombe_published(events, sizes, limits):
    """Statistics in Medicine 17 (1998), 873–890, method 10."""
    assert arrays.naive(*trial(events, sizes)).ci == pytest.approx(limits, abs=5e-5)


def test_the_p_value_is_the_level_at_which_the_interval_reaches_zero():
    y, a = trial((4, 12), (100, 900))
    low, _ = arrays.naive(y, a, level=1 - arrays.naive(y, a).p_value).ci
    assert low == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("se", [{}, {"se": "bootstrap", "resamples": 20}])
def test_no_events_in_a_small_arm_is_no_evidence(estimate, se):
    y, a = trial((0, 12), (100, 900))
    data = {"y": y, "a": a, "x": np.cos(np.arange(1000))}
    try:
        fit = estimate(data, covariates="x", **se)
    except cs.DataError as error:  # A logistic outcome model has no fit.
        assert "'y' is 0 in every row" in str(error)
    else:
        assert fit.p_value > 0.2 and "Newcombe" in fit.notes[-1]
        (row,) = cs.coefficient_table([fit], keep="a").rows[:1]
        assert "*" not in row[1]


@pytest.mark.parametrize("risk", [0.01, 0.03, 0.06])
def test_the_exact_size_of_the_test_is_at_most_seven_in_a_hundred(risk):
    arms = [stats.binom(n, risk) for n in (100, 900)]
    treated, control = (np.arange(arm.ppf(0.001), arm.ppf(0.999) + 1) for arm in arms)
    rejects = [
        [arrays.naive(*trial((i, j), (100, 900))).p_value < 0.05 for j in control] for i in treated
    ]
    assert arms[0].pmf(treated) @ rejects @ arms[1].pmf(control) < 0.07 - 0.004


def test_adjusted_estimators_keep_their_size_when_events_are_rare():
    def draw(rng):
        x = rng.normal(size=1000)
        a, y = rng.random(1000) < arrays.expit(0.5 * x - 2.3), rng.random(1000) < 0.01
        methods = (
            arrays.regression,
            arrays.iptw,
            arrays.weighted_regression,
            arrays.entropy_balance,
        )
        return {method.__name__: method(y, a, x) for method in methods}

    records = arrays.monte_carlo(draw, truth=0, replications=300)
    assert min(record.coverage for record in records.values()) >= 0.93


def test_a_count_with_no_events_in_an_arm_is_refused():
    y, a = trial((0, 12), (100, 900))
    with pytest.raises(cs.DataError, match="'visits' is 0 in all 100 treated rows"):
        cs.naive({"visits": y * (1 + np.arange(1000) % 2), "a": a}, "visits", "a")
