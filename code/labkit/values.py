"""Writes a checked value as JSON, and reads it back. Reading runs no code of the writer's."""

import binascii
import datetime
import math
import sys
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

MAX_ITEMS = 2_000_000
_PANDAS = "pandas"  # An import statement would send it with every lab.
_PLAIN_KINDS = "biufUmM"


@dataclass(frozen=True)
class Other:
    """Stands for a value that is not plain data."""

    type_name: str


def is_pandas(value: Any, *kinds: str) -> bool:
    pandas = sys.modules.get(_PANDAS)
    return pandas is not None and isinstance(value, tuple(getattr(pandas, k) for k in kinds))


def encode(value: Any) -> Any:
    """Raises TypeError, with the name of a type, for what is not plain data."""
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if value is None or type(value) in (bool, int, str):
        return value
    if value is ...:
        return {"dots": None}
    if isinstance(value, str):
        return str(value)
    if type(value).__module__.startswith("pandas") and (stored := _from_pandas(value)):
        return stored
    if isinstance(value, datetime.date):
        return {"moment" if isinstance(value, datetime.datetime) else "day": value.isoformat()}
    if isinstance(value, type | bytes | complex):
        raise TypeError(type(value).__name__)
    if hasattr(value, "__array__"):
        return _from_array(np.asarray(value))
    if isinstance(value, Collection) and len(value) <= MAX_ITEMS:
        return _from_collection(value)
    if hasattr(value, "__float__"):
        return number if math.isfinite(number := float(value)) else {"float": str(number)}
    raise TypeError(type(value).__name__)


def encode_answer(value: Any) -> Any:
    try:
        return encode(value)
    except (TypeError, RecursionError):
        return {"other": type(value).__name__}


def decode(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    [(kind, content)] = stored.items()
    match kind:
        case "dots":
            return ...
        case "other":
            return Other(str(content))
        case "float":
            return float(content)
        case "day":
            return datetime.date.fromisoformat(content)
        case "moment":
            return datetime.datetime.fromisoformat(content)
        case "array":
            dtype, shape, text = content
            array = np.frombuffer(binascii.a2b_base64(text), dtype).reshape(shape).copy()
            return array if shape else array[()]
        case "dict":
            return {decode(key): decode(item) for key, item in content}
        case "list" | "tuple" | "set":
            return {"list": list, "tuple": tuple, "set": set}[kind](map(decode, content))
    return _to_pandas(kind, content)


def _from_array(array: np.ndarray) -> Any:
    if max(array.size, 0, *array.shape) > MAX_ITEMS or array.dtype.kind not in _PLAIN_KINDS + "OT":
        raise TypeError("ndarray")
    if array.dtype.kind in _PLAIN_KINDS:
        content = binascii.b2a_base64(array.tobytes(), newline=False).decode()
        return {"array": [array.dtype.str, list(array.shape), content]}
    return encode(array.tolist())


def _from_collection(items: Collection) -> Any:
    if isinstance(items, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in items.items()]}
    if isinstance(items, Set) and type(items).__name__ not in ("dict_keys", "dict_items"):
        return {"set": list(map(encode, sorted(items, key=repr)))}
    return {"tuple" if isinstance(items, tuple) else "list": list(map(encode, items))}


def _from_pandas(value: Any) -> dict[str, Any] | None:
    if is_pandas(value, "DataFrame", "Series") and value.size > MAX_ITEMS:
        raise TypeError(type(value).__name__)
    if is_pandas(value, "DataFrame"):
        columns = [_from_column(column) for _, column in value.items()]
        return {"frame": [_from_index(value.index), _from_index(value.columns), columns]}
    if is_pandas(value, "Series"):
        return {"series": [_from_index(value.index), encode(value.name), _from_column(value)]}
    if is_pandas(value, "Index"):
        return {"index": _from_index(value)}
    if is_pandas(value, "Interval"):
        return {"interval": [encode(value.left), encode(value.right), value.closed]}
    if is_pandas(value, "Period"):
        return {"period": [str(value), value.freqstr]}
    if is_pandas(value, "Timestamp", "Timedelta"):
        return {type(value).__name__: value.isoformat()}
    return {"float": "nan"} if type(value).__name__ in ("NAType", "NaTType") else None


def _from_index(index: Any) -> list[Any]:
    levels = [_from_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return [encode(list(index.names)), levels]


def _from_column(column: Any) -> list[Any]:
    if str(column.dtype) == "category":
        values = column.array
        return ["category", [_from_index(values.categories), encode(values.codes), values.ordered]]
    plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in _PLAIN_KINDS
    return [str(column.dtype), encode(column.to_numpy() if plain else column.tolist())]


def _to_pandas(kind: str, content: Any) -> Any:
    pandas = import_module(_PANDAS)
    match kind:
        case "frame":
            index, names, columns = content
            rows = _to_index(index)
            frame = pandas.DataFrame(dict(enumerate(map(_to_column, columns))), range(len(rows)))
            return frame.set_axis(rows).set_axis(_to_index(names), axis="columns")
        case "series":
            index, name, column = content
            return _to_column(column).set_axis(_to_index(index)).rename(decode(name))
        case "index":
            return _to_index(content)
        case "interval":
            return pandas.Interval(*map(decode, content))
        case "period":
            return pandas.Period(*content)
        case "Timestamp" | "Timedelta":
            return getattr(pandas, kind)(content)
    raise ValueError(f"No value is stored as '{kind}'.")


def _to_index(content: list[Any]) -> Any:
    pandas, names, levels = import_module(_PANDAS), decode(content[0]), content[1]
    if len(levels) == 1:
        return pandas.Index(_to_column(levels[0])).set_names(names)
    return pandas.MultiIndex.from_arrays(list(map(_to_column, levels)), names=names)


def _to_column(content: list[Any]) -> Any:
    pandas, (dtype, values) = import_module(_PANDAS), content
    if dtype == "category":
        categories, codes, ordered = _to_index(values[0]), decode(values[1]), values[2]
        return pandas.Series(pandas.Categorical.from_codes(codes, categories, ordered))
    # Before version 3, pandas takes "str" to mean that missing values become the text "nan".
    is_old = dtype == "str" and int(pandas.__version__.partition(".")[0]) < 3
    return pandas.Series(decode(values), dtype=object if is_old else dtype)
