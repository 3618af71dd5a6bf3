"""Compiled libraries open files where Python's audit hook can't see it.

Some are known to leave files to Python, and for some we watch the functions that take a path.
A page that loads any other depends on every file of the course.
"""

import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import wraps
from types import ModuleType
from typing import Any

# Module -> the module itself ("") or a class in it -> patterns of functions that take a path.
ENTRY_POINTS: dict[str, dict[str, tuple[str, ...]]] = {
    "duckdb": {
        "": ("connect", "sql", "query", "execute*", "read_*", "from_*", "table_function"),
        "DuckDBPyConnection": ("sql", "query", "execute*", "read_*", "from_*", "table_function"),
        "DuckDBPyRelation": ("to_csv", "to_parquet", "write_*", "query"),
    },
    "h5py": {"File": ("__init__",)},
    "lxml.etree": {"": ("parse",)},
    "polars": {
        "": ("read_*", "scan_*"),
        "DataFrame": ("write_*",),
        "LazyFrame": ("sink_*",),
        "SQLContext": ("execute",),
    },
    "pyarrow": {"": ("memory_map", "create_memory_map", "input_stream", "output_stream")},
    "pyarrow.csv": {"": ("read_*", "open_*", "write_*")},
    "pyarrow.dataset": {"": ("dataset", "parquet_dataset", "write_dataset")},
    "pyarrow.feather": {"": ("read_*", "write_*")},
    "pyarrow.ipc": {"": ("open_*", "new_*")},
    "pyarrow.json": {"": ("read_*", "open_*")},
    "pyarrow.orc": {"": ("read_*", "write_*"), "ORCFile": ("__init__",)},
    "pyarrow.parquet": {
        "": ("read_*", "write_*"),
        **dict.fromkeys(("ParquetFile", "ParquetDataset", "ParquetWriter"), ("__init__",)),
    },
}
_WATCHED = {"_duckdb", "_polars_runtime_32", *(name.partition(".")[0] for name in ENTRY_POINTS)}
_LEAVE_FILES_TO_PYTHON = {
    *("numpy", "scipy", "pandas", "matplotlib", "contourpy", "kiwisolver", "fontTools", "PIL"),
    *("sklearn", "statsmodels", "interface_meta", "wrapt", "numexpr", "bottleneck", "gmpy2"),
    *("yaml", "markupsafe", "rpds", "orjson", "msgspec", "pydantic_core", "charset_normalizer"),
    *("zmq", "tornado", "psutil", "regex", "numba", "llvmlite", "shapely", "greenlet"),
}


def may_open_unseen(module: str) -> bool:
    """For the name of a compiled module."""
    package = module.partition(".")[0]
    known = package in sys.stdlib_module_names or package in _WATCHED | _LEAVE_FILES_TO_PYTHON
    return not known and not package.endswith("__mypyc")


def watch(module: ModuleType, notice: Callable[[object], None]) -> None:
    """Has each argument of the module's entry points passed to `notice`."""

    def watched(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            notice([*arguments, *options.values()])
            return function(*arguments, **options)

        return call

    for name, patterns in ENTRY_POINTS[module.__name__].items():
        owner = getattr(module, name) if name else module
        for attribute in dir(owner):
            if any(fnmatchcase(attribute, pattern) for pattern in patterns):
                setattr(owner, attribute, watched(getattr(owner, attribute)))
