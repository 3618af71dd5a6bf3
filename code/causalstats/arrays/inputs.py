"""Turn what the caller passed into checked arrays of floats."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalstats.errors import DataError, quoted

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


def as_column(values: ArrayLike, name: str, rows: int | None = None) -> Floats:
    """A copy as floats, so that a result cannot change with its input."""
    return checked_column(values, name, rows).astype(np.float64)


def checked_column(values: ArrayLike, name: str, rows: int | None) -> NDArray:
    """One finite number for each row."""
    raw = np.asarray(values)
    if raw.dtype.kind not in "biuf":
        raise DataError(f"{name!r} holds {raw.dtype} values. Convert it to numbers first.")
    if raw.ndim != 1 or raw.size == 0 or rows not in (None, raw.size):
        raise DataError(
            f"{name!r} has shape {raw.shape}. Give one value for each of the {rows or 'data'} rows."
        )
    if raw.dtype.kind == "f" and not np.isfinite(raw).all():
        raise DataError(
            f"{name!r} is missing or infinite in {np.sum(~np.isfinite(raw))} of {raw.size} rows. "
            "Correct those values or remove those rows."
        )
    return raw


def is_binary(column: Floats) -> bool:
    return bool(((column == 0) | (column == 1)).all())


def as_binary(values: ArrayLike, name: str, rows: int | None = None) -> Floats:
    column = as_column(values, name, rows)
    if np.asarray(values).dtype != bool and not is_binary(column):
        raise DataError(
            f"{name!r} takes the values {quoted(np.unique(column).tolist())}. "
            "Code it as 0/1 or False/True."
        )
    return column


def as_treatment(values: ArrayLike, rows: int | None = None, name: str = "treatment") -> Floats:
    treatment = as_binary(values, name, rows)
    treated = int(treatment.sum())
    if min(treated, len(treatment) - treated) < 2:
        raise DataError(
            f"{name!r} has {treated} treated and {len(treatment) - treated} control rows. "
            "A comparison needs at least two in each arm: check its coding and any filter on rows."
        )
    return treatment


def as_weights(
    values: ArrayLike, rows: int | None = None, name: str = "weights", allow_zero: bool = False
) -> Floats:
    weights = as_column(values, name, rows)
    if (bad := weights < 0 if allow_zero and weights.any() else weights <= 0).any():
        raise DataError(
            f"{name!r} is zero or negative in {bad.sum()} rows. "
            "Weights must be positive: remove the rows that should not count."
        )
    return weights
