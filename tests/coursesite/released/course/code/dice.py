"""Pages, widgets and labs can all import the modules in this folder."""

import numpy as np


def roll(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).integers(1, 7, size=count)


def running_mean(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values) / np.arange(1, len(values) + 1)
