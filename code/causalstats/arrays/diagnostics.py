"""Balance, effective sample size and the omitted-variable identity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from causalstats.arrays.design import Covariates, as_design
from causalstats.arrays.fits import least_squares
from causalstats.arrays.inputs import Floats, as_column, as_treatment, as_weights
from causalstats.errors import check_option

STANDARDIZERS = ("pooled", "treated", "sample", "weighted", "raw_binary")


def effective_sample_size(weights: ArrayLike) -> float:
    """Kish's (Σ w)² / Σ w²: the number of unweighted rows that would be as precise.

    >>> effective_sample_size([1, 1, 4])
    2.0
    """
    w = as_weights(weights, allow_zero=True)
    return float(w.sum() ** 2 / (w @ w))


def standardized_differences(
    treatment: ArrayLike,
    covariates: Covariates,
    weights: ArrayLike | None = None,
    *,
    standardizer: str = "pooled",
) -> Floats:
    """For each covariate, (treated mean − control mean) / √((v₁ + v₀) / 2).

    Means are weighted. Variances are not, so that the yardstick is the same before and after,
    and a 0/1 column has variance p(1 − p). Other choices of `standardizer`: "treated" uses v₁
    alone (for the ATT), "sample" the n − 1 variance for 0/1 columns too, "weighted" the weighted
    variances, and "raw_binary" leaves 0/1 columns as differences in proportions.

    >>> standardized_differences([1, 1, 1, 0, 0, 0], [2, 3, 4, 1, 2, 3])
    array([1.])
    """
    check_option("standardizer", standardizer, STANDARDIZERS)
    arms = _arms(treatment, covariates, weights)
    binary = np.all([((x == 0) | (x == 1)).all(axis=0) for x, _ in arms], axis=0)
    variances = []
    for x, w in arms:
        mean_square = _mean_square(x, w if standardizer == "weighted" else None)
        as_proportion = binary & (standardizer != "sample")
        variances.append(mean_square * np.where(as_proportion, 1, len(x) / (len(x) - 1)))
    variance = (variances[0] + variances[1]) / 2
    if standardizer == "treated":  # A column that no treated row varies on keeps the pooled one.
        variance = np.where(variances[0] > 0, variances[0], variance)
    if standardizer == "raw_binary":
        variance = np.where(binary, 1, variance)
    origin = arms[0][0][0]  # Measuring from one row makes a constant column's gap exactly zero.
    treated, control = (np.average(x - origin, axis=0, weights=w) for x, w in arms)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(treated == control, 0.0, (treated - control) / np.sqrt(variance))


def variance_ratios(
    treatment: ArrayLike, covariates: Covariates, weights: ArrayLike | None = None
) -> Floats:
    """For each covariate, the treated variance over the control variance, both weighted."""
    treated, control = (
        _mean_square(x, w) / (1 - 1 / effective_sample_size(w))
        for x, w in _arms(treatment, covariates, weights)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return treated / control


def _arms(
    treatment: ArrayLike, covariates: Covariates, weights: ArrayLike | None
) -> list[tuple[Floats, Floats]]:
    a = as_treatment(treatment)
    x = as_design(covariates, len(a)).values[:, 1:]
    w = np.ones_like(a) if weights is None else as_weights(weights, len(a), allow_zero=True)
    return [(x[a == arm], w[a == arm]) for arm in (1, 0)]


def _mean_square(x: Floats, w: Floats | None) -> Floats:
    x = x - x[0]
    return np.average((x - np.average(x, axis=0, weights=w)) ** 2, axis=0, weights=w)


@dataclass(frozen=True, eq=False)
class Decomposition:
    """`bias` = `short` − `long` = Σ `beta` × `delta`, with a term for each omitted column."""

    short: float
    long: float
    beta: Floats
    delta: Floats

    @property
    def bias(self) -> float:
        return self.short - self.long


def omitted_variable_bias(
    outcome: ArrayLike, treatment: ArrayLike, omitted: Covariates, covariates: Covariates = None
) -> Decomposition:
    """Split the change in the treatment's coefficient when the `omitted` columns are left out.

    β is an omitted column's coefficient in the long regression. δ is the treatment's coefficient
    when that column is regressed on the treatment and the kept `covariates`.
    """
    y = as_column(outcome, "outcome")
    kept = as_design({"treatment": treatment}, len(y)).joined(as_design(covariates, len(y)))
    left_out = as_design(omitted, len(y))
    long = least_squares(y, kept.joined(left_out))
    return Decomposition(
        short=float(least_squares(y, kept).coef[1]),
        long=float(long.coef[1]),
        beta=long.coef[len(kept.names) :],
        delta=np.array([least_squares(z, kept).coef[1] for z in left_out.columns.values()]),
    )
