"""The options of Quarto's `execute` that set up a page's kernel."""

from dataclasses import dataclass
from typing import Any

from coursesite.errors import CourseError, Location

_SHOWN = ("last_expr", "all", "last", "none", "last_expr_or_assign")


@dataclass(frozen=True)
class Display:
    figure_size: tuple[float, float] | None = None
    """In inches. None leaves matplotlib's."""
    shown_values: str = _SHOWN[0]
    """Which of a chunk's expressions are shown, as IPython's `ast_node_interactivity`."""


def display_of(page: str, options: dict[str, Any], *, is_deck: bool, as_quarto: bool) -> Display:
    size = None
    if as_quarto or options.keys() & {"fig-width", "fig-height"}:
        size = options.get("fig-width", 10 if is_deck else 7), options.get("fig-height", 5)
        if not all(isinstance(side, int | float) and side > 0 for side in size):
            raise CourseError(
                "'fig-width' and 'fig-height' are in inches, as 6.5.", Location(page, 1)
            )
    shown = options.get("ipynb-shell-interactivity") or _SHOWN[0]
    if shown not in _SHOWN:
        cause = f"'ipynb-shell-interactivity' is one of {', '.join(_SHOWN)}."
        raise CourseError(cause, Location(page, 1))
    return Display(size, shown)
