import json
import random

import numpy as np
import pandas as pd
import pytest

from labkit.values import decode, difference, encode

ARRAY = np.array([1.0, 2.0, 3.0])


@pytest.mark.parametrize(
    ("got", "wanted"),
    [
        (0.1 + 0.2, 0.3),
        (1e-16, 0.0),
        (np.array([2.5]), 2.5),
        (3.0, 3),
        ([1, 2, 3], ARRAY),
        (pd.Series([1, 2, 3], index=list("abc")), ARRAY),
        (ARRAY[:, None], ARRAY),
        (ARRAY, [1.0, 2.0, 3.0]),
        ([1, 0], np.array([True, False])),
        ([np.nan, np.inf], np.array([np.nan, np.inf])),
        (" Yes ", "yes"),
        (np.array(["b", "a"]), {"a", "b"}),
        (["a", "b"], np.array(["a", "b"])),
        (pd.Series({"a": 1.0}), {"a": 1}),
    ],
)
def test_any_right_method_agrees(got, wanted):
    assert difference("x", got, wanted) is None


@pytest.mark.parametrize(
    ("got", "wanted", "told"),
    [
        (..., 1.0, "still `...`"),
        ([1, ...], [1, 2], "`x[1]` is still `...`"),
        (1.001, 1.0, "is 1.001, which is not right"),
        (1e-6, 2e-6, "not right"),
        (100_001, 100_000, "not right"),
        (float("nan"), 1.0, "is nan"),
        (None, float("nan"), "is None"),
        ("1", 1, "of type str"),
        (1 + 1j, 1.0, "of type complex"),
        (len, 1, "should be one number"),
        (2.0, np.full(3, 2.0), "has 1 value. It should be an array of 3"),
        ([1, 2, 4], ARRAY, "1 of its 3 values. The first is at position 2"),
        (np.ones((2, 3)), np.ones((3, 2)), "shape (2, 3)"),
        ([[1], [2, 3]], ARRAY, "of type list"),
        ({"a"}, {"a", "b"}, "missing something"),
        ({"a", "c"}, {"a"}, "should not hold 'c'"),
        ({}, {"a": 1}, "no entry 'a'"),
        ({"a": 1, "b": 2}, {"a": 1}, "should have no entry 'b'"),
        (5, [5, 5], "several values"),
    ],
)
def test_a_difference_is_put_in_words(got, wanted, told):
    assert told in difference("x", got, wanted)


def test_a_tolerance_is_absolute_and_leaves_truth_values_exact():
    assert difference("x", 1000.4, 1000.0, 0.5) is None
    assert difference("x", 1000.06, 1000.0, 0.05)
    assert difference("x", False, True, 2)


def random_value(rng, depth=0):
    makers = [rng.random, lambda: rng.randint(-9, 9), lambda: rng.choice(["é", "", "<b>"])]
    makers.append(lambda: np.arange(6).astype(rng.choice("?ifdU")).reshape(2, 3).T)
    makers.append(lambda: {rng.randint(0, 9) for _ in range(3)})
    if depth < 3:
        makers.append(lambda: rng.choice([list, tuple])(random_value(rng, depth + 1) for _ in "ab"))
        makers.append(lambda: {key: random_value(rng, depth + 1) for key in ("a", 1, (2, 3))})
    return rng.choice(makers)()


def test_values_survive_json():
    rng = random.Random(1)
    for _ in range(300):
        value = random_value(rng)
        restored = decode(json.loads(json.dumps(encode(value))))
        np.testing.assert_equal(restored, value)
        assert type(restored) is type(value)
        assert difference("x", value, restored) is None


@pytest.mark.parametrize("value", [len, [lambda: 1], None, np.array([object()])])
def test_code_and_objects_are_never_stored(value):
    with pytest.raises(TypeError):
        encode(value)
