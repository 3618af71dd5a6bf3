"""Does every kind of row occur in both arms? Overlap of scores, and counts by category."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from causalstats import arrays
from causalstats.effect import Effect
from causalstats.errors import SpecificationError
from causalstats.formulas import level_name, parse
from causalstats.intervals import dropped_note
from causalstats.samples import Data, Sample, as_frame, select
from causalstats.tables import Labels, ShownAsTable, Table, relabel, table


@dataclass(frozen=True, eq=False, repr=False)
class Overlap(ShownAsTable):
    """`tidy()` has a row for "treated" and for "control": `n`, `ess`, `max_weight`, and with
    propensity scores `min_propensity`, `max_propensity` and `outside` the other arm's range."""

    _frame: pd.DataFrame

    def tidy(self) -> pd.DataFrame:
        return self._frame.copy()

    def table(self) -> Table:
        labels = {
            "arm": "Arm",
            "treated": "Treated",
            "control": "Control",
            "n": "N",
            "ess": "Effective N",
            "max_weight": "Largest weight",
            "min_propensity": "Lowest score",
            "max_propensity": "Highest score",
            "outside": "Beyond other arm",
        }
        return table(self._frame, digits={"ess": 1, "max_weight": 1}, labels=labels)


def overlap(fit: Effect) -> Overlap:
    """For each arm of a weighted fit: effective size, largest weight and range of scores.

    >>> overlap(iptw(nhefs, "wt82_71", "qsmk", confounders)).tidy()["ess"].round().to_dict()
    {'treated': 326.0, 'control': 1129.0}
    """
    weights, e = fit.weights.to_numpy()[fit.sample.kept], fit.details.propensity
    arms = {}
    for arm, rows in (("treated", fit.arms == 1), ("control", fit.arms == 0)):
        arms[arm] = {
            "n": rows.sum(),
            "ess": arrays.effective_sample_size(weights[rows]),
            "max_weight": weights[rows].max(),
        }
        if e is not None:
            own, other = e[rows], e[~rows]
            outside = np.sum((own < other.min() - 1e-12) | (own > other.max() + 1e-12))
            arms[arm] |= {"min_propensity": own.min(), "max_propensity": own.max()}
            arms[arm] |= {"outside": outside}
    return Overlap(pd.DataFrame.from_dict(arms, orient="index").rename_axis("arm"))


@dataclass(frozen=True, eq=False, repr=False)
class Positivity(ShownAsTable):
    """`tidy()` has `treated`, `control` and `share_treated`, indexed by variable and level."""

    _frame: pd.DataFrame
    labels: Labels
    n_dropped: int

    def tidy(self) -> pd.DataFrame:
        return self._frame.copy()

    def violations(self, minimum: int = 1) -> pd.DataFrame:
        """The levels with fewer than `minimum` rows in an arm."""
        return self._frame[self._frame[["treated", "control"]].min(axis=1) < minimum]

    def table(self) -> Table:
        shown = self._frame.set_axis(["Treated", "Control", "Share treated"], axis=1)
        levels = [relabel(f"{name}[{level}]", self.labels) for name, level in shown.index]
        one_arm = self._frame[["treated", "control"]].min(axis=1).to_numpy() == 0
        if one_arm.any():
            shown["Positivity"] = np.where(one_arm, "one arm only", "")
        shown.index = pd.Index(levels, name="Category")
        return table(shown, percent=["Share treated"], note="".join(dropped_note(self.n_dropped)))


def positivity(
    data: Data,
    treatment: str,
    by: str | Sequence[str],
    *,
    bins: int = 5,
    labels: Labels = None,
    treated: object = None,
    missing: str = "error",
) -> Positivity:
    """Count each arm within each category of the columns in `by`.

    A numeric column with more than a dozen values is cut into `bins` groups of equal size.

    >>> positivity(nhefs, "qsmk", by="sex").tidy()["treated"].tolist()
    [220, 183]
    """
    frame = as_frame(data)
    names = parse(by, frame.columns).variables
    if not names:
        raise SpecificationError("There is nothing to count by. Name at least one column.")
    sample = select(frame, [treatment, *names], missing)
    a = pd.Series(sample.treatment(treatment, treated).astype(int))
    counts = {name: _count(a, sample, name, bins) for name in names}
    both = pd.concat(counts, names=["variable", "level"])
    result = pd.DataFrame(
        {
            "treated": both["sum"],
            "control": both["size"] - both["sum"],
            "share_treated": both["sum"] / both["size"],
        }
    )
    return Positivity(result, dict(labels or {}), sample.dropped)


def _count(a: pd.Series, sample: Sample, name: str, bins: int) -> pd.DataFrame:
    groups = sample.frame[name]
    if pd.api.types.is_numeric_dtype(groups) and groups.nunique() > 12:
        values = pd.Series(sample.numbers(name))
        groups = pd.qcut(values, bins, labels=False, duplicates="drop")
        ranges = values.groupby(groups).agg(["min", "max"]).to_numpy()
        levels = [f"{low:.5g} to {high:.5g}" for low, high in ranges]
    else:
        levels = [level_name(level) for level in a.groupby(groups, observed=True).size().index]
    return a.groupby(groups, observed=True).agg(["sum", "size"]).set_axis(levels)
