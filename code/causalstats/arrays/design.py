"""Design matrices: an intercept and named columns, with a numerically safe basis."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalstats.arrays.inputs import Floats, checked_column
from causalstats.errors import CollinearityError, DataError, quoted

INTERCEPT = "Intercept"
RANK_TOLERANCE = 1e-7  # The same as in R's lm.


@dataclass(frozen=True, eq=False)
class Design:
    """A matrix whose first column is all ones, and the names of its columns."""

    values: Floats
    names: tuple[str, ...]

    @property
    def columns(self) -> dict[str, Floats]:
        """The columns after the intercept, by name."""
        return dict(zip(self.names[1:], self.values.T[1:], strict=True))

    def take(self, rows: NDArray) -> "Design":
        return Design(self.values.T.take(np.arange(len(self.values))[rows], axis=1).T, self.names)

    def joined(self, other: "Design") -> "Design":
        """These columns and then the other's."""
        values = np.concatenate([self.values.T, other.values.T[1:]]).T
        return Design(values, self.names + other.names[1:])

    def contains(self, other: "Design") -> bool:
        own = self.columns
        return all(np.array_equal(own.get(name, ()), x) for name, x in other.columns.items())

    def without(self, name: str) -> "Design":
        kept = [j for j, other in enumerate(self.names) if other != name]
        return Design(self.values[:, kept], tuple(self.names[j] for j in kept))

    def independent(self) -> "Design":
        """The same model without the columns that add nothing to earlier ones."""
        try:
            self.basis  # noqa: B018
        except CollinearityError as error:
            names = self.names[: error.index] + self.names[error.index + 1 :]
            return Design(np.delete(self.values, error.index, axis=1), names).independent()
        return self

    @cached_property
    def basis(self) -> tuple[Floats, Floats]:
        """Uncorrelated columns `Q` of mean square 1, and the matrix `T` with `Q = values @ T`.

        Models are fitted on `Q`, so that no answer depends on the units of a covariate.
        """
        rows, width = self.values.shape
        if rows <= width:
            raise DataError(
                f"A model with {width} coefficients needs more than {rows} rows. "
                f"Use fewer covariates than {quoted(self.names[1:])}, or pool rare categories."
            )
        gram = weighted_gram(self.values) / rows
        try:
            factor = np.linalg.cholesky(gram).T
            well_conditioned = (factor.diagonal() ** 2 > 1e-5 * gram.diagonal()).all()
        except np.linalg.LinAlgError:
            well_conditioned = False
        if not well_conditioned:
            return self._careful_basis()
        transform = np.linalg.inv(factor)
        return (transform.T @ self.values.T).T, transform

    def _careful_basis(self) -> tuple[Floats, Floats]:
        """Slower than cross-products, but tells nearly collinear columns from collinear ones."""
        means = self.values.mean(axis=0)
        means[0] = 0
        centred = self.values - means
        spread = np.sqrt(np.mean(centred**2, axis=0))
        constant = spread <= 1e-12 * np.abs(means)
        if constant.any():
            j = int(constant.argmax())
            raise CollinearityError(
                f"{self.names[j]!r} has the same value in every row. Remove it.", j, self.names[j]
            )
        factor = np.linalg.qr(centred, mode="r") / np.sqrt(len(centred))
        dependent = np.abs(factor.diagonal()) < RANK_TOLERANCE * spread
        if dependent.any():
            j = int(dependent.argmax())
            shares = np.linalg.solve(factor[:j, :j], factor[:j, j]) * spread[:j] / spread[j]
            partners = [self.names[i] for i in range(1, j) if abs(shares[i]) > 1e-6]
            raise CollinearityError(
                f"{self.names[j]!r} is an exact combination of {quoted(partners)}, "
                "so their coefficients cannot be told apart. Remove one of them.",
                j,
                self.names[j],
                partners,
            )
        transform = np.linalg.inv(factor) * np.sign(factor.diagonal())
        basis = (transform.T @ centred.T).T
        transform[0] -= means @ transform
        return basis, transform


Covariates: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | Design | None


def as_design(covariates: Covariates, rows: int) -> Design:
    """Put an intercept before one column, a rows × columns array, or a dict of named columns."""
    if isinstance(covariates, Design):
        return covariates
    if covariates is None:
        covariates = {}
    if not isinstance(covariates, Mapping):
        matrix = np.asarray(covariates)
        if matrix.ndim not in (1, 2) or len(matrix) != rows:
            raise DataError(
                f"The covariates have shape {matrix.shape}, but there are {rows} rows. "
                "Put one covariate in each column, as np.column_stack([x1, x2]) does."
            )
        covariates = {f"x{j}": column for j, column in enumerate(matrix.reshape(rows, -1).T, 1)}
    values = np.empty((rows, 1 + len(covariates)), order="F")
    values[:, 0] = 1
    for j, (name, column) in enumerate(covariates.items(), 1):
        values[:, j] = checked_column(column, name, rows)
    return Design(values, (INTERCEPT, *covariates))


def weighted_gram(matrix: Floats, weights: Floats | None = None) -> Floats:
    """X'WX, in blocks of rows small enough to stay in the processor's cache."""
    block = max(2**16 // matrix.shape[1], 1024)
    if weights is not None and len(matrix) > block:
        rows = (slice(start, start + block) for start in range(0, len(matrix), block))
        return reduce(np.add, (weighted_gram(matrix[part], weights[part]) for part in rows))
    weighted = matrix.T if weights is None else matrix.T * weights
    # For very few columns, separate dot products take a third of a matrix product's time.
    return np.vecdot(weighted[:, None], matrix.T) if len(weighted) < 4 else weighted @ matrix
