"""Shortens Pyodide's script, a third of which only gives names to Python's C functions."""

import re

_NAMING = re.compile(rb'_(\w+)=Module\["_\1"\]=wasmExports\["\1"\];')
_START = re.compile(rb"var ([\w$,]+);(function assignWasmExports\(wasmExports\)\{)")
_LOOP = b'for(const name of"%s".split(" "))globalThis["_"+name]=Module["_"+name]=wasmExports[name];'


def with_names_in_a_loop(script: bytes) -> bytes:
    """They become globals of the worker, where an extension's own JavaScript still finds them."""
    names = _NAMING.findall(script)
    before, declared, function, after = _START.split(script)
    looped = {b"_" + name for name in names}
    others = b",".join(name for name in declared.split(b",") if name not in looped)
    start = b"var %s;%s%s" % (others, function, _LOOP % b" ".join(names))
    return before + start + _NAMING.sub(b"", after)
