"""Check the columns of a data frame that an analysis uses, and choose its rows."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from causalstats import codings
from causalstats.arrays.inputs import Floats, Mask, as_treatment, as_weights
from causalstats.errors import DataError, SpecificationError, check_option, quoted
from causalstats.formulas import Terms

Data: TypeAlias = pd.DataFrame | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Sample:
    """The complete rows of the columns in use, and where they lie in the caller's data."""

    frame: pd.DataFrame
    index: pd.Index
    kept: Mask
    dropped: int  # For missing values.

    def spread(self, values: Floats, name: str) -> pd.Series:
        """A column for the caller's data, missing where a row was dropped."""
        column = np.full(len(self.kept), np.nan)
        column[self.kept] = values
        return pd.Series(column, self.index, name=name)

    def within(self, rows: Mask) -> "Sample":
        kept = self.kept.copy()
        kept[self.kept] = rows
        return Sample(self.frame[rows].reset_index(drop=True), self.index, kept, self.dropped)

    def covariates(self, *formulas: Terms, check_levels: bool = True) -> pd.DataFrame:
        """The formulas' columns, as floats or as categories that all occur."""
        factors = {name for terms in formulas for name in terms.factors}
        names = [name for terms in formulas for name in terms.variables]
        columns = {name: _covariate(self.frame[name], name in factors) for name in names}
        if check_levels:
            for name, values in columns.items():
                if name in factors or isinstance(values, pd.Series):
                    _refuse_identifier(self.frame[name])
            for name, value in (pair for terms in formulas for pair in terms.comparisons):
                codings.refuse_impossible_comparison(self.frame[name], value)
        return pd.DataFrame(columns, index=self.frame.index, copy=False)

    def warn_of_codes(self, *formulas: Terms) -> None:
        for name in dict.fromkeys(name for terms in formulas for name in terms.bare):
            if types.is_numeric_dtype(self.frame[name]):
                codings.warn_of_codes(self.frame[name].to_numpy(np.float64), name)

    def numbers(self, name: str) -> Floats:
        column = self.frame[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        if not _holds_numbers(column):
            _refuse_numbers_as_text(column)
            raise DataError(
                f"{name!r} must hold numbers, but has {quoted(column.unique().tolist(), 3)}. "
                f"For a yes/no outcome use a comparison: data[{name!r}] == {column.iloc[0]!r}."
            )
        return _finite(column)

    def treatment(self, name: str, treated: object = None) -> Floats:
        """The treatment as 0/1. Any other coding needs its `treated` value named."""
        column = self.frame[name]
        values = column.unique().tolist()
        if len(values) == 1:
            raise DataError(
                f"{name!r} is {values[0]!r} in every row, so one arm is empty. "
                "Check its coding and any filter on rows."
            )
        if len(values) > 2:
            raise DataError(
                f"{name!r} takes {len(values)} values ({quoted(values)}), but there must be two "
                "arms. Keep the rows of two arms, or recode it into treated and control."
            )
        if treated is None:
            if set(values) not in ({0, 1}, {"0", "1"}):
                raise DataError(
                    f"{name!r} is coded {quoted(values)}, not 0/1. Name the treated value: "
                    f"treated={values[0]!r} or treated={values[1]!r}."
                )
            treated = "1" if "1" in values else 1
        if treated not in values:
            raise DataError(
                f"treated={treated!r} does not occur in {name!r}. Choose among {quoted(values)}."
            )
        return as_treatment((column == values[values.index(treated)]).to_numpy(bool), name=name)

    def weights(self, name: str, allow_zero: bool = False) -> Floats:
        return as_weights(self.numbers(name), name=name, allow_zero=allow_zero)


def as_frame(data: Data) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame) and (convert := getattr(data, "to_pandas", None)):
        data = convert()
    if not isinstance(data, pd.DataFrame | Mapping):
        raise DataError(
            f"The data are a {type(data).__name__}. Pass a pandas or polars DataFrame, or a dict "
            "of columns; for plain arrays use causalstats.arrays."
        )
    return pd.DataFrame(data)


def select(data: pd.DataFrame, names: Iterable[str], missing: str) -> Sample:
    check_option("missing", missing, ("error", "drop"))
    names = list(names)
    check_names(data, names)
    frame = data[list(dict.fromkeys(names))].reset_index(drop=True)
    absent = frame.isna()
    kept = ~absent.any(axis=1).to_numpy()
    if not kept.all():
        counts = ", ".join(
            f"{name!r} in {count:,}" for name, count in absent.sum().items() if count
        )
        if missing == "error" or not kept.any():
            remedy = "Fill them in, or pass missing='drop' to leave those rows out."
            raise DataError(
                f"Values are missing: {counts} of {len(frame):,} rows. "
                + (remedy if kept.any() else "No row is complete: use other columns.")
            )
        frame = frame[kept].reset_index(drop=True)
    if not len(frame):
        raise DataError("The data have no rows. Check any filter on rows.")
    return Sample(frame, data.index, kept, len(kept) - len(frame))


