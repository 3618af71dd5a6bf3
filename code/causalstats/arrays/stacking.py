"""Standard errors that carry the uncertainty of one fitted model into the next.

Each estimator solves a stack of equations Σ ψ = 0: first its models', then its means'. Leave one
unit out, and the solution moves by about A⁻¹ψ, where ψ is that unit's terms and A is minus the
equations' derivative. The squared moves add up to the sandwich variance. The jackknife also takes
the unit out of A, which matters when a few units carry much of the weight.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causalstats.arrays.diagnostics import effective_sample_size
from causalstats.arrays.inputs import Floats
from causalstats.arrays.outcome_models import Prediction
from causalstats.arrays.study import Study
from causalstats.arrays.units import Units, inflation
from causalstats.errors import SpecificationError

RESIDUAL_POWER = {"stacked_HC2": 0.5, "stacked_HC3": 1.0}
STACKED_ERRORS = ("jackknife", "stacked", *RESIDUAL_POWER)


@dataclass(frozen=True, eq=False)
class Stack:
    """The moves of means and models under one kind of error. Rows or units run last."""

    study: Study
    kind: str

    def __post_init__(self) -> None:
        if self.units.clustered and self.kind not in ("jackknife", "stacked"):
            raise SpecificationError(
                f"se={self.kind!r} is for independent rows. With a cluster, keep the default "
                "error, or use 'stacked' or 'bootstrap'."
            )

    @property
    def units(self) -> Units:
        return self.study.units

    @property
    def removes_unit(self) -> bool:
        return self.kind == "jackknife"

    @cached_property
    def _arm_sizes(self) -> Floats:
        """The number of units in each arm. Clusters of unequal size count for less."""
        rows = self.units.total(np.array([self.study.a, 1 - self.study.a]))
        return np.array([effective_sample_size(arm) for arm in rows])

    @property
    def df(self) -> float:
        """Welch's degrees of freedom for arms of equal spread, if the error is corrected."""
        if self.kind not in ("jackknife", "stacked_HC3"):
            return len(self.units.members) - 1 if self.units.clustered else math.inf
        n = self._arm_sizes
        return float(np.sum(1 / n) ** 2 / np.sum(1 / (n**2 * np.maximum(n - 1, 1))))

    def covariance(self, moves: Floats) -> Floats:
        a = self.study.a
        if self.kind == "jackknife":  # Its usual (n − 1)/n, with the n of each unit's own arm.
            treated = self.units.total(a) / self.units.total(np.ones_like(a))
            n_treated, n_control = self._arm_sizes
            return moves * (1 - treated / n_treated - (1 - treated) / n_control) @ moves.T
        # AIPW's textbook error takes a sample variance, with n − 1.
        return moves @ moves.T * (len(a) / (len(a) - 1) if self.kind == "influence" else 1)

    def mean_moves(self, terms: Floats, counts: Floats, from_models: Floats | float) -> Floats:
        """For a mean μ that solves Σ (terms − μ counts) = 0."""
        total = counts.sum()
        moved = self.units.total(terms - counts * (terms.sum() / total)) + from_models
        return moved / (total - self.units.total(counts) if self.removes_unit else total)

    def residuals(self, model: Prediction) -> Floats:
        """An outcome model's residuals, which the HC2 and HC3 errors inflate."""
        return model.for_everyone(model.fit.inflated_residuals(RESIDUAL_POWER.get(self.kind, 0)))

    def model_moves(
        self, model: Prediction, residuals: Floats, from_weights: Floats | float = 0
    ) -> Floats:
        """For coefficients, on standard columns x, that solve Σ w x (y − prediction) = 0."""
        x, w = model.standard_columns, model.for_everyone(model.fit.weights)
        moves = self.units.total(x * (w * residuals)) + from_weights
        return self.units.without_own(x, w * model.slopes, moves, 1) if self.removes_unit else moves

    def passed_on(self, model: Prediction, residuals: Floats, slopes: Floats) -> Floats:
        """The moves of sums whose terms have these slopes in the model's linear predictor."""
        x = model.standard_columns
        if self.units.clustered:
            moves = self.model_moves(model, residuals)
            own = np.einsum("ij,ij->j", x, self.units.by_row(moves)) if self.removes_unit else 0
            return slopes @ x.T @ moves - self.units.total(slopes * own)
        # A row moves the coefficients along its own x, so the matrix of moves is never needed.
        w, reach = model.for_everyone(model.fit.weights), slopes @ x.T @ x
        if not self.removes_unit:
            return reach * (w * residuals)
        length = np.einsum("ij,ij->j", x, x)
        return (reach - slopes * length) * (w * residuals * inflation(w * model.slopes * length, 1))
