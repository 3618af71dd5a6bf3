"""E-values and robustness values, against the papers and against confounders built to order."""

import numpy as np
import pytest

import causalstats as cs
from causalstats import arrays

pytestmark = pytest.mark.unit


@pytest.mark.parametrize(
    ("ratio", "printed"), [(3.9, 7.26), (1.8, 3.0), (0.80, 1.81), (0.91, 1.43)]
)
def test_the_e_values_of_vanderweele_and_ding(ratio, printed):
    assert arrays.e_value(ratio) == pytest.approx(printed, abs=0.005)


def test_a_confounder_as_strong_as_the_e_value_can_give_the_whole_ratio(data):
    fit = cs.iptw(data, "event", "a", "x", scale="risk_ratio")
    found = cs.e_value(fit)
    for strength, ratio in [(found.estimate, fit.estimate), (found.limit, fit.ci[0])]:
        assert strength**2 / (2 * strength - 1) == pytest.approx(ratio)


def test_other_measures_are_turned_into_risk_ratios(data):
    odds = cs.naive(data, "event", "a", scale="odds_ratio")
    assert cs.e_value(odds).risk_ratio == pytest.approx(odds.estimate**0.5)
    gap = cs.naive(data, "y", "a")
    assert cs.e_value(gap).risk_ratio == pytest.approx(np.exp(0.91 * gap.estimate / data.y.std()))
    assert cs.e_value(cs.naive(data, "z", "a")).limit == 1
    with pytest.raises(cs.SpecificationError, match="risk_ratio"):
        cs.e_value(cs.naive(data, "event", "a"))


def test_the_robustness_values_of_darfur():
    """Cinelli and Hazlett's regression has t = 4.18445 on 783 degrees of freedom."""
    assert arrays.robustness_value(4.18445, 783) == pytest.approx(0.1388, abs=5e-5)
    assert arrays.robustness_value(4.18445, 783, 0.95) == pytest.approx(0.0763, abs=5e-5)


def confounder(data, of_treatment, of_outcome):
    """A column with these partial R²s, given x and z, that pulls the effect towards zero."""
    data = data.assign(noise=np.cos(data.index))
    treatment, outcome, noise = (
        (left := cs.ols(data, formula).residuals) / left.std()
        for formula in ["a ~ x + z", "y ~ a + x + z", "noise ~ y + a + x + z"]
    )
    rest = of_outcome**0.5 * outcome + (1 - of_outcome) ** 0.5 * noise
    return of_treatment**0.5 * treatment + (1 - of_treatment) ** 0.5 * rest


def test_a_confounder_as_strong_as_the_robustness_value_removes_the_effect(data):
    found = cs.robustness_value(cs.regression(data, "y", "a", "x + z"))

    def adjusted(*shares):
        hidden = data.assign(u=confounder(data, *shares))
        return cs.ols(hidden, "y ~ a + x + z + u", se="classical").intervals()["a"]

    assert adjusted(found.estimate, found.estimate).estimate == pytest.approx(0, abs=1e-9)
    assert adjusted(found.limit, found.limit).p_value == pytest.approx(0.05)
    assert adjusted(found.partial_r_squared, 1).estimate == pytest.approx(0, abs=1e-9)
    bound = found.bound("z", times=0.5)
    assert adjusted(bound.treatment, bound.outcome).estimate == pytest.approx(bound.estimate)


def test_what_has_no_robustness_value(data):
    with pytest.raises(cs.SpecificationError, match="least-squares"):
        cs.robustness_value(cs.iptw(data, "y", "a", "x"))
    with pytest.raises(cs.SpecificationError, match="smaller multiple"):
        cs.robustness_value(cs.ols(data, "y ~ a + x"), "a").bound("x", times=50)
