"""`python run.py bench [NAME ...]`: prints a Markdown table, and fails if a target is missed."""

import os
import sys
from importlib import import_module

from benchmarks.figures import Figure

BENCHMARKS = {
    "statistics": ("statistics_speed", ()),
    "widgets": ("widget_speed", ()),
    "widgets-starter": ("other_widgets", ("starter",)),
    "widgets-pandas": ("other_widgets", ("pandas",)),
    "labs": ("lab_speed", ()),
    "labs-pandas": ("lab_speed", ("pandas",)),
    "build": ("build_speed", (6,)),
    "build-60": ("build_speed", (60,)),
    "preview": ("preview_speed", ("our lecture",)),
    "preview-60": ("preview_speed", ("60 lectures",)),
    "preview-long": ("preview_speed", ("long",)),
    "grading": ("grading_speed", ()),
    "scale": ("scale", ()),
}


def row(figure: Figure) -> str:
    def amount(value: float) -> str:
        return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {figure.unit}"

    baseline = ratio = target = ""
    if figure.baseline is not None:
        baseline, ratio = (
            f"{amount(figure.baseline)} ({figure.baseline_name})",
            f"{figure.ratio:.1f}×",
        )
    if figure.target is not None:
        target = f"{figure.target:.2g}×" if baseline else f"≤ {figure.target:g} {figure.unit}"
        target += "" if figure.met else " **missed**"
    return f"| {figure.name} | {amount(figure.ours)} | {baseline} | {ratio} | {target} |"


def main(names: list[str]) -> bool:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"There is no benchmark {unknown.pop()}. Choose from {', '.join(BENCHMARKS)}.")
    print("| Measure | Ours | Baseline | Ratio | Target |\n|---|--:|--:|--:|--:|")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    missed = False
    for name in names or BENCHMARKS:
        module, arguments = BENCHMARKS[name]
        for figure in import_module(f"benchmarks.{module}").run(*arguments):
            print(row(figure), flush=True)
            missed |= figure.met is False
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
