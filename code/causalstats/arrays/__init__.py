"""The arithmetic of `causalstats`, on NumPy arrays alone, so that it also runs in a browser.

Arguments come in the order outcome, treatment, covariates. Covariates are one column, a
rows × columns array or a dict of named columns, never with an intercept; `{}` means none.
Options mean the same as in the functions of the same name that take a data frame, but
`cluster` and `exposure` are arrays.

>>> import numpy as np
>>> from causalstats import arrays
>>> rng = np.random.default_rng(1)
>>> x = rng.normal(size=2000)
>>> a = rng.random(2000) < arrays.expit(x)
>>> y = 2 * a + x + rng.normal(size=2000)
>>> round(arrays.aipw(y, a, x).estimate)
2
"""

from causalstats.arrays.diagnostics import (
    Decomposition,
    effective_sample_size,
    omitted_variable_bias,
    standardized_differences,
    variance_ratios,
)
from causalstats.arrays.distributions import expit
from causalstats.arrays.entropy import entropy_weights
from causalstats.arrays.estimate import Estimate, Interval
from causalstats.arrays.estimators import (
    aipw,
    conditional_odds_ratio,
    entropy_balance,
    iptw,
    naive,
    regression,
    standardize,
    weighted_regression,
)
from causalstats.arrays.fits import Fit, least_squares, logit, poisson
from causalstats.arrays.sensitivity import e_value, robustness_value
from causalstats.arrays.simulation import Performance, bootstrap, monte_carlo
from causalstats.arrays.weights import inverse_probability_weights, propensity_scores

__all__ = [
    "Decomposition",
    "Estimate",
    "Fit",
    "Interval",
    "Performance",
    "aipw",
    "bootstrap",
    "conditional_odds_ratio",
    "e_value",
    "effective_sample_size",
    "entropy_balance",
    "entropy_weights",
    "expit",
    "inverse_probability_weights",
    "iptw",
    "least_squares",
    "logit",
    "monte_carlo",
    "naive",
    "omitted_variable_bias",
    "poisson",
    "propensity_scores",
    "regression",
    "robustness_value",
    "standardize",
    "standardized_differences",
    "variance_ratios",
    "weighted_regression",
]
