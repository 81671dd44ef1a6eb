"""NumPy, with ml_dtypes for the types that it lacks."""

from __future__ import annotations

import numpy as np
from numpy import ndarray


def _scalar(value: float, dtype: np.dtype) -> float:
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
        raise NotImplementedError("NumPy refuses an integer that the array's type cannot hold")
    return value


def cast(x: ndarray, to: np.dtype) -> ndarray:
    if not np.can_cast(x.dtype, to, "unsafe"):
        raise NotImplementedError("ml_dtypes has no cast between these types")
    return x.astype(to)


def scaled_add(x: ndarray, y: ndarray, b: float, form: str, a: float | None = None) -> ndarray:
    if x.dtype.kind in "iu":
        y = y.astype(x.dtype)
    elif y.dtype != x.dtype:
        y = y.astype(np.float32)
    ax = x if a is None else _scalar(a, x.dtype) * x
    by = _scalar(b, x.dtype) * y
    if form == "x_minus_ax_plus_by":
        return (x - ax + by).astype(x.dtype)
    return (ax + by if form == "add" else ax - by).astype(x.dtype)


def histogram(x: ndarray, levels: ndarray, absolute: bool) -> ndarray:
    values = x.astype(np.float32).ravel()
    bins = np.searchsorted(levels.astype(np.float32), abs(values) if absolute else values, "right")
    return np.bincount(bins, minlength=len(levels) + 1)


def add(x: ndarray, y: ndarray, out: ndarray, overlap: bool) -> None:
    np.add(x, y, out=out)


def subtract(x: ndarray, y: ndarray, out: ndarray, overlap: bool) -> None:
    np.subtract(x, y, out=out)


def multiply(x: ndarray, y: ndarray, out: ndarray, overlap: bool) -> None:
    np.multiply(x, y, out=out)


def divide(x: ndarray, y: ndarray, out: ndarray, overlap: bool) -> None:
    np.divide(x, y, out=out)


def clamp(x: ndarray, lo: ndarray, hi: ndarray) -> ndarray:
    # Given bfloat16, clip answers in float32.
    return np.clip(x, lo, hi).astype(x.dtype)


def select(x: ndarray, y: ndarray, condition: ndarray) -> ndarray:
    return np.where(condition, x, y)


def fill(shape: tuple[int, ...], to: np.dtype, value: float) -> ndarray:
    return np.full(shape, value, to)


def copy(x: ndarray) -> ndarray:
    return x.copy()


def variance_to_inv_std_dev(x: ndarray, epsilon: float, to: np.dtype) -> ndarray:
    return (1 / np.sqrt(x + epsilon)).astype(to)


def inv_std_dev_to_variance(x: ndarray, epsilon: float, to: np.dtype) -> ndarray:
    return (1 / (x * x) - epsilon).astype(to)


def add_bias(x: ndarray, bias: ndarray) -> ndarray:
    return x + bias.reshape(bias.shape + (1,) * (x.ndim - 2))


def bias_grad(x: ndarray) -> ndarray:
    return np.asarray(x.sum(axis=(0, *range(2, x.ndim))))
