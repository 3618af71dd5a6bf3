"""Linear and logistic regressions from a formula."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec

from causalstats import arrays
from causalstats.arrays.inputs import Floats
from causalstats.arrays.uncertainty import why_undefined
from causalstats.arrays.units import as_units
from causalstats.errors import CausalStatsWarning, DataError, SpecificationError, renaming
from causalstats.expressions import unmarked
from causalstats.formulas import Terms, build, parse
from causalstats.intervals import dropped_note, error_name, intervals_table, tidy_intervals
from causalstats.samples import Data, Sample, as_frame, check_roles, select, with_weights
from causalstats.tables import Labels, ShownAsTable, Table, relabel


@dataclass(frozen=True, eq=False, repr=False)
class Model(ShownAsTable):
    """A fitted regression.

    `coef()`, `se()`, `p_values()`, `confint()` and `tidy()` are pandas objects by term.
    A category's term is named like `exercise[1]`, and a square like `age²`. It also has `n`,
    `n_dropped`, `r_squared`, `fitted` and `residuals`, and works in `maketables.ETable`.
    """

    outcome: str
    terms: tuple[str, ...]
    fit: arrays.Fit
    covariance: Floats
    se_type: str
    df: float
    level: float
    sample: Sample
    formula: tuple[Terms, ModelSpec] | None = None
    cluster: str | None = None
    effects: Mapping[str, arrays.Interval] = field(default_factory=dict)
    """Terms whose interval an estimator has made with more care."""

    @property
    def n(self) -> int:
        return len(self.fit.y)

    @property
    def n_dropped(self) -> int:
        return self.sample.dropped

    @property
    def r_squared(self) -> float:
        return np.nan if self.fit.logistic else self.fit.r_squared

    @property
    def fitted(self) -> pd.Series:
        return self.sample.spread(self.fit.fitted, "fitted")

    @property
    def residuals(self) -> pd.Series:
        return self.sample.spread(self.fit.residuals, "residual")

    def coef(self) -> pd.Series:
        return pd.Series(self.fit.coef, pd.Index(self.terms, name="term"), name="estimate")

    def se(self) -> pd.Series:
        return self.tidy()["se"]

    def p_values(self) -> pd.Series:
        return self.tidy()["p_value"]

    def confint(self) -> pd.DataFrame:
        return self.tidy()[["ci_low", "ci_high"]]

    def tidy(self) -> pd.DataFrame:
        """One row for each coefficient."""
        return tidy_intervals(self.intervals())

    def intervals(self) -> dict[str, arrays.Interval]:
        errors = np.sqrt(self.covariance.diagonal()).tolist()
        if np.isnan(errors).any() and self.se_type in ("HC2", "HC3"):
            warnings.warn(why_undefined(self.fit, self.se_type), CausalStatsWarning, stacklevel=3)
        return {
            term: arrays.Interval(estimate, se, self.df, self.level)
            for term, estimate, se in zip(self.terms, self.fit.coef.tolist(), errors, strict=True)
        } | dict(self.effects)

    def combination(self, multipliers: dict[str, float]) -> arrays.Interval:
        """A weighted sum of coefficients with its error, such as `{"qsmk": 1, "qsmk:age": 40}`."""
        if unknown := set(multipliers) - set(self.terms):
            raise SpecificationError(f"No term is called {min(unknown)!r}. Use {self.terms}.")
        rows = [self.terms.index(term) for term in multipliers]
        c = np.array(list(multipliers.values()))
        se = float(np.sqrt(c @ self.covariance[np.ix_(rows, rows)] @ c))
        return arrays.Interval(float(c @ self.fit.coef[rows]), se, self.df, self.level)

    def predict(self, data: Data) -> pd.Series:
        """The expected outcome, or the risk, for each row of other data."""
        terms, spec = self.specification()
        sample = select(as_frame(data), terms.variables, "error")
        design, _ = build(spec, sample.covariates(terms, check_levels=False))
        return sample.spread(self.fit.predict(design), self.outcome)

    def specification(self) -> tuple[Terms, ModelSpec]:
        if self.formula is None:
            raise SpecificationError(
                "This model is part of an estimator and knows only its own rows. "
                "Fit the same formula with ols() or logit() first."
            )
        return self.formula

    def table(self, digits: int = 3, labels: Labels = None) -> Table:
        kind = "Logistic regression" if self.fit.logistic else "Linear regression"
        summary = "in log odds" if self.fit.logistic else f"R² = {self.r_squared:.3f}"
        note = (
            f"{kind} of {relabel(self.outcome, labels)}, {summary}; N = {self.n:,}. "
            f"Standard errors: {error_name(self.se_type, self.cluster)}."
        )
        rows = [(relabel(term, labels), value) for term, value in self.intervals().items()]
        return intervals_table("Term", rows, (note, *dropped_note(self.n_dropped)), digits)

    @property
    def __maketables_coef_table__(self) -> pd.DataFrame:
        return self.tidy().rename(columns={"estimate": "b", "statistic": "t", "p_value": "p"})

    @property
    def __maketables_depvar__(self) -> str:
        return self.outcome

    def __maketables_stat__(self, key: str) -> object:
        return {"N": self.n, "r2": self.r_squared, "se_type": self.se_type}.get(key)


def ols(
    data: Data,
    formula: str,
    *,
    weights: Any = None,
    cluster: str | None = None,
    se: str = "HC2",
    level: float = 0.95,
    missing: str = "error",
) -> Model:
    """Least squares from a formula such as `"y ~ x + I(x**2) + C(group)"`.

    `se` is "classical" (as in R's `lm`), "HC0" to "HC3", or "survey". `weights` is a column's
    name, an array or a Series, and is treated as known; for estimated propensity weights use
    `weighted_regression`. `cluster` names a column of groups whose rows may be dependent.

    >>> ols(nhefs, "wt82_71 ~ qsmk + age").coef().round(2).to_dict()
    {'Intercept': 8.97, 'qsmk': 3.09, 'age': -0.16}
    """
    return _fit(data, formula, weights, cluster, se, level, missing, logistic=False)


def logit(
    data: Data,
    formula: str,
    *,
    weights: Any = None,
    cluster: str | None = None,
    se: str | None = None,
    level: float = 0.95,
    missing: str = "error",
) -> Model:
    """Logistic regression from a formula. Coefficients are conditional log odds ratios.

    Errors are "classical", as in R's `glm`, or "survey" when there are `weights`, or "HC3"
    with a `cluster`.

    >>> logit(nhefs, "qsmk ~ age").coef().round(2).to_dict()
    {'Intercept': -2.1, 'age': 0.02}
    """
    se = se or ("HC3" if cluster is not None else "classical" if weights is None else "survey")
    return _fit(data, formula, weights, cluster, se, level, missing, logistic=True)


def _fit(
    data: Data,
    formula: str,
    weights: Any,
    cluster: str | None,
    se: str,
    level: float,
    missing: str,
    logistic: bool,
) -> Model:
    frame = as_frame(data)
    left, tilde, right = formula.partition("~")
    response, terms = parse(left.strip(), frame.columns), parse(right, frame.columns)
    if not tilde or len(response.formula) != 2:
        raise SpecificationError(f"{formula!r} needs one outcome and a '~', as in 'y ~ x'.")
    outcome = unmarked(response.formula[1].factors[0].expr)
    check_roles([terms], outcome=outcome)
    weight_column = [] if weights is None else ["the weights"]
    if weight_column:
        frame = with_weights(frame, weights, *weight_column)
    used = [*response.variables, *terms.variables, *weight_column]
    sample = select(frame, used if cluster is None else [*used, cluster], missing)
    compared = {name for name, _ in response.comparisons}
    left_side = sample.covariates(response) if compared else pd.DataFrame(index=sample.frame.index)
    numbers = {name: sample.numbers(name) for name in response.variables if name not in compared}
    y = build(response, left_side.assign(**numbers))[0].values[:, 1]
    if y.min() == y.max():
        raise DataError(f"{outcome!r} is {y[0]:g} in every row. Check any filter on rows.")
    design, spec = build(terms, sample.covariates(terms))
    sample.warn_of_codes(terms)
    w = sample.weights(weight_column[0]) if weight_column else None
    fit = (
        arrays.logit(y, design, w, name=outcome) if logistic else arrays.least_squares(y, design, w)
    )
    with renaming(cluster=cluster or ""):
        units = as_units(sample.frame[cluster] if cluster else None, len(y))
    errors = (fit.covariance(se, units=units), se, fit.df(se, units), level)
    return Model(outcome, design.names, fit, *errors, sample, (terms, spec), cluster)
