"""Causal diagrams."""

import textwrap
from collections import Counter
from collections.abc import Collection, Mapping

import networkx as nx
import numpy as np
from matplotlib.axes import Axes

from causalstats.errors import SpecificationError, quoted
from causalstats.graphs import Edge, Edges, as_names, read_graph
from causalstats.plots.style import COLORS, axes_for, plain

Positions = Mapping[str, tuple[float, float]]


def dag(
    edges: Edges,
    *,
    positions: Positions | None = None,
    labels: Mapping[str, str] | None = None,
    treatment: str | None = None,
    outcome: str | None = None,
    unobserved: Collection[str] = (),
    ax: Axes | None = None,
) -> Axes:
    """Draw a causal diagram from `"X -> A -> Y; X -> Y"` or from pairs of (cause, effect).

    The `treatment`, the `outcome` and an arrow between them are emphasised, with the treatment's
    causes above and its effects below. Without those two, causes are left of their effects.
    `positions` overrides either with an (x, y) for every node. `unobserved` nodes and their
    arrows are dashed.

    >>> ax = dag("Age -> Quit -> Weight; Age -> Weight", treatment="Quit", outcome="Weight")
    """
    unobserved = as_names(unobserved)
    graph = read_graph(edges, treatment, outcome, *unobserved)
    pairs, nodes = list(graph.edges), list(dict.fromkeys([*graph, *(positions or ())]))
    generations = enumerate(nx.topological_generations(graph))
    depth = {node: count for count, generation in generations for node in generation}
    if positions is None and treatment and outcome:
        positions = _around(pairs, depth, treatment, outcome)
    positions = positions or _in_columns(pairs, depth)
    if unplaced := [node for node in nodes if node not in positions]:
        raise SpecificationError(f"positions lacks {quoted(unplaced)}. Give every node an (x, y).")
    xy = np.array([positions[node] for node in nodes], dtype=float)
    per_row = Counter(xy[:, 1].tolist())
    ax = axes_for(ax, min(0.6 + len(per_row), 5), least_width=1.9 * max(per_row.values()))
    ax.set_axis_off()
    (left, bottom), (width, height) = xy.min(axis=0), np.ptp(xy, axis=0)
    ax.set_xlim(left - 0.18 * (width or 1), left + width + 0.18 * (width or 1))
    ax.set_ylim(bottom - 0.2 * (height or 1), bottom + height + 0.2 * (height or 1))
    colors = {treatment: COLORS["treated"], outcome: COLORS["blue"]}
    boxes = {}
    for node in nodes:
        text = (labels or {}).get(node, node)
        frame = {
            "boxstyle": "round,pad=0.45",
            "facecolor": "white",
            "edgecolor": colors.get(node, COLORS["grey"]),
            "linewidth": 2.5 if node in colors else 1.3,
            "linestyle": "--" if node in unobserved else "-",
        }
        wrapped = plain(text if "\n" in text else textwrap.fill(text, 14, break_long_words=False))
        label = ax.text(*positions[node], wrapped, ha="center", va="center", bbox=frame, zorder=2)
        boxes[node] = label.get_bbox_patch()
    for cause, effect in pairs:
        key = (cause, effect) == (treatment, outcome)
        arrow = {
            "arrowstyle": "-|>",
            "patchA": boxes[cause],
            "patchB": boxes[effect],
            "mutation_scale": 20,
            "color": COLORS["treated"] if key else "0.2",
            "linewidth": 2.5 if key else 1.4,
            "linestyle": "--" if cause in unobserved else "-",
            "connectionstyle": f"arc3,rad={_curvature(positions[cause], positions[effect], xy)}",
        }
        ax.annotate("", positions[effect], positions[cause], arrowprops=arrow, zorder=3)
    return ax


def _around(pairs: list[Edge], depth: dict[str, int], treatment: str, outcome: str) -> Positions:
    """The textbook triangle: one row above the two nodes and one below, each evenly spaced."""
    after = {treatment, outcome}
    for cause, effect in sorted(pairs, key=lambda pair: depth[pair[0]]):
        if cause in after:
            after.add(effect)

    def side_of(node: str) -> int:
        neighbours = {other for pair in pairs if node in pair for other in pair}
        return sum(side for end, side in ((treatment, -1), (outcome, 1)) if end in neighbours)

    positions = {treatment: (-1.0, 0.0), outcome: (1.0, 0.0)}
    others = sorted((node for node in depth if node not in positions), key=side_of)
    for height, below in ((1.0, False), (-1.0, True)):
        row = [node for node in others if (node in after) == below]
        for place, node in enumerate(row):
            positions[node] = ((2 * place + 1 - len(row)) / max(len(row) - 1, 2), height)
    return positions


def _in_columns(pairs: list[Edge], depth: dict[str, int]) -> Positions:
    """A column for each depth. Nodes whose arrows skip a column are lifted clear of it."""
    skipping = {cause for cause, effect in pairs if depth[effect] > depth[cause] + 1}
    positions: dict[str, tuple[float, float]] = {}
    for column in set(depth.values()):
        nodes = [node for node in depth if depth[node] == column]
        level = [node for node in nodes if node not in skipping]
        lifted = [node for node in nodes if node in skipping]
        positions |= {node: (column, -row) for row, node in enumerate(level)}
        positions |= {node: (column, row) for row, node in enumerate(lifted, 1)}
    return positions


def _curvature(start: tuple[float, float], end: tuple[float, float], nodes: np.ndarray) -> float:
    """Curve an arrow that would otherwise run through another node."""
    scale = np.where(np.ptp(nodes, axis=0) > 0, np.ptp(nodes, axis=0), 1)
    line, offsets = np.subtract(end, start) / scale, (nodes - start) / scale
    along = offsets @ line / (line @ line)
    distance = np.linalg.norm(offsets - np.outer(along, line), axis=1)
    return -0.3 if ((along > 0.05) & (along < 0.95) & (distance < 0.1)).any() else 0
