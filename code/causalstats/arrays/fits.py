"""Least squares, logistic and Poisson regression, with their standard errors."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from causalstats.arrays.design import Covariates, Design, as_design, weighted_gram
from causalstats.arrays.distributions import expit
from causalstats.arrays.inputs import Floats, Mask, as_binary, as_column, as_weights
from causalstats.arrays.newton import ExponentialLoss, LogitLoss, minimise
from causalstats.arrays.units import FULL_LEVERAGE, ROWS, Units, inflation
from causalstats.errors import DataError, SeparationError, SpecificationError, check_option, quoted

REGRESSION_ERRORS = ("classical", "HC0", "HC1", "HC2", "HC3", "survey")
LEVERAGE_POWER = {"HC2": 0.5, "HC3": 1.0}


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted regression: `coef` (intercept first), `fitted`, `residuals`, `se()`, `predict()`."""

    design: Design = field(repr=False)
    y: Floats = field(repr=False)
    weights: Floats = field(repr=False)
    basis_coef: Floats = field(repr=False)
    family: str

    def __repr__(self) -> str:
        terms = ", ".join(f"{n}={c:.4g}" for n, c in zip(self.design.names, self.coef, strict=True))
        return f"Fit({terms})"

    @property
    def logistic(self) -> bool:
        return self.family == "logistic"

    @cached_property
    def coef(self) -> Floats:
        return self.design.basis[1] @ self.basis_coef

    @cached_property
    def linear_predictor(self) -> Floats:
        return self.design.basis[0] @ self.basis_coef

    @cached_property
    def fitted(self) -> Floats:
        return self.response(self.linear_predictor)

    @cached_property
    def residuals(self) -> Floats:
        return self.y - self.fitted

    @property
    def residual_df(self) -> int:
        return len(self.y) - len(self.coef)

    @property
    def r_squared(self) -> float:
        deviations = self.y - np.average(self.y, weights=self.weights)
        return float(1 - self.weights @ self.residuals**2 / (self.weights @ deviations**2))

    def predict(self, covariates: Covariates) -> Floats:
        """The expected outcome, or the risk, at other values of the covariates."""
        names = self.design.names[1:]
        if isinstance(covariates, dict):
            if absent := [name for name in names if name not in covariates]:
                raise DataError(f"The covariates lack {quoted(absent)}. Add the model's columns.")
            covariates = np.column_stack([covariates[name] for name in names])
        if not isinstance(covariates, Design):
            covariates = as_design(covariates, len(np.atleast_1d(np.asarray(covariates))))
        if len(covariates.names) != len(self.coef):
            raise DataError(f"Give one column for each of {quoted(names)}, and no intercept.")
        return self.response(covariates.values @ self.coef)

    def response(self, linear_predictor: Floats) -> Floats:
        if self.family == "poisson":
            return np.exp(linear_predictor)
        return expit(linear_predictor) if self.logistic else linear_predictor

    def slope(self, predicted: Floats) -> Floats:
        """How fast each prediction rises with its linear predictor."""
        if self.family == "poisson":
            return predicted
        return predicted * (1 - predicted) if self.logistic else np.ones_like(predicted)

    def average_marginal_effect(self, column: int = 1) -> float:
        """The mean derivative of the prediction in one column; column 0 is the intercept."""
        return float(self.coef[column] * np.average(self.slope(self.fitted), weights=self.weights))

    @cached_property
    def curvature(self) -> Floats:
        """Each row's weight in the information matrix, Σ curvature x x'."""
        return self.weights * self.slope(self.fitted)

    @cached_property
    def to_standard(self) -> Floats:
        """The matrix that turns the columns into standard ones, whose information matrix is I."""
        basis, transform = self.design.basis
        sizes, directions = np.linalg.eigh(weighted_gram(basis, self.curvature))
        return transform @ directions / np.sqrt(sizes)

    @property
    def _standard_columns(self) -> Floats:
        return self.to_standard.T @ self.design.values.T

    @cached_property
    def leverage(self) -> Floats:
        """How far each row pulls its own fitted value towards itself, from 0 to 1."""
        return self.curvature * np.sum(self._standard_columns**2, axis=0)

    @property
    def fitted_exactly(self) -> Mask:
        """Rows of leverage 1. Their residual is zero whatever their outcome."""
        return self.leverage > FULL_LEVERAGE

    def inflated_residuals(self, power: float) -> Floats:
        """e / (1 − leverage)^power, which undoes the shrinking of residuals by the fit."""
        return self.residuals * inflation(self.leverage, power) if power else self.residuals

    def covariance(
        self, kind: str = "classical", combinations: Floats | None = None, units: Units = ROWS
    ) -> Floats:
        """The covariance of the coefficients, or of `combinations @ coef`, with weights fixed.

        HC2 and HC3 are NaN for whatever depends on a row of leverage 1.
        """
        check_option("se", kind, REGRESSION_ERRORS)
        standard = self.to_standard if combinations is None else combinations @ self.to_standard
        if kind == "classical":
            if units.clustered:
                raise SpecificationError(
                    "se='classical' assumes independent rows. With a cluster, keep the default."
                )
            linear = self.family == "linear"
            noise = self.weights @ self.residuals**2 / self.residual_df if linear else 1
            return noise * standard @ standard.T
        x, power = self._standard_columns, LEVERAGE_POWER.get(kind, 0)
        scores = units.total(x * (self.weights * self.residuals))
        moves = standard @ units.without_own(x, self.curvature, scores, power)
        if power and self.fitted_exactly.any():
            pull = np.abs(standard @ x * self.weights)
            moves[pull[:, self.fitted_exactly].max(axis=1) > 1e-7 * pull.max(axis=1)] = np.nan
        count, n = moves.shape[1], len(self.y)
        factors = {"survey": 1, "HC1": (n - 1) / self.residual_df}
        factor = factors[kind] * count / (count - 1) if kind in factors else 1
        return factor * moves @ moves.T

    def se(self, kind: str = "classical") -> Floats:
        """The coefficients' standard errors: "classical", "HC0" to "HC3", or "survey"."""
        return np.sqrt(self.covariance(kind).diagonal())

    def df(self, kind: str, units: Units = ROWS, combination: Floats | None = None) -> float:
        """Degrees of freedom for intervals.

        As in R they are the residuals', or the clusters less one, and infinite for a logit outside
        a survey. One `combination` of the coefficients gets Bell and McCaffrey's under HC2.
        """
        if kind == "HC2" and self.family == "linear" and combination is not None:
            return self._bell_mccaffrey(units, combination @ self.to_standard)
        if units.clustered:
            return len(units.members) - 1
        return self.residual_df if self.family == "linear" or kind == "survey" else math.inf

    def _bell_mccaffrey(self, units: Units, standard: Floats) -> float:
        """(tr M)² / tr M², where the HC2 variance is ε'Mε for independent, equal errors ε."""
        x = self._standard_columns
        repeated = np.outer(standard, np.ones_like(units.total(self.y)))
        adjusted = units.by_row(units.without_own(x, self.weights, repeated, 0.5))
        pull = np.einsum("ij,ij->j", x, adjusted)
        own, shared = units.total(self.weights * pull**2), units.total(x * (self.weights * pull))
        overlap = np.sum(shared**2, axis=0)
        squares = own @ (own - 2 * overlap) + np.sum((shared @ shared.T) ** 2)
        return float(np.sum(own - overlap) ** 2 / squares)


