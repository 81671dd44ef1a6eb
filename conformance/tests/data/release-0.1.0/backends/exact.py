"""A Python backend that meets `exact` in every op, with every optional parameter."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from exact_rounding import (
    is_float,
    narrow,
    odd_fraction,
    odd_sum,
    odd_sum_of_three,
    to_odd,
    truncate,
    widen,
)
from numpy import ndarray

Shape = tuple[int, ...]


def cast(x: ndarray, to: np.dtype, overflow: str, x_scale: int, out_scale: int) -> ndarray:
    if not is_float(x.dtype) and (not is_float(to) or to == np.float64):
        return x.astype(to)
    values = widen(x, x_scale)
    if is_float(to):
        return narrow(values, to, overflow, out_scale).reshape(x.shape)
    return (values != 0 if to.kind == "b" else truncate(values, to)).reshape(x.shape)


def _is_accurate(s: float, tolerance: float) -> bool:
    half = float(np.float16(s))
    return math.isfinite(half) and Fraction(abs(half - s)) < Fraction(abs(s)) * Fraction(tolerance)


def check_accuracy(x: ndarray, tolerance: float) -> ndarray:
    s = widen(x)
    error, bound = abs(s.astype(np.float16) - s), abs(s) * tolerance
    accurate = error < bound
    for i in np.flatnonzero((error == bound) & (s != 0) & (tolerance > 0)):  # Rounding hid it.
        accurate[i] = _is_accurate(float(s[i]), tolerance)
    return accurate.reshape(x.shape)


def _selected(scales: list[float], tolerance: float) -> list[float]:
    if all(_is_accurate(s, tolerance) for s in scales):
        return [float(np.float16(s)) for s in scales]
    return scales


def _as_f32(x: ndarray, scale: int = 0) -> ndarray:
    values = widen(x, scale)
    return values if x.dtype.type in (np.float32, np.float16) else widen(values.astype(np.float32))


def _scalar(s: Any, scale: int = 0) -> float:
    return float(_as_f32(s, scale)[0]) if isinstance(s, ndarray) else s


def _wrapping_scaled_add(x: ndarray, y: ndarray, a: int, b: int, form: str) -> ndarray:
    a, b = {"add": (a, b), "subtract": (a, -b), "x_minus_ax_plus_by": (1 - a, b)}[form]
    factors = np.array([a % 2**64, b % 2**64], np.uint64).astype(x.dtype)
    return (factors[:1] * x.ravel() + factors[1:] * y.ravel().astype(x.dtype)).reshape(x.shape)


def scaled_add(
    x: ndarray,
    y: ndarray,
    b: Any,
    form: str,
    tolerance: float,
    overflow: str,
    tensor_scalars: bool,
    y_scale: int,
    a_scale: int,
    b_scale: int,
    a: Any = None,
) -> ndarray:
    if not is_float(x.dtype):
        return _wrapping_scaled_add(x, y, 1 if a is None else int(a), int(b), form)
    scales = [_scalar(b, b_scale)] + ([] if a is None else [_scalar(a, a_scale)])
    half_x, half_y = x.dtype == np.float16, y.dtype == np.float16
    mixed = x.dtype == np.float32 and half_y and a is None
    if (half_x and half_y) if tensor_scalars else (half_x or mixed):
        scales = _selected(scales, tolerance)
    xs = widen(x)
    ax = xs if a is None else scales[1] * xs
    by = scales[0] * _as_f32(y, y_scale)
    if form == "x_minus_ax_plus_by":
        total = odd_sum_of_three(xs, -ax, by)
    else:
        total = odd_sum(ax, by if form == "add" else -by)
    return narrow(total, x.dtype, overflow).reshape(x.shape)


def histogram(
    x: ndarray, levels: ndarray, out: ndarray, absolute: bool, accumulate: bool, scale: int
) -> ndarray:
    values = x.ravel().astype(np.float32)  # The scale is the levels' too, so it changes nothing.
    bins = np.searchsorted(levels.astype(np.float32), abs(values) if absolute else values, "right")
    counts = np.bincount(bins, minlength=len(out))
    if not accumulate:
        return counts
    if is_float(out.dtype):
        return narrow(odd_sum(widen(out), widen(counts)), out.dtype)
    return out + counts.astype(out.dtype)


def add(x: ndarray, y: ndarray, overflow: str) -> ndarray:
    if not is_float(x.dtype):
        return x + y
    return narrow(odd_sum(widen(x), widen(y)), x.dtype, overflow).reshape(x.shape)


def subtract(x: ndarray, y: ndarray, overflow: str) -> ndarray:
    return add(x, np.asarray(-y), overflow)


def multiply(x: ndarray, y: ndarray, to: np.dtype, tolerance: float, overflow: str) -> ndarray:
    if not is_float(to):
        return x * y
    data, factor = (widen(x), widen(y)) if x.dtype == to else (widen(y), widen(x))
    if x.dtype != y.dtype and x.size > 0:
        factor = np.array(_selected([float(factor[0])], tolerance))
    return narrow(data * factor, to, overflow).reshape(x.shape)


def divide(x: ndarray, y: ndarray, overflow: str) -> ndarray:
    # With over twice the operands' bits, an f64 quotient is safe to round again.
    return narrow(widen(x) / widen(y), x.dtype, overflow).reshape(x.shape)


def clamp(x: ndarray, lo: ndarray, hi: ndarray) -> ndarray:
    raised = np.where(x < lo, lo, x)
    return np.where(raised > hi, hi, raised)


def select(x: ndarray, y: ndarray, condition: ndarray, scale: int) -> ndarray:
    return np.where(condition, x, y)


def fill(shape: Shape, to: np.dtype, value: float, overflow: str, scale: int) -> ndarray:
    one = narrow(np.array([value]), to, overflow, scale) if is_float(to) else np.array([value], to)
    return np.broadcast_to(one.reshape(()), shape)


def copy(x: ndarray, scale: int) -> ndarray:
    return x


def _refined(
    estimates: ndarray, errors: ndarray, exact: Callable[[int], Fraction], to: np.dtype
) -> ndarray:
    """Works out exactly the estimates that lie within their error of a rounding boundary."""
    low, high = (widen(narrow(estimates + e, to)).view(np.int64) for e in (-errors, errors))
    for i in np.flatnonzero((low != high) & np.isfinite(estimates)):
        estimates[i] = odd_fraction(exact(int(i)))
    return estimates


def variance_to_inv_std_dev(
    x: ndarray, epsilon: Any, to: np.dtype, overflow: str, tensor_scalars: bool
) -> ndarray:
    xs, epsilon = widen(x), _scalar(epsilon)

    def exact(i: int) -> Fraction:
        square = 4**200 / (Fraction(xs[i]) + Fraction(epsilon))
        root = math.isqrt(int(square))
        return Fraction(2 * root + (root * root != square), 2**201)

    estimates = 1 / np.sqrt(xs + epsilon + 0.0)  # Adding 0 clears the sign of a zero.
    refined = _refined(estimates, estimates * 2.0**-50, exact, to)
    return narrow(refined, to, overflow).reshape(x.shape)


def inv_std_dev_to_variance(
    x: ndarray, epsilon: Any, to: np.dtype, overflow: str, tensor_scalars: bool
) -> ndarray:
    xs, epsilon = widen(x), _scalar(epsilon)
    inverses = 1 / (xs * xs)
    refined = _refined(
        inverses - epsilon,
        np.where(np.isinf(xs), 0, inverses + abs(epsilon)) * 2.0**-50,
        lambda i: 1 / Fraction(xs[i]) ** 2 - Fraction(epsilon),
        to,
    )
    return narrow(refined, to, overflow).reshape(x.shape)


def add_bias(x: ndarray, bias: ndarray, overflow: str) -> ndarray:
    column = bias.reshape(bias.shape + (1,) * (x.ndim - 2))
    return add(x, np.broadcast_to(column, x.shape), overflow)


def bias_grad(x: ndarray, overflow: str) -> ndarray:
    channels = x.shape[1]
    rows = widen(np.moveaxis(x, 1, 0)).reshape(channels, x.size // max(channels, 1))
    sums = rows.sum(axis=1, initial=-0.0 if x.size else 0.0)
    errors = np.zeros(channels)
    for channel in np.flatnonzero(np.isfinite(sums) & rows.any(axis=1)):
        terms = rows[channel].tolist()
        total = sums[channel] = math.fsum(terms)
        errors[channel] = math.fsum([*terms, -total])
    return narrow(to_odd(sums, errors), x.dtype, overflow)
