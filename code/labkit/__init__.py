"""What a lab needs wherever it runs: in the page, in the build and in the notebook.

It needs NumPy alone. The drawing classes load on first use, so that the build can import the
types in `labkit.cells` without loading NumPy.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .drawing import Chart
    from .plots import Plot

__all__ = ["Chart", "Plot"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
    from . import plots

    return getattr(plots, name)