def least_squares(
    outcome: ArrayLike, covariates: Covariates = None, weights: ArrayLike | None = None
) -> Fit:
    """Linear regression with an intercept. Solves Σ w x (y − x'β) = 0.

    >>> least_squares([1, 3, 5, 7], [0, 1, 2, 3])
    Fit(Intercept=1, x1=2)
    """
    y = as_column(outcome, "outcome")
    design = as_design(covariates, len(y))
    w = np.ones_like(y) if weights is None else as_weights(weights, len(y))
    basis = design.basis[0]
    coef = np.linalg.solve(weighted_gram(basis, w), (w * y) @ basis)
    return Fit(design, y, w, coef, "linear")


def logit(
    outcome: ArrayLike,
    covariates: Covariates = None,
    weights: ArrayLike | None = None,
    *,
    fractional: bool = False,
    name: str = "outcome",
) -> Fit:
    """Logistic regression with an intercept. Solves Σ w x (y − expit(x'β)) = 0.

    Raises `SeparationError` when no finite solution exists; `name` is the outcome's name there.
    With `fractional` the outcome may be a probability, as in finding a large-sample limit.

    >>> logit([0, 1, 1, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1, 1, 1]).fitted[[0, -1]].round(3)
    array([0.667, 0.6  ])
    """
    y = (as_column if fractional else as_binary)(outcome, name)
    if fractional and not 0 <= y.min() <= y.max() <= 1:
        raise DataError(f"{name!r} leaves the range 0 to 1. A fractional logit needs proportions.")
    if y.sum() in (0, len(y)):
        raise DataError(f"{name!r} is {y[0]:g} in every row. A logit needs both 0s and 1s.")
    design = as_design(covariates, len(y))
    x = design.basis[0]
    w = None if weights is None else as_weights(weights, len(y))
    start = _first_guess(x, y) if w is None else np.zeros(x.shape[1])
    coef, converged = minimise(LogitLoss(x, y, w), start)
    fit = Fit(design, y, design.values[:, 0] if w is None else w, coef, "logistic")
    if not converged:
        raise _separation(fit, name)
    return fit


