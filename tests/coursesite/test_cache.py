"""Records come back with their types, and only what no record names is dropped."""

import os
from dataclasses import dataclass

import pytest

from coursesite.cache import Cache, Record, digest

pytestmark = pytest.mark.unit


@dataclass(frozen=True)
class Place:
    name: str
    lines: tuple[int, ...]


def test_a_record_keeps_its_type_and_another_shape_is_missing(tmp_path):
    Cache(tmp_path).save("key", Record([Place("é", (1, 2))]))
    assert Cache(tmp_path).load("key", list[Place]).data == [Place("é", (1, 2))]
    assert Cache(tmp_path).load("key", Place) is None


def test_a_key_follows_every_field_and_no_order_of_a_set():
    assert digest(Place("a", (1,))) != digest(Place("a", (2,)))
    assert digest({8, 0}) == digest({0, 8})


def test_only_the_files_of_old_records_are_forgotten(tmp_path):
    cache = Cache(tmp_path)
    old, kept = cache.put(b"old"), cache.put(b"kept")
    cache.save("old", Record(files={"a": old, "b": kept}))
    cache.save("new", Record(f'mentions "{old}"', {'odd " name': kept}))
    os.utime(tmp_path / "records/old", (0, 0))
    cache.forget_unused()
    assert [path.name for path in tmp_path.glob("blobs/*")] == [kept]
