"""What modules compile as they are imported: data classes, named tuples and regular expressions.

The build packs the results by their source, so the browser need not work them out again.
edits.toml has the standard library ask here, which is why so little of it can be imported.
"""

import _frozen_importlib as bootstrap
import os

from sitecustomize import take_entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FOLDER = "/compiled"
_known: "dict[object, Any]" = {}
new: "dict[object, Any]" = {}
"""What no pack had."""


def remembered(compiler: "Callable[..., Any]", source: object, *options: object) -> "Any":
    # The build also runs solutions, of which nothing may be packed.
    is_importing = bootstrap._module_locks  # type: ignore[attr-defined]
    if not is_importing or type(source) not in (str, bytes):
        return compiler(source, *options)
    if (key := (source, *options)) not in _known:
        _known.update(take_entries(FOLDER))
    if key not in _known:
        _known[key] = new[key] = compiler(source, *options)
    return _known[key]


os.makedirs(FOLDER, exist_ok=True)  # noqa: PTH103
