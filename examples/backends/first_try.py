"""What one would write first. It is not exact, and tilecheck says why."""

import numpy as np


def cast(x: np.ndarray, to: np.dtype) -> np.ndarray:
    return x.astype(to)


def scaled_add(x: np.ndarray, y: np.ndarray, b: float) -> np.ndarray:
    return (x + b * y).astype(x.dtype)


def histogram(x: np.ndarray, levels: np.ndarray) -> np.ndarray:
    bins = np.searchsorted(levels.astype(float), x.astype(float).ravel(), side="right")
    return np.bincount(bins, minlength=len(levels) + 1)
