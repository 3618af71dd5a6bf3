"""The package's errors and warnings. Each message names the column, the cause and the remedy."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class CausalStatsError(ValueError):
    """The base of every error that this package raises."""


class DataError(CausalStatsError):
    """A column is absent or holds values that the analysis cannot use."""


class SpecificationError(CausalStatsError):
    """A formula or an option asks for something that has no answer."""


class CollinearityError(CausalStatsError):
    """A column is constant or an exact combination of others."""

    def __init__(
        self, message: str, index: int = 0, column: str = "", partners: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.index = index
        self.column = column
        self.partners = tuple(partners)


class SparseDataError(CausalStatsError):
    """The base of the errors that blame `columns` for rows with too few of their kind."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


class SeparationError(SparseDataError):
    """Covariates predict a 0/1 variable perfectly, for all rows (`complete`) or for some.

    `fitted` holds the limits that the predictions approach.
    """

    def __init__(
        self, message: str, columns: Sequence[str] = (), complete: bool = False, fitted: Any = None
    ) -> None:
        super().__init__(message, columns)
        self.complete = complete
        self.fitted = fitted


class PositivityError(SparseDataError):
    """Some kind of row occurs in one arm only, so there is nothing to compare it with."""


class BalanceError(SparseDataError):
    """No positive weights give an arm the covariate means that were asked for."""


class CausalStatsWarning(UserWarning):
    """The base of every warning that this package gives."""


class OverlapWarning(CausalStatsWarning):
    """The arms overlap so little that the estimate rests on a few rows or on extrapolation."""


class CodingWarning(CausalStatsWarning):
    """A column that looks like codes for categories enters a model as a straight line."""


def quoted(values: Iterable[object], limit: int = 6) -> str:
    """List values for a message: `'a', 'b' and 3 more`."""
    shown = [repr(value) for value in values]
    if len(shown) > limit:
        shown[limit:] = [f"{len(shown) - limit} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def check_option(name: str, value: object, allowed: Sequence[object]) -> None:
    if value not in allowed:
        raise SpecificationError(
            f"{name}={value!r} does not apply here. Choose among {quoted(allowed, limit=12)}."
        )


def with_names(message: str, **names: str) -> str:
    """The array layer knows a column only by its role, such as 'treatment'. Put its name in."""
    return re.sub(r"'(\w+)'", lambda role: repr(names.get(role[1], role[1])), message)


@contextmanager
def renaming(**names: str) -> Iterator[None]:
    try:
        yield
    except CausalStatsError as error:
        error.args = (with_names(str(error), **names),)
        raise
