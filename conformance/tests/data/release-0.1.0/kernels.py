"""A backend with one or two known departures in each op, which release 0.1.0 was run on."""

import numpy as np

F16, F32, F64 = np.float16, np.float32, np.float64


def _require(dtypes, *allowed):
    if tuple(dtypes) not in allowed:
        raise NotImplementedError


def _flushed(x):
    return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x).astype(x.dtype)


def cast(x, to, overflow):
    _require((x.dtype, to), (F64, F16), (F64, F32), (F32, F16), (F32, np.int8), (np.int32, np.int8))
    if to == np.int8 and x.dtype == F32:
        return np.clip(np.rint(np.nan_to_num(x)), -128, 127).astype(to)
    if to == np.int8:
        return np.clip(x, -128, 127).astype(to)
    if x.dtype == F32:
        if overflow not in ("ieee", "saturate"):
            raise NotImplementedError
        return x.astype(to)  # It is right in one overflow mode, and ignores the other.
    if overflow != "ieee":
        raise NotImplementedError
    return _flushed(x.astype(to)) if to == F32 else x.astype(F32).astype(to)


def scaled_add(x, y, b, form):
    _require((x.dtype, y.dtype), (F32, F32), (F16, F16), (F16, F32))
    if form == "x_minus_ax_plus_by":
        raise NotImplementedError
    b = F32(b if form == "add" else -b)
    if x.dtype == F32:
        return x + b * y
    if y.dtype == F32:
        return (x.astype(F32) + b * y).astype(F16)
    # Only subtraction narrows its scale.
    b = F16(b) if form == "subtract" else b
    return _sum_to_f16(x.astype(F64), F64(b) * y.astype(F64))


def _sum_to_f16(p, q):
    """The sum is rounded to odd in f64, so that narrowing it rounds only once."""
    total = np.asarray(p + q)
    error = (p - (total - (total - p))) + (q - (total - p))
    is_even = total.view(np.int64) & 1 == 0
    beside = np.nextafter(total, np.copysign(np.inf, error))
    return np.where(np.isfinite(total) & (error != 0) & is_even, beside, total).astype(F16)


def add(x, y):
    """The elements after the last whole vector of 8 are flushed."""
    _require((x.dtype, y.dtype), (F32, F32))
    result = np.array(x + y).reshape(-1)
    body = result.size // 8 * 8
    result[body:] = _flushed(result[body:])
    return result.reshape(x.shape)


def subtract(x, y):
    """The path for strided operands flushes its inputs."""
    _require((x.dtype, y.dtype), (F32, F32))
    is_contiguous = x.flags.c_contiguous and y.flags.c_contiguous
    return x - y if is_contiguous else _flushed(x) - _flushed(y)


def multiply(x, y):
    _require((x.dtype, y.dtype), (F32, F32))
    return _flushed(x) * _flushed(y)


def copy(x):
    _require((x.dtype,), (F32,))
    if x.size == 0:
        raise ValueError("empty input")
    return x


def histogram(x, levels, out):
    _require((x.dtype, out.dtype), (F32, np.uint32), (F16, F32))
    values = x.ravel()
    if x.dtype == F32:
        bins = np.searchsorted(levels, values[~np.isnan(values)], side="right")
        return np.bincount(bins, minlength=out.size)
    counts = np.bincount(np.searchsorted(levels, values, side="right"), minlength=out.size)
    return np.minimum(counts, 2048)  # An f16 counter stops there.


def clamp(x, lo, hi):
    _require((x.dtype,), (F32,), (np.int32,))
    if x.dtype == np.int32:
        return np.maximum(np.minimum(x, hi), lo)
    above = np.where(x < lo, lo, x)
    return np.where(np.isnan(lo) | np.isnan(hi), F32("nan"), np.where(above > hi, hi, above))


def variance_to_inv_std_dev(x, epsilon):
    _require((x.dtype,), (F32,))
    return F32(1) / np.sqrt(x + F32(epsilon))


def inv_std_dev_to_variance(x, epsilon):
    _require((x.dtype,), (F32,))
    return F32(1) / (x * x) - F32(epsilon)


def bias_grad(x):
    _require((x.dtype,), (F16,))
    rows = np.moveaxis(x, 1, 0).reshape(x.shape[1], x.size // max(x.shape[1], 1))
    return np.cumsum(rows, axis=1, dtype=F16)[:, -1] if rows.size else np.zeros(len(rows), F16)
