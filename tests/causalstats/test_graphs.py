"""Adjustment sets, against dagitty and against the algebra of linear models."""

import itertools

import networkx as nx
import numpy as np
import pytest

import causalstats as cs

pytestmark = pytest.mark.unit


def test_minimal_sets_equal_dagittys(reference):
    cases = reference("graphs")
    for case in cases:
        found = cs.adjustment_sets(case["edges"], "A", "Y", unobserved=case["unobserved"])
        assert sorted(found) == sorted(case["minimal"]), case["edges"]
    assert {min(len(case["minimal"]), 2) for case in cases} == {0, 1, 2}


@pytest.mark.parametrize("seed", range(10))
def test_a_set_is_valid_exactly_when_its_regression_gives_the_total_effect(seed):
    rng = np.random.default_rng(seed)
    names = ["P", "Q", "A", "R", "Y", "S"]
    strengths = np.triu(rng.uniform(0.5, 1, (6, 6)) * (rng.random((6, 6)) < 0.5), 1)
    strengths[2, 4] = 1
    edges = [(names[i], names[j]) for i, j in np.argwhere(strengths)]
    total = np.linalg.inv(np.eye(6) - strengths)
    covariance = total.T @ total
    others = sorted(set(nx.DiGraph(edges)) - {"A", "Y"})
    for size in range(len(others) + 1):
        for adjusted in itertools.combinations(others, size):
            x = [2, *map(names.index, adjusted)]
            slope = np.linalg.solve(covariance[np.ix_(x, x)], covariance[x, 4])[0]
            unbiased = abs(slope - total[2, 4]) < 1e-9
            assert cs.is_adjustment_set(edges, "A", "Y", adjusted) == unbiased, adjusted


def test_many_confounders_are_quick_and_very_many_sets_are_refused():
    common = [(f"X{i}", end) for i in range(40) for end in "AY"]
    assert [len(found) for found in cs.adjustment_sets(common, "A", "Y")] == [40]
    chains = "; ".join(f"P{i} -> A; P{i} -> Q{i} -> Y" for i in range(16))
    with pytest.raises(cs.SpecificationError, match="too many adjustment sets"):
        cs.adjustment_sets(chains, "A", "Y")


def test_a_misspelt_variable():
    with pytest.raises(cs.SpecificationError, match="No arrow has 'age'"):
        cs.is_adjustment_set("Age -> A -> Y", "A", "Y", "age")
