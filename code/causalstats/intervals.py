"""Several estimates with their intervals, as a data frame or a table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from causalstats.arrays import Interval
from causalstats.tables import Table, interval_text, number, p_text, visible_digits

ERROR_NAMES = {
    "classical": "classical",
    "survey": "survey-style",
    "stacked": "stacked sandwich",
    "stacked_HC2": "stacked sandwich (HC2)",
    "stacked_HC3": "stacked sandwich (HC3)",
    "influence": "influence function",
}


def error_name(se_type: str, cluster: str | None = None) -> str:
    name = ERROR_NAMES.get(se_type, se_type)
    return f"{name}, clustered by {cluster}" if cluster else name


def dropped_note(count: int) -> tuple[str, ...]:
    return (f"Rows dropped for missing values: {count:,}.",) if count else ()


def tidy_intervals(intervals: Mapping[str, Interval]) -> pd.DataFrame:
    return pd.DataFrame(
        [(i.estimate, i.se, i.statistic, i.p_value, *i.ci) for i in intervals.values()],
        index=pd.Index(list(intervals), name="term"),
        columns=["estimate", "se", "statistic", "p_value", "ci_low", "ci_high"],
    )


def intervals_table(
    stub: str, rows: Sequence[tuple[str, Interval]], notes: Sequence[str], digits: int
) -> Table:
    first = rows[0][1]
    spread = "SE of log" if first.is_ratio else "SE"
    header = (stub, "Estimate", spread, f"{100 * first.level:g}% CI", "p")
    cells = tuple((label, *_cells(value, digits)) for label, value in rows)
    return Table(header, cells, notes=tuple(notes))


def _cells(value: Interval, digits: int) -> tuple[str, ...]:
    digits = visible_digits(value, digits)
    se = number(value.se, digits) or "undefined"
    return (
        number(value.estimate, digits),
        se,
        interval_text(value.ci, digits),
        p_text(value.p_value),
    )
