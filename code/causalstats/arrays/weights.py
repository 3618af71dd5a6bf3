"""Propensity scores, the rows that they leave to compare, and the weights made from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from causalstats.arrays.design import Covariates, Design, as_design
from causalstats.arrays.fits import Fit, logit
from causalstats.arrays.inputs import Floats, Mask, as_column, as_treatment
from causalstats.arrays.outcome_models import Prediction
from causalstats.arrays.stacking import Stack
from causalstats.arrays.study import ESTIMANDS, Study
from causalstats.errors import (
    DataError,
    PositivityError,
    SeparationError,
    SpecificationError,
    check_option,
)

NO_CHANCE = 1e-9  # A score that Newton's method has driven this far down is on its way to 0.


def propensity_scores(treatment: ArrayLike, covariates: Covariates) -> Floats:
    """Each row's probability of treatment, e(X), from a logistic regression."""
    return fit_propensity(as_treatment(treatment), covariates).fitted


def fit_propensity(treatment: Floats, covariates: Covariates) -> Fit:
    return logit(treatment, as_design(covariates, len(treatment)).independent(), name="treatment")


def inverse_probability_weights(
    treatment: ArrayLike,
    propensity: ArrayLike,
    *,
    estimand: str = "ATE",
    stabilize: bool = False,
    trim: float | None = None,
    clip: float | None = None,
) -> Floats:
    """h(e)/e for the treated and h(e)/(1 − e) for controls, where h says who counts.

    h is 1 for the ATE, e for the ATT, and e(1 − e) for the ATO, which gives overlap weights.
    `stabilize` rescales each arm so that its weights average about 1. `trim=0.05` gives no
    weight to a row whose score is outside [0.05, 0.95]. `clip=0.05` moves scores into that
    range instead; for the ATT it only lowers those above it.

    >>> inverse_probability_weights([1, 1, 0, 0], [0.5, 0.25, 0.5, 0.75])
    array([2., 4., 2., 4.])
    """
    a = as_treatment(treatment)
    e = as_column(propensity, "propensity", len(a))
    check_option("estimand", estimand, ESTIMANDS)
    if e.min() < 0 or e.max() > 1:
        raise DataError("'propensity' leaves the range 0 to 1. Pass probabilities, not log odds.")
    if trim:
        rows, weights = _inside(a, e, trim), np.zeros_like(a)
        weights[rows] = inverse_probability_weights(
            a[rows], e[rows], estimand=estimand, stabilize=stabilize, clip=clip
        )
        return weights
    e = _clipped(e, estimand, clip)
    own_arm = np.where(a == 1, e, 1 - e)
    if own_arm.min() == 0:
        raise DataError(
            "'propensity' gives a row no chance of the arm that it is in, so its weight is "
            "infinite. Look for an outlying covariate, or set trim or clip."
        )
    weights = tilt(e, estimand) / own_arm
    if stabilize:
        weights *= np.where(a == 1, a.sum(), (1 - a).sum()) / tilt(e, estimand).sum()
    return weights


def tilt(e: Floats, estimand: str) -> Floats:
    """h(e): how much rows with each score count in the estimand."""
    if estimand == "ATE":
        return np.ones_like(e)
    return e if estimand == "ATT" else e * (1 - e)


def _check_bound(name: str, bound: float) -> None:
    if not 0 <= bound < 0.5:
        raise SpecificationError(
            f"{name}={bound!r} is not between 0 and 0.5. It bounds the propensity score: "
            f"{name}=0.01 means scores from 0.01 to 0.99."
        )


def _clipped(e: Floats, estimand: str, clip: float | None) -> Floats:
    if not clip:
        return e
    _check_bound("clip", clip)
    if estimand == "ATO":
        raise SpecificationError("Overlap weights are at most 1 already. Remove clip.")
    # For the ATT a low score means a low weight. Raising it would bring in unlike controls.
    return np.clip(e, clip if estimand == "ATE" else 0, 1 - clip)


