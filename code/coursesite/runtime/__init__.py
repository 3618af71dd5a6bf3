"""Python in the browser: Pyodide and its packages, packed so that they start quickly.

`gather` finds what a program imports. `start` runs it in the same Pyodide at build time, and
the `Interpreter` that it gives then packs what a page needs. `browser/client.js` runs that.
"""

from coursesite.runtime.interpreter import Bundle, Interpreter, start
from coursesite.runtime.libraries import Library
from coursesite.runtime.program import Program, Source, gather, native_folders

__all__ = [
    "Bundle",
    "Interpreter",
    "Library",
    "Program",
    "Source",
    "gather",
    "native_folders",
    "start",
]
