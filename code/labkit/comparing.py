"""Says how a value differs from the right one, without giving the right one away."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .values import Other, is_pandas
from .words import words

RELATIVE_TOLERANCE = 1e-4
ROUNDING_NOISE = 1e-9
_SEVERAL = (list, tuple, set, np.ndarray)


def form_of(value: Any) -> str:
    """What sort of value it is. That leaves out its size, which may be the answer."""
    if is_pandas(value, "DataFrame"):
        return "frame"
    if isinstance(value, np.ndarray) and value.size == 1 and value.dtype.kind in "biuf":
        return form_of(value.item())
    if isinstance(value, _SEVERAL) or is_pandas(value, "Series", "Index"):
        return "several"
    kinds = {"truth": bool | np.bool_, "number": int | float | np.number, "text": str, "dict": dict}
    return next((form for form, kind in kinds.items() if isinstance(value, kind)), "one")


def wrong_form(name: str, got: Any, form: str) -> str | None:
    if got is ...:
        return words("`{name}` is still `...`. Put your own code in place of the dots.", name=name)
    for label, item in _entries(got):
        if isinstance(item, list | tuple | dict | type(...)) and _holds_dots(item):
            return wrong_form(f"{name}[{label!r}]", item, form_of(item))
    if _fits(got, form):
        return None
    type_name = got.type_name if isinstance(got, Other) else type(got).__name__
    said = words("`{name}` is of type {type}.", name=name, type=type_name)
    if got is None:
        said = words("`{name}` is None.", name=name)
    elif form in ("number", "truth") and (numbers := _numbers(got)) is not None:
        said = _counted(name, numbers.size)
    should = {
        "number": words("It should be one number."),
        "truth": words("It should be True or False."),
        "text": words("It should be text."),
        "dict": words("It should be a dict."),
        "frame": words("It should be a data frame."),
        "several": words("It should hold several values."),
        "one": words("It should be a single value."),
    }
    advice = f" {words('Is a `return` missing?')}" if got is None and name.endswith(")") else ""
    return f"{said} {should[form]}{advice}"


def difference(name: str, got: Any, wanted: Any, tolerance: float | None = None) -> str | None:
    """None if they agree. `tolerance` is absolute; without it, one part in 10,000 may differ."""
    if wanted is None:
        return None if got is None else _not_right(name, got)
    if found := wrong_form(name, got, form := form_of(wanted)):
        return found
    if form == "frame":
        return _of_frame(name, got, wanted, tolerance)
    if is_pandas(wanted, "Series"):
        return _of_series(name, got, wanted, tolerance)
    if form == "dict":
        return _of_mapping(name, dict(got.items()), wanted, tolerance)
    if isinstance(wanted, set):
        return _of_set(name, list(got), list(wanted))
    if form in ("number", "truth") or (isinstance(wanted, np.ndarray) and _is_numeric(wanted)):
        return _of_numbers(name, got, np.asarray(wanted), tolerance)
    if form == "several":
        return _of_sequence(name, list(got), list(wanted), tolerance)
    if form == "text":
        got, same = str(got), got.strip().casefold() == wanted.strip().casefold()
    else:
        same = bool(got == wanted) or str(got) == str(wanted)
    return None if same else _not_right(name, got)


def _entries(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list | tuple | set) else ()


def _holds_dots(value: Any) -> bool:
    return value is ... or any(_holds_dots(item) for _, item in _entries(value))


def _fits(got: Any, form: str) -> bool:
    if got is None or isinstance(got, Other):
        return False
    if form in ("number", "truth"):
        return (numbers := _numbers(got)) is not None and numbers.size == 1
    if form == "dict":
        return isinstance(got, dict) or is_pandas(got, "Series")
    if form == "several":
        return isinstance(got, (*_SEVERAL, dict)) or is_pandas(got, "Series", "Index", "DataFrame")
    return form_of(got) == form or (form == "one" and isinstance(got, str))


def _is_numeric(values: Any) -> bool:
    return values.dtype.kind in "biuf"


def _numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
        is_text = any(isinstance(x, str) for x in array.flat) if array.dtype.kind in "OU" else False
        return None if is_text or array.dtype.kind in "mM" else array.astype(float)
    except (TypeError, ValueError, OverflowError):
        return None


def _of_mapping(name: str, got: dict, wanted: dict, tolerance: float | None) -> str | None:
    return _of_labels(name, list(got), list(wanted)) or _first(
        difference(f"{name}[{key!r}]", got[key], item, tolerance) for key, item in wanted.items()
    )


def _of_labels(name: str, got: list, wanted: list) -> str | None:
    hers, right = set(got), set(wanted)
    if missing := [label for label in wanted if label not in hers]:
        return words("`{name}` has no entry {label}.", name=name, label=_shown(missing[0]))
    if extra := [label for label in got if label not in right]:
        return words("`{name}` should have no entry {label}.", name=name, label=_shown(extra[0]))
    return _of_length(name, len(got), len(wanted))


def _of_set(name: str, got: list, wanted: list) -> str | None:
    def among(item: Any, others: list, hers: bool) -> bool:
        pairs = ((item, other) if hers else (other, item) for other in others)
        return any(difference("", *pair) is None for pair in pairs)

    if all(isinstance(item, str | int) for item in got) and set(got) == set(wanted):
        return None
    for extra in (item for item in got if not among(item, wanted, hers=True)):
        return words("`{name}` should not hold {value}.", name=name, value=_shown(extra))
    complete = all(among(item, got, hers=False) for item in wanted)
    return None if complete else words("`{name}` is missing something.", name=name)


def _of_sequence(name: str, got: list, wanted: list, tolerance: float | None) -> str | None:
    return _of_length(name, len(got), len(wanted)) or _first(
        difference(f"{name}[{index}]", got[index], item, tolerance)
        for index, item in enumerate(wanted)
    )


def _of_frame(name: str, got: Any, wanted: Any, tolerance: float | None) -> str | None:
    if found := _of_labels(f"{name}.columns", list(got.columns), list(wanted.columns)):
        return found
    if wanted.columns.is_unique:
        got = got.iloc[:, got.columns.get_indexer(wanted.columns)]
    return _of_rows(name, got.index, wanted.index) or _first(
        _of_series(f"{name}[{label!r}]", got.iloc[:, index], column, tolerance)
        for index, (label, column) in enumerate(wanted.items())
    )


def _is_labelled(index: Any) -> bool:
    """Row numbers are no part of an answer, so `reset_index(drop=True)` does no harm."""
    return index.name is not None or index.dtype.kind not in "iu"


def _of_rows(name: str, got: Any, wanted: Any) -> str | None:
    if not _is_labelled(wanted):
        counts = {"name": name, "count": len(got), "wanted": len(wanted)}
        said = words("The rows of `{name}` number {count}. There should be {wanted}.", **counts)
        return None if len(got) == len(wanted) else said
    hers, right = _labels(got), _labels(wanted)
    if found := _of_labels(f"{name}.index", hers, right):
        return found
    if hers == right or (wanted.is_unique and wanted.is_monotonic_increasing):
        return None
    return words("`{name}` has the right labels, in another order.", name=name)


def _labels(index: Any) -> list:
    return [None if label != label else label for label in index.tolist()]  # NaN is not NaN.


def _of_series(name: str, got: Any, wanted: Any, tolerance: float | None) -> str | None:
    if is_pandas(got, "DataFrame") and got.shape[1] == 1:
        got = got.iloc[:, 0]
    if isinstance(got, dict):
        got = type(wanted)(got)
    if is_pandas(got, "Series"):
        if found := _of_rows(name, got.index, wanted.index):
            return found
        if _is_labelled(wanted.index) and wanted.index.is_unique:
            places = {label: place for place, label in enumerate(_labels(got.index))}
            got = got.iloc[[places[label] for label in _labels(wanted.index)]]
        labels, items = got.index.tolist(), _items(got)
    elif is_pandas(got, "DataFrame"):
        return words("`{name}` is a data frame. It should be one column.", name=name)
    else:
        labels, items = wanted.index.tolist(), list(got)
    right = _items(wanted)
    if found := _of_length(name, len(items), len(right)):
        return found
    if _is_numeric(wanted) and (numbers := _numbers(items)) is not None and numbers.ndim == 1:
        return _of_numbers(name, numbers, np.asarray(right), tolerance, labels)
    return _first(
        difference(f"{name}[{label!r}]", item, expected, tolerance)
        for label, item, expected in zip(labels, items, right, strict=True)
        if type(item) is not str or item != expected
    )


def _items(series: Any) -> list:
    return [np.nan if gap else x for x, gap in zip(series.tolist(), series.isna(), strict=True)]


def _of_numbers(
    name: str, got: Any, wanted: np.ndarray, tolerance: float | None, labels: list | None = None
) -> str | None:
    if (numbers := _numbers(got)) is None:
        return words("`{name}` should be an array of numbers.", name=name)
    if found := _of_length(name, numbers.size, wanted.size):
        return found
    if numbers.squeeze().shape != wanted.squeeze().shape:
        shapes = {"name": name, "shape": numbers.shape, "wanted": wanted.shape}
        return words("`{name}` has the shape {shape}. It should have {wanted}.", **shapes)
    exact = wanted.dtype.kind == "b" or (tolerance is None and wanted.dtype.kind in "iu")
    relative = 0 if exact or tolerance is not None else RELATIVE_TOLERANCE
    absolute = (0 if exact else tolerance or 0) + ROUNDING_NOISE
    hers, right = numbers.ravel(), wanted.ravel().astype(float)
    close = np.isclose(hers, right, relative, absolute, equal_nan=True)
    if close.all():
        return None
    if not exact and _is_rounded(hers, right):
        return words("`{name}` looks like the right answer, rounded. Keep every digit.", name=name)
    if wanted.size == 1:
        return _not_right(name, got if isinstance(got, bool | np.bool_) else hers.item())
    counts = {"name": name, "wrong": int((~close).sum()), "count": close.size}
    first = int(close.argmin())
    place = words("The first is at position {position}.", position=first)
    if labels:
        place = words("The first has the label {label}.", label=_shown(labels[first]))
    return (
        f"{words('`{name}` is not right yet in {wrong} of its {count} values.', **counts)} {place}"
    )


def _is_rounded(got: np.ndarray, wanted: np.ndarray) -> bool:
    """A 0 or a 1 is as likely to be a guess, so a rounded answer must still be near."""
    near = np.nanmax(abs(got - wanted), initial=0) < 0.15 * np.nanmax(abs(wanted), initial=0)
    rounded = (np.round(wanted, digits) for digits in range(9))
    return bool(near) and any(np.allclose(got, each, 1e-12, 0, equal_nan=True) for each in rounded)


def _of_length(name: str, got: int, wanted: int) -> str | None:
    should = words("It should have {count}.", count=wanted)
    return None if got == wanted else f"{_counted(name, got)} {should}"


def _counted(name: str, count: int) -> str:
    if count == 1:
        return words("`{name}` has 1 value.", name=name)
    return words("`{name}` has {count} values.", name=name, count=count)


def _not_right(name: str, got: Any) -> str:
    return words("`{name}` is {value}, which is not right yet.", name=name, value=_shown(got))


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return repr(str(value)[:80]) if isinstance(value, str) else str(value)[:80]


def _first(differences: Iterable[str | None]) -> str | None:
    return next(filter(None, differences), None)
