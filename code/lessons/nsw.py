"""The National Supported Work experiment, and a survey's men to put in place of its controls."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lessons.nhefs import Columns, subset

DATA_FILE = "data/nsw.csv"

DEMOGRAPHICS = ["age", "educ", "black", "hisp", "marr", "nodegree"]
EARNINGS = ["re74", "re75"]
COVARIATES = DEMOGRAPHICS + EARNINGS
LABELS = {
    "age": "Age",
    "educ": "Years of school",
    "black": "Black",
    "hisp": "Hispanic",
    "marr": "Married",
    "nodegree": "No diploma",
    "re74": "Earnings in 1974",
    "re75": "Earnings in 1975",
    "re78": "Earnings in 1978",
}


def read() -> Columns:
    header, *lines = Path(DATA_FILE).read_text(encoding="utf-8").splitlines()
    return dict(zip(header.split(","), np.loadtxt(lines, delimiter=",").T, strict=True))


def experiment(men: Columns) -> Columns:
    """The trainees and their randomised controls."""
    return subset(men, men["experiment"] == 1)


def observational(men: Columns) -> Columns:
    """The same trainees, and the men of the Current Population Survey."""
    return subset(men, (men["treat"] == 1) | (men["experiment"] == 0))


def formula(covariates: Iterable[str]) -> str:
    """Earnings rise and then fall with age, so age comes with its square."""
    return " + ".join("age + I(age**2)" if name == "age" else name for name in covariates)


def matrix(men: Columns, covariates: Iterable[str]) -> np.ndarray:
    """The columns of `formula`, one row a man, without an intercept."""
    columns = []
    for name in covariates:
        columns += [men[name], men[name] ** 2] if name == "age" else [men[name]]
    return np.column_stack(columns) if columns else np.empty((len(men["treat"]), 0))
