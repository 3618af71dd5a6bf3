"""Applications to the six largest graduate departments at Berkeley, in 1973."""

import csv
from pathlib import Path

import numpy as np

DATA_FILE = "data/berkeley.csv"


def applicants() -> dict[str, np.ndarray]:
    """A row for each application: its `department`, and whether `woman` and `admitted`."""
    with Path(DATA_FILE).open(encoding="utf-8", newline="") as file:
        rows = [
            (cell["department"], cell["woman"] == "1", decision == "admitted")
            for cell in csv.DictReader(file)
            for decision in ("admitted", "rejected")
            for _ in range(int(cell[decision]))
        ]
    department, woman, admitted = map(np.array, zip(*rows, strict=True))
    return {"department": department, "woman": woman, "admitted": admitted}
