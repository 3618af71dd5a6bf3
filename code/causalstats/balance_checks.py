"""Are the arms alike? The balance of covariates before and after weighting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causalstats import arrays
from causalstats.arrays.inputs import Floats, Mask, is_binary
from causalstats.effect import Effect
from causalstats.errors import DataError, SpecificationError, check_option
from causalstats.formulas import FormulaLike, build, parse
from causalstats.intervals import dropped_note
from causalstats.samples import Data, as_frame, check_roles, select, with_weights
from causalstats.tables import Labels, ShownAsTable, Table, relabel, table

UNWEIGHTED = "Unweighted"


@dataclass(frozen=True, eq=False, repr=False)
class Balance(ShownAsTable):
    """Balance before and after weighting.

    `smd` and `variance_ratio` have a row for each covariate and a column for each set of
    weights, the first being "Unweighted". `ess` has the effective sample size of each arm.
    """

    _smd: pd.DataFrame
    _variance_ratio: pd.DataFrame
    _ess: pd.DataFrame
    labels: Labels
    n_dropped: int

    @property
    def smd(self) -> pd.DataFrame:
        return self._smd.copy()

    @property
    def variance_ratio(self) -> pd.DataFrame:
        return self._variance_ratio.copy()

    @property
    def ess(self) -> pd.DataFrame:
        return self._ess.copy()

    def imbalanced(self, weighting: str | None = None, threshold: float = 0.1) -> list[str]:
        """The covariates whose |SMD| exceeds the threshold; by default under the last weights."""
        weighting = self._smd.columns[-1] if weighting is None else weighting
        check_option("weighting", weighting, list(self._smd.columns))
        return self._smd.index[self._smd[weighting].abs() > threshold].tolist()

    def tidy(self) -> pd.DataFrame:
        """One row for each covariate and set of weights."""
        measures = {"smd": self._smd.stack(), "variance_ratio": self._variance_ratio.stack()}
        return pd.DataFrame(measures).reset_index()

    def table(self, digits: int = 3, variance_ratios: bool = False) -> Table:
        shown = self._variance_ratio.dropna(how="all") if variance_ratios else self._smd
        shown = shown.rename(index=lambda term: relabel(term, self.labels))
        sizes = "; ".join(f"{k} {t:,.0f} and {c:,.0f}" for k, (t, c) in self._ess.items())
        notes = (
            "Variance ratios, treated over control."
            if variance_ratios
            else "Standardised mean differences, treated minus control.",
            f"Effective numbers of treated and controls: {sizes}.",
            *dropped_note(self.n_dropped),
        )
        return replace(table(shown.rename_axis("Covariate"), digits=digits), notes=notes)


def balance(
    data: Data,
    treatment: str,
    covariates: FormulaLike,
    *,
    weights: Any = None,
    labels: Labels = None,
    standardizer: str | None = None,
    treated: object = None,
    missing: str = "error",
) -> Balance:
    """Standardised mean differences, variance ratios and effective sample sizes.

    SMD = (treated mean − control mean) / √((v₁ + v₀)/2), with unweighted variances, as in R's
    `cobalt`. Fits of the ATT use v₁ alone; see `arrays.standardized_differences` for other
    values of `standardizer`. Every level of a category gets a row.

    `weights` is a fit, a column's name, an array, or a dict of those by label. The covariates
    need not be those that the weights were made from.

    >>> fit = iptw(nhefs, "wt82_71", "qsmk", confounders)
    >>> checked = balance(nhefs, "qsmk", "age + sex", weights=fit)
    >>> checked.imbalanced("Unweighted"), checked.imbalanced()
    (['age', 'sex'], [])
    """
    frame = as_frame(data)
    terms = parse(covariates, frame.columns)
    if not terms.variables:
        raise SpecificationError("There is nothing to compare. Name at least one covariate.")
    check_roles([terms], treatment=treatment)
    if not isinstance(weights, Mapping):
        weights = {} if weights is None else {"Weighted": weights}
    if UNWEIGHTED in weights:
        raise SpecificationError(f"The label {UNWEIGHTED!r} is taken. Choose another.")
    if standardizer is None:
        estimands = {source.estimand for source in weights.values() if isinstance(source, Effect)}
        standardizer = "treated" if estimands == {"ATT"} else "pooled"
    columns = {label: f"the weights ({label})" for label in weights}
    for label, source in weights.items():
        values = source.weights if isinstance(source, Effect) else source
        frame = with_weights(frame, values, columns[label])
    sample = select(frame, [treatment, *terms.variables, *columns.values()], missing)
    a = sample.treatment(treatment, treated)
    for label, source in weights.items():
        if isinstance(source, Effect):
            _check_same_rows(label, source, frame, sample.kept, a)
    design, _ = build(terms, sample.covariates(terms), every_level=True)
    sets = {UNWEIGHTED: np.ones_like(a)} | {
        label: sample.weights(name, allow_zero=True) for label, name in columns.items()
    }

    def by_weights(measure: Any, rows: Sequence[str], name: str) -> pd.DataFrame:
        values = {label: measure(w) for label, w in sets.items()}
        return pd.DataFrame(values, pd.Index(rows, name=name)).rename_axis(columns="weighting")

    names = design.names[1:]
    smd = by_weights(
        lambda w: arrays.standardized_differences(a, design, w, standardizer=standardizer),
        names,
        "covariate",
    )
    ratios = by_weights(lambda w: arrays.variance_ratios(a, design, w), names, "covariate")
    # The variance of a 0/1 column follows from its mean, so its ratio says nothing new.
    ratios.loc[[is_binary(column) for column in design.values.T[1:]]] = np.nan
    ess = by_weights(
        lambda w: [arrays.effective_sample_size(w[a == arm]) for arm in (1, 0)],
        ["treated", "control"],
        "arm",
    )
    return Balance(smd, ratios, ess, dict(labels or {}), sample.dropped)


def _check_same_rows(label: str, fit: Effect, frame: pd.DataFrame, kept: Mask, a: Floats) -> None:
    """An index that was reset after sorting still matches, but the treatment then does not."""
    fitted_arms = with_weights(frame, fit.sample.spread(fit.arms, "arm"), "arm")["arm"]
    if (fitted_arms.to_numpy()[kept] == 1 - a).any():
        raise DataError(
            f"The treatment differs from {fit.treatment!r} in the fit {label!r}, so its weights "
            "belong to other rows. Pass the data, and the treated value, that the fit used."
        )