def check_names(data: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if not types.is_hashable(name):
            raise SpecificationError(f"Expected a column's name, but got a {type(name).__name__}.")
        count = list(data.columns).count(name)
        if count > 1:
            raise DataError(f"{count} columns are called {name!r}. Rename all but one.")
        if count == 0:
            known = {str(column).lower(): column for column in data.columns}
            close = difflib.get_close_matches(str(name).lower(), known, n=1)
            hint = f"Did you mean {known[close[0]]!r}?" if close else ""
            raise DataError(
                f"The data have no column {name!r}. "
                + (hint or f"Choose among {quoted(data.columns, 12)}.")
            )


def check_roles(formulas: Sequence[Terms], **roles: str) -> None:
    """No column may be two of outcome, treatment and covariate."""
    if len(set(map(str, roles.values()))) < len(roles):
        raise SpecificationError(
            f"{roles['treatment']!r} is both outcome and treatment. Name two different columns."
        )
    for role, name in roles.items():
        if any(isinstance(name, str) and name in terms.variables for terms in formulas):
            raise SpecificationError(
                f"The {role} {name!r} is also among the covariates. Remove it from them."
            )


def with_weights(data: pd.DataFrame, weights: Any, name: str) -> pd.DataFrame:
    """Add weights under `name`: a column's name, an array in row order, or a Series by index."""
    if isinstance(weights, str):
        check_names(data, [weights])
        weights = data[weights]
    if isinstance(weights, pd.Series):
        if not weights.index.equals(data.index):
            if not (weights.index.is_unique and data.index.isin(weights.index).all()):
                raise DataError(
                    f"The index of {name!r} does not match the data's. Use the rows that the "
                    "weights were made for, or pass an array in row order."
                )
            weights = weights.reindex(data.index)
        weights = weights.array
    if np.shape(weights) != (len(data),):
        raise DataError(
            f"{name!r} has shape {np.shape(weights)}. Give one for each of the {len(data)} rows."
        )
    return data.assign(**{name: weights})


def _holds_numbers(column: pd.Series) -> bool:
    numeric = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return types.infer_dtype(column) in numeric


def _finite(column: pd.Series) -> Floats:
    values = column.to_numpy(dtype=np.float64)
    if not np.isfinite(values).all():
        raise DataError(
            f"{column.name!r} is infinite in {np.sum(~np.isfinite(values))} of {len(values)} rows. "
            "Correct those values, or set them to NaN and pass missing='drop'."
        )
    return values


def _refuse_numbers_as_text(column: pd.Series, alternative: str = "") -> None:
    """Catch 12, "1,200", "$3.50" and "7%", also among a few marks such as "n/a"."""
    counts = column.value_counts()
    numeric = counts.index.astype(str).str.fullmatch(
        r"\s*[-+−]?[$€£]?\s*[.,]?\d[\d,. ]*([eE][-+]?\d+)?\s*%?\s*"
    )
    if numeric.mean() > 0.5 or counts[numeric].sum() > len(column) / 2:
        others = counts.index[~numeric].tolist()
        raise DataError(
            f"{column.name!r} holds numbers stored as text, such as {counts.index[numeric][0]!r}"
            f"{f', along with {quoted(others, 3)}' if others else ''}. "
            f"Convert it with pd.to_numeric{alternative}."
        )


def _covariate(column: pd.Series, is_factor: bool) -> Floats | pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not is_factor:
            codings.refuse_labelled_numbers(column)
        return column.cat.remove_unused_categories()
    if _holds_numbers(column):
        return _finite(column)  # Floats, since a square can overflow a small integer type.
    if not is_factor:
        if types.infer_dtype(column).startswith(("date", "time", "period", "complex")):
            raise DataError(
                f"{column.name!r} holds {types.infer_dtype(column)} values. "
                "Convert it to a real number, such as days since the start."
            )
        _refuse_numbers_as_text(column, f", or write C({column.name}) if they are categories")
    return column.astype(str).astype("category")


def _refuse_identifier(column: pd.Series) -> None:
    levels = column.nunique()
    if levels > max(20, len(column) / 2):
        raise DataError(
            f"{column.name!r} has {levels} categories in {len(column)} rows, like an identifier. "
            "Leave it out, pool its categories, or enter it as a number."
        )