def poisson(
    outcome: ArrayLike, covariates: Covariates = None, weights: ArrayLike | None = None
) -> Fit:
    """Poisson regression with an intercept. Solves Σ w x (y − exp(x'β)) = 0.

    For counts over unequal times, pass the rates as the outcome and the times as the weights.

    >>> poisson([1, 3, 5, 7], [0, 0, 1, 1]).fitted.round(3)
    array([2., 2., 6., 6.])
    """
    y = as_column(outcome, "outcome")
    if y.min() < 0 or y.max() == 0:
        raise DataError("'outcome' is negative somewhere, or 0 everywhere. A rate needs events.")
    design = as_design(covariates, len(y))
    x = design.basis[0]
    w = np.ones_like(y) if weights is None else as_weights(weights, len(y))
    start = np.log(np.average(y, weights=w)) * x.mean(axis=0)
    coef, converged = minimise(ExponentialLoss(x, (w * y) @ x, w), start)
    fit = Fit(design, y, w, coef, "poisson")
    if not converged:
        columns = _blamed(fit, np.zeros(len(coef) - 1, dtype=bool))
        raise SeparationError(
            f"'outcome' is always 0 at some values of {quoted(columns)}, so the Poisson model has "
            "no finite fit. Pool rare categories, or remove the covariate.",
            columns,
        )
    return fit


def _first_guess(x: Floats, y: Floats) -> Floats:
    """Fisher's discriminant: nearly the logit when covariates are normal, halving the steps."""
    moments = y @ x / len(y)
    share = moments.item(0)
    variance, explained = share * (1 - share), (moments @ moments).item() - share**2
    within = max(variance - explained, variance / 4)
    guess = moments / within
    guess[0] = math.log(share / (1 - share)) - explained / within * (0.5 - share) / variance
    # A rare category or an outlier can throw it so far out that Newton's method cannot return.
    return guess if np.abs(x @ guess).max() < 14 else np.zeros_like(guess)


def _blamed(fit: Fit, guilty: Mask) -> list[str]:
    """The `guilty` columns, or if there are none, those whose coefficients ran away."""
    if not guilty.any():
        reach = np.abs(fit.coef[1:]) * np.ptp(fit.design.values[:, 1:], axis=0)
        guilty = reach >= reach.max() / 3
    return [column for column, flag in zip(fit.design.names[1:], guilty, strict=True) if flag]


def _separation(fit: Fit, name: str) -> SeparationError:
    ones, zeros = fit.design.values[fit.y > 0, 1:], fit.design.values[fit.y < 1, 1:]
    alone = (ones.min(axis=0) >= zeros.max(axis=0)) | (ones.max(axis=0) <= zeros.min(axis=0))
    columns = _blamed(fit, alone)
    complete = bool(((fit.linear_predictor > 0) == fit.y).all())
    return SeparationError(
        f"Separation: {name!r} is determined by {quoted(columns)} in "
        f"{'every row' if complete else 'some rows'}, so the logit has no finite fit. "
        "Pool rare categories, remove the covariate, or keep only rows where both values occur.",
        columns,
        complete,
        fit.fitted,
    )
