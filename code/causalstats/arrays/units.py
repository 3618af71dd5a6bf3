"""The independent units of a sample, which are its rows or its clusters of rows.

In every array here, rows or units run along the last axis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalstats.arrays.inputs import Floats
from causalstats.errors import DataError

FULL_LEVERAGE = 1 - 1e-8


@dataclass(frozen=True, eq=False)
class Units:
    """`codes` numbers each row's cluster from 0. Without it, each row is a unit of its own."""

    codes: NDArray[np.intp] | None = None

    @property
    def clustered(self) -> bool:
        return self.codes is not None

    @cached_property
    def members(self) -> list[NDArray[np.intp]]:
        """The rows of each cluster."""
        assert self.codes is not None
        order = np.argsort(self.codes, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.codes))[:-1])

    def total(self, terms: Floats) -> Floats:
        """Each unit's sum over its rows."""
        if self.codes is None:
            return terms
        sums = [np.bincount(self.codes, row) for row in np.atleast_2d(terms)]
        return np.reshape(sums, (*terms.shape[:-1], -1))

    def by_row(self, values: Floats) -> Floats:
        """Each unit's value, repeated for its rows."""
        return values if self.codes is None else values[..., self.codes]

    def take(self, rows: NDArray) -> "Units":
        return self if self.codes is None else as_units(self.codes[rows], len(self.codes[rows]))

    def without_own(self, x: Floats, curvature: Floats, vectors: Floats, power: float) -> Floats:
        """(I − S)^−power times each unit's vector, where S is its share Σ curvature x x' of I.

        A direction that only this unit informs is left out, as R does with an aliased column.
        """
        if power == 0:
            return vectors
        if self.codes is None:  # S has rank 1, so no matrix is needed.
            length = np.einsum("ij,ij->j", x, x)
            along = np.einsum("ij,ij->j", x, vectors) / length
            return vectors + x * (along * (inflation(curvature * length, power) - 1))
        result = np.empty_like(vectors)
        for unit, rows in enumerate(self.members):
            directions, sizes, _ = np.linalg.svd(x[:, rows] * curvature[rows] ** 0.5, False)
            along = vectors[:, unit] @ directions
            result[:, unit] = directions @ (along * (inflation(sizes**2, power) - 1))
        return vectors + result


ROWS = Units()


def inflation(leverage: Floats, power: float) -> Floats:
    """1 / (1 − leverage)^power, or 0 at leverage 1."""
    return np.where(leverage > FULL_LEVERAGE, np.inf, 1 - leverage) ** -power


def as_units(cluster: ArrayLike | None, rows: int) -> Units:
    if cluster is None:
        return ROWS
    labels = np.asarray(cluster)
    if labels.shape != (rows,):
        raise DataError(
            f"'cluster' has shape {labels.shape}. Give one label for each of the {rows} rows."
        )
    if missing := sum(label is None or label != label for label in labels.tolist()):
        raise DataError(f"'cluster' is missing in {missing} of {rows} rows. Label every row.")
    comparable = labels.astype(str) if labels.dtype == object else labels
    names, codes = np.unique(comparable, return_inverse=True)
    if len(names) < 2:
        raise DataError("'cluster' has one value. Errors need several independent clusters.")
    return Units(codes)
