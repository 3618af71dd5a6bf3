import json
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from labkit import comparing
from labkit.values import decode, encode, encode_answer

pytestmark = pytest.mark.unit

ARRAY = np.array([1.0, 2.0, 3.0])
MEANS = pd.Series({"a": 1.5, "b": 2.5}).rename_axis("group")
FRAME = pd.DataFrame({"name": ["x", None], "size": [1.0, 2.0]}, index=[3, 7])


def sent(stored):
    return decode(json.loads(json.dumps(stored, allow_nan=False)))


def difference(name, got, wanted, tolerance=None):
    return comparing.difference(name, sent(encode_answer(got)), sent(encode(wanted)), tolerance)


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
        ({"a": 1, "b": 2}.keys(), ["a", "b"]),
        (range(1, 4), ARRAY),
        (Fraction(1, 4), 0.25),
        (MEANS[::-1], MEANS),
        ({"b": 2.5, "a": 1.5}, MEANS),
        ([1.5, 2.5], MEANS),
        (MEANS.to_frame(), MEANS),
        (FRAME[["size", "name"]].reset_index(drop=True), FRAME),
        (pd.Series(["u", "v"], dtype="category"), pd.Series(["u", "v"])),
        (pd.Timestamp("2020-01-02"), pd.Timestamp("2020-01-02")),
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
        (2.0, np.full(3, 2.0), "It should hold several values"),
        ([2.0, 2.0], np.full(3, 2.0), "has 2 values. It should have 3"),
        ([1, ..., 3], ARRAY, "`x[1]` is still `...`"),
        (0.67, 2 / 3, "rounded"),
        ([0.3, 0.7], np.array([1 / 3, 2 / 3]), "rounded"),
        (0, 0.3, "is 0, which is not right"),
        (0.68, 2 / 3, "is 0.68, which is not right"),
        (MEANS + [0, 1], MEANS, "The first has the label 'b'"),  # noqa: RUF005
        (MEANS.rename({"b": "c"}), MEANS, "`x.index` has no entry 'b'"),
        (MEANS, MEANS[::-1], "the right labels, in another order"),
        (FRAME[["name"]], FRAME, "`x.columns` has no entry 'size'"),
        (FRAME.assign(size=[1, 9]), FRAME, "`x['size']` is not right yet in 1 of its 2"),
        (FRAME.assign(name=["y", None]), FRAME, "`x['name'][3]` is 'y'"),
        (FRAME[:1], FRAME, "rows of `x` number 1. There should be 2"),
        (MEANS, FRAME, "It should be a data frame"),
        ([1, 2, 4], ARRAY, "1 of its 3 values. The first is at position 2"),
        (np.ones((2, 3)), np.ones((3, 2)), "shape (2, 3)"),
        ([[1], [2, 3]], ARRAY, "an array of numbers"),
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
        restored = sent(encode(value))
        np.testing.assert_equal(restored, value)
        assert type(restored) is type(value)
        assert difference("x", value, restored) is None


@pytest.mark.parametrize("value", [len, [lambda: 1], np.array([object()])])
def test_code_and_objects_are_never_stored(value):
    with pytest.raises(TypeError):
        encode(value)


def test_frames_come_back_as_they_were():
    days = pd.date_range("2020-01-01", periods=3)
    frame = pd.DataFrame(
        {
            "text": ["a", None, "é"],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "day": days,
            "zoned": days.tz_localize("Europe/Paris"),
            "month": days.to_period("M"),
            "gap": days - days[0],
            "flag": [True, False, True],
        }
    )
    grouped = frame.groupby(["band", "flag"], observed=True).agg({"count": ["sum", "max"]})
    for each in (frame, grouped, frame[:0], frame.set_index("month")):
        pd.testing.assert_frame_equal(sent(encode(each)), each, check_index_type="equiv")
        assert difference("x", each, each) is None
