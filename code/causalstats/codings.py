"""Catch columns whose coding would be read as something that their owner did not mean."""

import warnings

import numpy as np
import pandas as pd

from causalstats.arrays.inputs import Floats
from causalstats.errors import CodingWarning, DataError, quoted

MOST_CODES = 8  # A column of whole numbers with more values than this is taken for an amount.


def refuse_labelled_numbers(column: pd.Series) -> None:
    """Stata and SPSS files give a number as categories once any of its values has a label."""
    levels = column.cat.categories
    labels = [level for level in levels if isinstance(level, str)]
    partly_labelled = 0 < len(labels) < len(levels)
    if partly_labelled or (not labels and column.cat.ordered and len(levels) > 2 * MOST_CODES):
        raise DataError(
            f"{column.name!r} holds numbers stored as {len(levels)} categories"
            f"{f', with labels such as {quoted(labels, 2)}' if labels else ''}. Read the file with "
            f"convert_categoricals=False, or write C({column.name}) if they are categories."
        )


def refuse_impossible_comparison(column: pd.Series, value: object) -> None:
    """A comparison that no row can satisfy, such as `sex == 1` when `sex` holds words."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    levels = list(column.cat.categories if is_category else column.unique())
    has_text = any(isinstance(level, str) for level in levels)
    if (has_text or isinstance(value, str)) and value not in levels:
        raise DataError(
            f"The formula compares {column.name!r} with {value!r}, but it holds "
            f"{quoted(np.array(levels, dtype=object).tolist(), 4)}. Compare it with one of those."
        )


def refuse_outcome_coded_one_two(y: Floats, name: str) -> None:
    if ((y == 1) | (y == 2)).all():
        raise DataError(
            f"{name!r} is coded 1/2, so it is not clear which value is the event. "
            f"Use a comparison: data[{name!r}] == 1, or == 2."
        )


def warn_of_codes(values: Floats, name: str) -> None:
    if len(np.unique(values[:200])) > MOST_CODES:  # Spares a sort of every long column.
        return
    codes = np.unique(values)
    if 2 < len(codes) <= min(MOST_CODES, len(values) / 4) and (codes == codes.round()).all():
        warnings.warn(
            f"{name!r} takes only the values {quoted(map(int, codes), MOST_CODES)}, and enters as "
            f"a straight line. Write C({name}) for codes, or I({name}) for amounts.",
            CodingWarning,
            stacklevel=5,
        )