def _inside(a: Floats, e: Floats, trim: float) -> Mask:
    _check_bound("trim", trim)
    rows = (trim <= e) & (e <= 1 - trim)
    treated, control = int(a[rows].sum()), int((1 - a[rows]).sum())
    if min(treated, control) < 2:
        raise PositivityError(
            f"trim={trim!r} leaves {treated} treated and {control} control rows, as scores run "
            f"from {e.min():.2g} to {e.max():.2g}. Trim less."
        )
    return rows


def trimmed(study: Study, covariates: Covariates, trim: float | None) -> Study:
    """Only the rows whose score is from `trim` to 1 − `trim`. Models are then fitted afresh."""
    if not trim:
        return study
    study = study.within(_inside(study.a, _limiting_scores(study, covariates), trim))
    # The cut can leave a category in one arm only. Its rows then have a score of 0 or 1.
    e = _limiting_scores(study, covariates)
    return study.within(_inside(study.a, e, NO_CHANCE))


def _limiting_scores(study: Study, covariates: Covariates) -> Floats:
    try:
        return fit_propensity(study.a, study.design(covariates)).fitted
    except SeparationError as error:
        if error.complete:
            raise
        return error.fitted


def comparable(study: Study, covariates: Covariates) -> tuple[Study, Fit]:
    """The propensity model, without the one-armed kinds of rows that the estimand ignores.

    The ATT ignores controls whose score is 0, and the ATO also treated rows whose score is 1.
    """
    try:
        return study, fit_propensity(study.a, study.design(covariates))
    except SeparationError as error:
        ignored = tilt(error.fitted, study.estimand) < NO_CHANCE
        if not ignored.any() or min(np.sum(~ignored & (study.a == arm)) for arm in (0, 1)) < 2:
            raise
    study = study.within(~ignored)
    return study, fit_propensity(study.a, study.design(covariates))


@dataclass(frozen=True, eq=False)
class Weighting:
    """The weights of a study's rows, with the propensity model that gave them."""

    study: Study
    fit: Fit
    stabilize: bool
    clip: float | None

    @cached_property
    def weights(self) -> Floats:
        a, e, estimand = self.study.a, self.fit.fitted, self.study.estimand
        return inverse_probability_weights(
            a, e, estimand=estimand, stabilize=self.stabilize, clip=self.clip
        )

    def default_error(self, outcome_design: Design) -> str:
        """For a method with an outcome model too.

        If that model has all the propensity model's columns, estimating the weights matters little,
        and correcting both models for leverage would make intervals needlessly wide.
        """
        covered = outcome_design.contains(self.fit.design) and not self.study.units.clustered
        return "stacked_HC3" if covered else "jackknife"

    def passed_on(self, stack: Stack, terms: Floats) -> Floats:
        """How sums of weighted terms move because the weights were estimated."""
        a, e, estimand = self.study.a, self.fit.fitted, self.study.estimand
        # The slope of log(weight) in the log odds of treatment is that of log h, less a − e.
        of_tilt = {"ATE": 0 * e, "ATT": 1 - e, "ATO": 1 - 2 * e}[estimand]
        slopes = np.where(_clipped(e, estimand, self.clip) == e, of_tilt - (a - e), 0)
        moved = _moved_by(self.fit, stack, terms * slopes)
        if self.stabilize:  # The share treated is an estimate too.
            moved += _moved_by(logit(a), stack, terms * (a - a.mean()))
        return moved


def _moved_by(fit: Fit, stack: Stack, slopes: Floats) -> Floats:
    return stack.passed_on(Prediction.in_sample(fit), fit.residuals, slopes)


def fit_weights(
    study: Study, covariates: Covariates, stabilize: bool, trim: float | None, clip: float | None
) -> Weighting:
    return Weighting(*comparable(trimmed(study, covariates, trim), covariates), stabilize, clip)
