"""Small causal diagrams with a linear model behind them, so that every bias is known exactly.

Each variable is the sum of its direct causes plus its own standard normal noise. A is the
treatment and Y the outcome; X and Z can be measured, and U and V cannot.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

MEASURED, HIDDEN = ("X", "Z"), ("U", "V")
Path = tuple[str, ...]


@dataclass(frozen=True)
class Diagram:
    """`chains` such as "XAY" give the arrows X → A → Y. `places` has each variable's (x, y)."""

    chains: tuple[str, ...]
    places: Mapping[str, tuple[float, float]]

    @property
    def arrows(self) -> list[tuple[str, str]]:
        return [arrow for chain in self.chains for arrow in pairwise(chain)]

    @property
    def hidden(self) -> list[str]:
        return [name for name in HIDDEN if name in self.places]

    def paths(self, start: Path = ("A",)) -> Iterator[Path]:
        """Every route from A to Y, along arrows or against them, that visits no variable twice."""
        if start[-1] == "Y":
            yield start
            return
        for name in self.places:
            if name not in start and {(name, start[-1]), (start[-1], name)} & set(self.arrows):
                yield from self.paths((*start, name))

    def is_causal(self, path: Path) -> bool:
        return set(pairwise(path)) <= set(self.arrows)

    def is_open(self, path: Path, adjusted: Collection[str]) -> bool:
        """Adjusting closes a path, except at a collider, which it or an effect of it opens."""
        for before, name, after in zip(path, path[1:], path[2:], strict=False):
            if {(before, name), (after, name)} <= set(self.arrows):
                if not any(self.effect(name, other) for other in adjusted):
                    return False
            elif name in adjusted:
                return False
        return True

    def written(self, path: Path) -> str:
        steps = (f" {'→' if step in self.arrows else '←'} {step[1]}" for step in pairwise(path))
        return path[0] + "".join(steps)

    def effect(self, cause: str = "A", on: str = "Y") -> float:
        """The total effect. That of a variable on itself is 1."""
        names = list(self.places)
        return float(self._effects()[names.index(cause), names.index(on)])

    def coefficient(self, adjusted: Collection[str]) -> float:
        """That of A in a regression of Y on it and on the `adjusted`, with unlimited data."""
        names, effects = list(self.places), self._effects()
        covariance = effects.T @ effects
        columns = [names.index(name) for name in ("A", *adjusted)]
        with_outcome = covariance[columns, names.index("Y")]
        return float(np.linalg.solve(covariance[np.ix_(columns, columns)], with_outcome)[0])

    def draw(self, rng: "np.random.Generator", n: int) -> dict[str, np.ndarray]:
        values = rng.normal(size=(n, len(self.places))) @ self._effects()
        return dict(zip(self.places, values.T, strict=True))

    def _effects(self) -> np.ndarray:
        """Entry (i, j) counts the chains of arrows from variable i to variable j."""
        direct = np.array([[(i, j) in self.arrows for j in self.places] for i in self.places])
        return np.linalg.inv(np.eye(len(direct)) - direct).round()


_ENDS = {"A": (0, 0), "Y": (2, 0)}
DIAGRAMS = {
    "Confounder": Diagram(("XAY", "XY", "ZA"), _ENDS | {"X": (1, 1.5), "Z": (0, 1.5)}),
    "Mediator": Diagram(("ZAY", "ZY", "AXY"), _ENDS | {"X": (1, -1), "Z": (1, 1)}),
    "Collider": Diagram(("AYXZ", "AX"), _ENDS | {"X": (1, -1), "Z": (2, -1)}),
    "Hidden cause": Diagram(
        ("UAY", "UXY", "UZ"), _ENDS | {"U": (1, 1.5), "X": (2, 1.5), "Z": (0, 1.5)}
    ),
    "M-bias": Diagram(
        ("UAY", "UX", "VX", "VY", "ZY"),
        _ENDS | {"U": (0, 1.5), "V": (2, 1.5), "X": (1, 0.75), "Z": (1.3, -0.75)},
    ),
    "Butterfly": Diagram(
        ("ZAY", "ZXA", "VXY", "VY"), _ENDS | {"Z": (0, 1.5), "V": (2, 1.5), "X": (1, 0.75)}
    ),
}
