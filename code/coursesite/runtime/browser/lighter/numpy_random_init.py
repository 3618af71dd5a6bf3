"""numpy.random, with only the default generator until something asks for another."""

# ruff: noqa: F401
from functools import wraps
from typing import Any

from numpy.random import _generator
from numpy.random._generator import Generator
from numpy.random._pcg64 import PCG64
from numpy.random.bit_generator import BitGenerator, SeedSequence
from sitecustomize import complete_on_demand


@wraps(_generator.default_rng)
def default_rng(seed: Any = None) -> Generator:
    # NumPy's own asks whether the seed is a RandomState, which would load all the generators.
    is_plain = seed is None or isinstance(seed, int | list | tuple)
    return Generator(PCG64(seed)) if is_plain else _generator.default_rng(seed)


complete_on_demand(__name__)
