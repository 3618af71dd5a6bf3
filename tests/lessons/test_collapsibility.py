"""The collapsibility simulation against R's quadrature."""

import numpy as np
import pytest

from causalstats import arrays
from lessons import collapsibility_app as widget
from lessons.collapsibility import Process, both_logits, trial_estimates

pytestmark = pytest.mark.unit


def close(expected):
    return pytest.approx(expected, rel=1e-6)


@pytest.fixture(params=[0, 0.5, 1, 2, 3])
def case(request, reference):
    values = reference("collapsibility")
    (in_r,) = [v for v in [values["blog"], *values["other_beta2"]] if v["beta2"] == request.param]
    return Process(strength=request.param), in_r


def test_population_logits_match_r(case):
    process, in_r = case
    limits = process.limits(10_000)
    assert list(limits["short"].coef) == close([in_r["limit_intercept"], in_r["limit_slope"]])
    assert list(limits["full"].coef) == close([1, 1, process.strength])
    for name, fit in limits.items():
        assert fit.se()[1] == close(in_r["se_slope_n10000"][name])
        assert fit.average_marginal_effect() == close(in_r["ame"][name])


def test_marginal_contrasts_match_r(case):
    process, in_r = case
    contrast = in_r["x1_0_to_1"]["true_standardised"]
    assert [process.risk(0), process.risk(1)] == close([contrast["risk0"], contrast["risk1"]])
    assert process.risk_difference == close(contrast["risk_difference"])
    assert np.log(process.marginal_odds_ratio) == close(contrast["log_odds_ratio"])


def test_draws_centre_on_rs_limits(reference):
    in_r = reference("collapsibility")["blog"]
    slopes = arrays.monte_carlo(
        lambda rng: {k: fit.coef[1] for k, fit in both_logits(Process().draw(rng, 10_000)).items()},
        truth={"full": 1, "short": in_r["limit_slope"]},
        replications=100,
    )
    for name, record in slopes.items():
        assert abs(record.bias) < 4 * record.mc_se
        assert record.sd == pytest.approx(in_r["se_slope_n10000"][name], rel=0.25)


def test_a_large_trial_finds_what_each_estimate_aims_at(case):
    process, in_r = case
    contrast = in_r["x1_0_to_1"]["true_standardised"]
    aims = [1, contrast["log_odds_ratio"], contrast["risk_difference"], contrast["risk_difference"]]
    fits = trial_estimates(process.trial(np.random.default_rng(1), 100_000))
    for fit, aim in zip(fits.values(), aims, strict=True):
        assert abs(fit.unbounded - aim) < 4 * fit.se


@pytest.mark.parametrize(("effect", "strength"), [(1, 2), (1, 0), (1, 3), (0, 2)])
def test_the_widgets_first_draws_are_typical_for_each_thing_to_try(effect, strength):
    process = Process(effect, strength)
    for presses in range(11):
        sample = process.trial(np.random.default_rng(widget.SEED + presses), widget.PEOPLE)
        for name, fit in trial_estimates(sample).items():
            assert fit.ci[0] < widget.truths(process)[name] < fit.ci[1], (presses, name)
