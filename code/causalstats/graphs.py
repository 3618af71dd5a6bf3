"""Causal diagrams as graphs: which sets of variables are enough to adjust for."""

import itertools
import re
from collections.abc import Collection, Sequence

import networkx as nx

from causalstats.errors import SpecificationError, quoted

Edge = tuple[str, str]
Edges = str | Sequence[Edge]
MOST_SEARCHES = 5000


def read_graph(edges: Edges, *named: str | None) -> nx.DiGraph:
    """The graph of `"X -> A -> Y; X -> Y"` or of (cause, effect) pairs, with every `named` node."""
    graph = nx.DiGraph(_parse(edges) if isinstance(edges, str) else list(edges))
    if not graph:
        raise SpecificationError("The diagram has no arrows. Write them like 'X -> A; A -> Y'.")
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [cause for cause, _ in nx.find_cycle(graph)]
        raise SpecificationError(
            f"{' -> '.join([*cycle, cycle[0]])} is a cycle. Split a variable by time to break it."
        )
    if unknown := [name for name in named if name is not None and name not in graph]:
        raise SpecificationError(f"No arrow has {quoted(unknown)}. The nodes are {quoted(graph)}.")
    return graph


def _parse(text: str) -> list[Edge]:
    chains = [re.split(r"\s*(?:->|→)\s*", part.strip()) for part in re.split(r"[;\n]", text)]
    for chain in chains:
        if chain != [""] and (len(chain) < 2 or not all(chain) or "<-" in "".join(chain)):
            raise SpecificationError(f"Cannot read {' -> '.join(chain)!r}. Write 'X -> A; A -> Y'.")
    return [pair for chain in chains for pair in itertools.pairwise(chain)]


def as_names(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def is_adjustment_set(
    edges: Edges, treatment: str, outcome: str, adjusted: Collection[str]
) -> bool:
    """Does adjusting for these variables identify the treatment's total effect?

    They must block every path that is not causal, and none may lie on a causal path or descend
    from a variable that does. This is the back-door criterion in its complete form.

    >>> is_adjustment_set("U -> A -> Y; U -> M; V -> M; V -> Y", "A", "Y", ["M"])
    False
    """
    names = set(as_names(adjusted))
    back_doors, allowed = _back_doors(
        read_graph(edges, treatment, outcome, *names), treatment, outcome
    )
    return names <= allowed and nx.is_d_separator(back_doors, treatment, outcome, names)


def adjustment_sets(
    edges: Edges, treatment: str, outcome: str, *, unobserved: Collection[str] = ()
) -> list[list[str]]:
    """Every minimal set of observed variables that identifies the total effect, smallest first.

    `edges` is as in `dag`. `[[]]` means that no adjustment is needed, and `[]` that none is enough.

    >>> adjustment_sets("Wealth -> Diet -> Y; Wealth -> A -> Y", "A", "Y")
    [['Diet'], ['Wealth']]
    """
    hidden = as_names(unobserved)
    graph = read_graph(edges, treatment, outcome, *hidden)
    back_doors, allowed = _back_doors(graph, treatment, outcome)
    # Any other minimal set lacks some member of the one found, so bar each member in turn.
    waiting = [frozenset(allowed - set(hidden))]
    tried, found = set(waiting), set()
    while waiting:
        usable = waiting.pop()
        members = nx.find_minimal_d_separator(
            back_doors, treatment, outcome, restricted=set(usable)
        )
        if members is None:
            continue
        found.add(tuple(sorted(members)))
        narrower = {usable - {member} for member in members} - tried
        waiting += narrower
        tried |= narrower
        if len(tried) > MOST_SEARCHES:
            raise SpecificationError(
                f"The diagram has too many adjustment sets to list. One is {sorted(members)}; "
                "test others with is_adjustment_set."
            )
    return [list(members) for members in sorted(found, key=lambda members: (len(members), members))]


def _back_doors(graph: nx.DiGraph, treatment: str, outcome: str) -> tuple[nx.DiGraph, set[str]]:
    """The graph without the first arrow of each causal path, and what may be adjusted for."""
    if treatment == outcome:
        raise SpecificationError(f"{outcome!r} is both outcome and treatment. Name two variables.")
    on_the_way = nx.descendants(graph, treatment) & (nx.ancestors(graph, outcome) | {outcome})
    forbidden = on_the_way.union(*(nx.descendants(graph, node) for node in on_the_way))
    back_doors = graph.copy()
    back_doors.remove_edges_from((treatment, node) for node in on_the_way)
    return back_doors, set(graph) - forbidden - {treatment, outcome}
