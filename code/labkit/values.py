"""Stores the values that a solution gave, and says how another value differs from one of them."""

import binascii
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

RELATIVE_TOLERANCE = 1e-4
ROUNDING_NOISE = 1e-9
_COLLECTIONS = {"list": list, "tuple": tuple, "set": set}


def encode(value: Any) -> Any:
    """A value as JSON. Raises TypeError for what is not plain data."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        content = binascii.b2a_base64(value.tobytes(), newline=False).decode()
        return {"array": [value.dtype.str, value.shape, content]}
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    for kind, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            items: Any = value
            return {kind: list(map(encode, sorted(items, key=repr) if kind == "set" else items))}
    raise TypeError(_kind(value))


def decode(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    [(kind, content)] = stored.items()
    if kind == "array":
        dtype, shape, text = content
        return np.frombuffer(binascii.a2b_base64(text), dtype).reshape(shape).copy()
    if kind == "dict":
        return {decode(key): decode(item) for key, item in content}
    return _COLLECTIONS[kind](map(decode, content))


def difference(name: str, got: Any, wanted: Any, tolerance: float | None = None) -> str | None:
    """A sentence on how `got` differs, which does not give `wanted` away; None if they agree.

    `tolerance` is absolute. Without it, numbers agree to one part in 10,000.
    """
    if got is ...:
        return f"`{name}` is still `...`. Put your own code in place of the dots."
    if isinstance(wanted, np.ndarray) and wanted.dtype.kind == "U":
        wanted = wanted.tolist()
    if isinstance(wanted, str):
        if not isinstance(got, str):
            return _wrong_kind(name, got, "text")
        same = got.strip().casefold() == wanted.strip().casefold()
        return None if same else f"`{name}` is {str(got)[:80]!r}, which is not right yet."
    if isinstance(wanted, dict):
        return _of_mapping(name, got, wanted, tolerance)
    if isinstance(wanted, set | list | tuple):
        return _of_collection(name, got, wanted, tolerance)
    return _of_numbers(name, got, np.asarray(wanted), tolerance)


def _of_mapping(name: str, got: Any, wanted: dict, tolerance: float | None) -> str | None:
    if not isinstance(got, Mapping) and not hasattr(got, "keys"):
        return _wrong_kind(name, got, "a dict")
    if missing := [key for key in wanted if key not in got]:
        return f"`{name}` has no entry {missing[0]!r}."
    if extra := [key for key in list(got.keys()) if key not in wanted]:
        return f"`{name}` should have no entry {extra[0]!r}."
    return _first(
        difference(f"{name}[{key!r}]", got[key], item, tolerance) for key, item in wanted.items()
    )


def _of_collection(
    name: str, got: Any, wanted: set | list | tuple, tolerance: float | None
) -> str | None:
    if isinstance(got, str) or not hasattr(got, "__len__") or getattr(got, "ndim", 1) == 0:
        return _wrong_kind(name, got, "several values")
    items = list(got)
    if isinstance(wanted, set):
        unordered = list(wanted)
        if extra := [item for item in items if not any(_same(item, w) for w in unordered)]:
            return f"`{name}` should not hold {str(extra[0])[:80]!r}."
        complete = all(any(_same(item, w) for item in items) for w in unordered)
        return None if complete else f"`{name}` is missing something."
    if len(items) != len(wanted):
        return f"`{name}` has {_count(len(items))}. It should have {len(wanted):,}."
    return _first(
        difference(f"{name}[{index}]", items[index], item, tolerance)
        for index, item in enumerate(wanted)
    )


def _of_numbers(name: str, got: Any, wanted: np.ndarray, tolerance: float | None) -> str | None:
    single = wanted.size == 1
    expected = "one number" if single else f"an array of {_count(wanted.size)}"
    try:
        if got is None or isinstance(got, str) or np.iscomplexobj(got):
            raise TypeError
        numbers = np.asarray(got, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return _wrong_kind(name, got, expected)
    if numbers.size != wanted.size:
        return f"`{name}` has {_count(numbers.size)}. It should be {expected}."
    if numbers.squeeze().shape != wanted.squeeze().shape:
        return f"`{name}` has the shape {numbers.shape}. It should have {wanted.shape}."
    if wanted.dtype.kind == "b" or (tolerance is None and wanted.dtype.kind in "iu"):
        tolerance = 0
    relative = RELATIVE_TOLERANCE if tolerance is None else 0
    absolute = (tolerance or 0) + ROUNDING_NOISE
    close = np.isclose(numbers.ravel(), wanted.ravel(), relative, absolute, equal_nan=True)
    if close.all():
        return None
    if single:
        shown = got if isinstance(got, bool | np.bool_) else f"{numbers.item():.6g}"
        return f"`{name}` is {shown}, which is not right yet."
    return (
        f"`{name}` is not right yet in {(~close).sum():,} of its {_count(close.size)}. "
        f"The first is at position {close.argmin()}."
    )


def _same(got: Any, wanted: Any) -> bool:
    return difference("", got, wanted) is None


def _first(differences: Iterable[str | None]) -> str | None:
    return next(filter(None, differences), None)


def _count(size: int) -> str:
    return f"{size:,} value{'' if size == 1 else 's'}"


def _kind(value: Any) -> str:
    return "None" if value is None else f"of type {type(value).__name__}"


def _wrong_kind(name: str, got: Any, expected: str) -> str:
    advice = " Is a `return` missing?" if got is None and name.endswith(")") else ""
    return f"`{name}` is {_kind(got)}. It should be {expected}.{advice}"
