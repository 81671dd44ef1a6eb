"""Rounding once, in NumPy. Values travel as f64 rounded to odd: with two or more spare bits, that
rounds to any narrower float as the exact value would."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy import ndarray


class Format(NamedTuple):
    fraction_bits: int
    min_exponent: int
    largest: float
    infinity: float  # What is stored for one.


FORMATS = {
    "float16": Format(10, -14, 65504, math.inf),
    "bfloat16": Format(7, -126, 255 * 2.0**120, math.inf),
    "float8_e5m2": Format(2, -14, 57344, math.inf),
    "float8_e4m3fn": Format(3, -6, 448, math.nan),
    "float8_e4m3fnuz": Format(3, -7, 240, math.nan),
    "float8_e5m2fnuz": Format(2, -15, 57344, math.nan),
}


def is_float(dtype: np.dtype) -> bool:
    return dtype.kind not in "iub"


def two_sum(x: ndarray, y: ndarray) -> tuple[ndarray, ndarray]:
    total = x + y
    y_part = total - x
    return total, (x - (total - y_part)) + (y - y_part)


def to_odd(nearest: ndarray, error: ndarray) -> ndarray:
    """The exact value is nearest + error; an error of NaN is none."""
    bits = nearest.view(np.int64)
    inexact = abs(error) > 0
    too_large = inexact & (np.signbit(error) != np.signbit(nearest))
    return ((bits - too_large) | inexact).view(np.float64)


def odd_sum(x: ndarray, y: ndarray) -> ndarray:
    return to_odd(*two_sum(x, y))


def odd_sum_of_three(x: ndarray, y: ndarray, z: ndarray) -> ndarray:
    partial, first_error = two_sum(y, z)
    total, second_error = two_sum(x, partial)
    errors = odd_sum(first_error, second_error)
    return np.where(abs(errors) > 0, odd_sum(total, errors), total)


def odd_fraction(value: Fraction) -> float:
    nearest = np.array([float(value)])
    error = value - Fraction(nearest[0])
    return float(to_odd(nearest, np.array([(error > 0) - (error < 0)], float))[0])


def widen(x: ndarray, scale: int = 0) -> ndarray:
    """A flat f64 copy."""
    x = x.ravel()
    if x.dtype.kind in "iu" and x.itemsize == 8:
        low = x & x.dtype.type(0xFFFFFFFF)
        return odd_sum((x - low).astype(float), low.astype(float))
    return x.astype(float) * 2.0**scale if scale else x.astype(float)


def narrow(values: ndarray, to: np.dtype, overflow: str = "ieee", scale: int = 0) -> ndarray:
    if to.itemsize >= 4 or (to == np.float16 and overflow == "ieee"):
        return values.astype(to)
    form = FORMATS.get(to.type.__name__)
    if form is None:
        raise NotImplementedError("the microscaling formats are not written here")
    binade = np.maximum(np.frexp(values)[1] - 1, form.min_exponent + scale)
    quantum = binade - form.fraction_bits
    rounded = np.ldexp(np.rint(np.ldexp(values, -quantum)), quantum - scale)
    too_large = abs(rounded) > form.largest
    if too_large.any():
        for_finite = {"ieee": form.infinity, "nan": math.nan}.get(overflow, form.largest)
        for_infinite = form.largest if overflow == "saturate_all" else form.infinity
        stand_in = np.where(np.isinf(values), for_infinite, for_finite)
        rounded = np.where(too_large, np.copysign(stand_in, values), rounded)
    return rounded.astype(to)


def truncate(values: ndarray, to: np.dtype) -> ndarray:
    """To an integer type, saturating."""
    limits = np.iinfo(to)
    too_large = values >= float(limits.max + 1)
    inside = np.where(too_large | np.isnan(values), 0, np.maximum(values, limits.min))
    result = inside.astype(to)
    result[too_large] = limits.max
    return result
