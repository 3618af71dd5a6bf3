"""The diagram widget's paths and biases, against d-separation and against regressions."""

import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm

import causalstats as cs
from lessons.diagram_app import misleads
from lessons.diagrams import DIAGRAMS

pytestmark = pytest.mark.unit


@pytest.mark.parametrize("adjusted", [[], ["X"], ["Z"], ["X", "Z"]], ids="".join)
@pytest.mark.parametrize("name", DIAGRAMS)
def test_paths_criterion_and_bias_agree(name, adjusted):
    diagram = DIAGRAMS[name]
    paths = list(diagram.paths())
    assert sorted(paths) == sorted(
        map(tuple, nx.all_simple_paths(nx.Graph(diagram.arrows), "A", "Y"))
    )
    valid = cs.is_adjustment_set(diagram.arrows, "A", "Y", adjusted)
    assert valid != any(misleads(diagram, path, adjusted) for path in paths)
    assert valid == np.isclose(diagram.coefficient(adjusted), diagram.effect())

    rng, graph, values = np.random.default_rng(1), nx.DiGraph(diagram.arrows), {}
    for node in nx.topological_sort(graph):
        values[node] = rng.normal(size=20_000) + sum(map(values.get, graph.predecessors(node)))
    x = sm.add_constant(np.column_stack([values[node] for node in ["A", *adjusted]]))
    fit = sm.OLS(values["Y"], x).fit()
    assert diagram.coefficient(adjusted) == pytest.approx(fit.params[1], abs=4 * fit.bse[1])
