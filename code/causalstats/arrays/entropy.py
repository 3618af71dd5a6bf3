"""Entropy-balancing weights: as even as possible, subject to exact balance of means."""

import numpy as np
from numpy.typing import ArrayLike

from causalstats.arrays.design import Covariates, Design
from causalstats.arrays.inputs import Floats, Mask
from causalstats.arrays.newton import ExponentialLoss, minimise
from causalstats.arrays.study import Study, as_study
from causalstats.arrays.weights import comparable
from causalstats.errors import BalanceError, SeparationError, quoted


def entropy_weights(
    treatment: ArrayLike, covariates: Covariates, *, estimand: str = "ATE"
) -> Floats:
    """Weights w ∝ exp(λ'x) that give each arm the target's covariate means exactly.

    The target is the whole sample for the ATE and the treated for the ATT. Weights average 1
    in each arm, not counting the zeros that the ATT gives to controls of a kind that no treated
    row shares. Raises `BalanceError` when no positive weights can do it.

    >>> entropy_weights([1, 1, 0, 0], [1, 2, 0, 4], estimand="ATT")
    array([1.  , 1.  , 1.25, 0.75])
    """
    everyone = as_study(np.zeros(np.size(treatment)), treatment, estimand, 0.95, None)
    study, w = balancing_weights(everyone, covariates)
    weights = np.zeros_like(everyone.a)
    weights[study.kept] = w
    return weights


def balancing_weights(study: Study, covariates: Covariates) -> tuple[Study, Floats]:
    try:
        return study, _weights(study, study.design(covariates))
    except BalanceError as error:
        try:
            narrower, _ = comparable(study, covariates)
        except SeparationError:
            raise error from None
        if narrower is study:
            raise
    return narrower, _weights(narrower, narrower.design(covariates))


def _weights(study: Study, design: Design) -> Floats:
    a, weights = study.a, np.ones_like(study.a)
    weights[a == 0] = _tilt(design, a == 0, study.target, "control")
    if study.estimand == "ATE":
        weights[a == 1] = _tilt(design, a == 1, study.target, "treated")
    return weights


def _tilt(design: Design, rows: Mask, target: Floats, arm: str) -> Floats:
    basis = design.basis[0]
    x, goal = np.asfortranarray(basis[rows]), target @ basis / target.sum()
    tilt, converged = minimise(ExponentialLoss(x, goal, 1 / len(x)), np.zeros(len(goal)))
    if not converged:
        raise _unreachable(design, rows, target, tilt, arm)
    return np.maximum(np.exp(x @ tilt), np.finfo(float).tiny)


def _unreachable(
    design: Design, rows: Mask, target: Floats, tilt: Floats, arm: str
) -> BalanceError:
    values = design.values[:, 1:]
    goal = target @ values / target.sum()
    guilty = (goal <= values[rows].min(axis=0)) | (goal >= values[rows].max(axis=0))
    if not guilty.any():
        reach = np.abs(design.basis[1] @ tilt)[1:] * values.std(axis=0)
        guilty = reach >= reach.max() / 3
    columns = np.array(design.names[1:])[guilty].tolist()
    return BalanceError(
        f"Balance on {quoted(columns)} cannot be reached: the target mean is not inside the range "
        f"of the {rows.sum()} {arm} rows. Pool rare categories, balance fewer covariates, or keep "
        "only rows where the arms overlap.",
        columns,
    )
