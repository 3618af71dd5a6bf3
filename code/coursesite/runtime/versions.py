"""The pins of the browser's Python. docs/architecture.md says how to move one."""

from coursesite.tools.npm import Pins

PYTHON = "3.14"
ABI = "2026_0"
PYODIDE = Pins(
    "Pyodide",
    {"pyodide": "314.0.8"},
    "b897bf7d412aac9e4c9c9e13db113e108c19c1d635b3627c519dc861c42cdaa8",
)
DISTRIBUTION = Pins(
    "Pyodide's list of packages",
    {"pyodide": "314.0.4"},
    "a7907d7265667131597f4dc61601232e5649631ad35b1dc729e13df7d96fe6e7",
)
"""The release whose wheels are served. Any with the same ABI runs on PYODIDE."""
NUMPY = "2.6.0"
NUMPY_DIGEST = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
"""Of its wheel on PyPI, so that a course with only NumPy builds from the package registries."""

STDLIB = f"/lib/python{PYTHON}"
SITE_PACKAGES = f"{STDLIB}/site-packages"
