"""The page's backend for matplotlib, with which `plt.show()` shows the figures so far."""

import sys
from importlib import import_module
from typing import Any

_AGG = "matplotlib.backends.backend_agg"  # An import statement would send it with every lab.
_agg: Any = import_module(_AGG)


class FigureManager(_agg.FigureManagerBase):
    def show(self) -> None:
        self.pyplot_show()

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        if hasattr(sys.stdout, "show_figures"):
            sys.stdout.show_figures()


class FigureCanvas(_agg.FigureCanvasAgg):
    manager_class = FigureManager
