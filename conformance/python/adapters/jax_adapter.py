"""JAX on the CPU, jitted, with 64-bit types on.

XLA compiles for each shape, which takes far longer than a case does. So data is flattened and,
unless it is large, padded to a few fixed lengths, as in JAX programs with ragged input.
JAX's arrays have no strides.
"""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("JAX_PLATFORMS", "cpu")
os.environ.setdefault("NPROC", "1")  # The size of XLA's thread pools.

import jax
import jax.numpy as jnp
import jaxlib
import numpy as np
from jax import Array
from numpy import ndarray

VERSIONS = {"jax": jax.__version__, "jaxlib": jaxlib.__version__}
SHORTEST = 4096
LONGEST_PADDED = 1 << 20  # Beyond this, padding costs more than compiling.

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)  # If the user has set a cache.


def _require(*dtypes: np.dtype) -> None:
    if any(dtype.name.startswith("float6_") for dtype in dtypes):
        raise NotImplementedError("JAX has no 6-bit floats")


def _padded(array: ndarray, *shape: int) -> ndarray:
    if shape == array.shape:
        return array
    result = np.zeros(shape, array.dtype)
    result[tuple(map(slice, array.shape))] = array
    return result


def _bucket(length: int, smallest: int) -> int:
    """The length to pad to. These grow sixteenfold."""
    while smallest < length:
        smallest *= 16
    return smallest if smallest <= LONGEST_PADDED else length


def _element_wise(function: Callable[..., Array], *arrays: ndarray, **others: Any) -> ndarray:
    """Calls a jitted function once, on arrays of one shape."""
    _require(*(array.dtype for array in arrays))
    size = arrays[0].size
    padded = [_padded(array.ravel(), _bucket(size, SHORTEST)) for array in arrays]
    return np.asarray(function(*padded, **others))[:size].reshape(arrays[0].shape)


def _scalar(value: float, dtype: np.dtype) -> Any:
    """A float stays a Python number, which JAX narrows by its own rules."""
    if dtype.kind not in "iu":
        return value
    if not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
        raise NotImplementedError("JAX refuses an integer that the array's type cannot hold")
    return dtype.type(value)


_jit_to = functools.partial(jax.jit, static_argnames="to")
_cast = _jit_to(lambda x, to: x.astype(to))
_multiply = _jit_to(lambda x, y, to: (x * y).astype(to))
_full = jax.jit(lambda value, size, to: jnp.full(size, value, to), static_argnames=("size", "to"))
_inv_std_dev = _jit_to(lambda x, epsilon, to: jax.lax.rsqrt(x + epsilon).astype(to))
_variance = _jit_to(lambda x, epsilon, to: (1 / (x * x) - epsilon).astype(to))
_clip = jax.jit(jnp.clip)
_where = jax.jit(jnp.where)
_copy = jax.jit(jnp.copy)
_row_sums = jax.jit(lambda rows: rows.sum(axis=1))


@functools.partial(jax.jit, static_argnames="form")
def _scaled_add(x: Array, y: Array, a: Array | None, b: Array, form: str) -> Array:
    ax = x if a is None else a * x
    if form == "x_minus_ax_plus_by":
        return (x - ax + b * y).astype(x.dtype)
    return (ax + b * y if form == "add" else ax - b * y).astype(x.dtype)


@jax.jit
def _histogram(x: Array, edges: Array, length: Array) -> Array:
    # Ones of x's type are the weights that jnp.histogram makes for itself; padding gets zeros.
    weights = (jnp.arange(len(x)) < length).astype(x.dtype)
    return jnp.histogram(x, edges, weights=weights)[0].astype(jnp.int64)


def cast(x: ndarray, to: np.dtype) -> ndarray:
    _require(to)
    return _element_wise(_cast, x, to=to)


def scaled_add(x: ndarray, y: ndarray, b: float, form: str, a: float | None = None) -> ndarray:
    if y.dtype != x.dtype:
        y = cast(y, x.dtype if x.dtype.kind in "iu" else np.dtype(np.float32))
    a = None if a is None else _scalar(a, x.dtype)
    return _element_wise(_scaled_add, x, y, a=a, b=_scalar(b, x.dtype), form=form)


def histogram(x: ndarray, levels: ndarray) -> ndarray:
    if x.itemsize == 1:
        raise NotImplementedError("jnp.histogram needs infinite outer edges")
    # The padding makes empty bins at the low end.
    edges = np.full(_bucket(len(levels) + 2, 64), -np.inf, x.dtype)
    edges[-1 - len(levels) : -1] = levels
    edges[-1] = np.inf
    counts = _histogram(_padded(x.ravel(), _bucket(x.size, SHORTEST)), edges, x.size)
    return np.asarray(counts)[-1 - len(levels) :]


def add(x: ndarray, y: ndarray) -> ndarray:
    return _element_wise(jnp.add, x, y)


def subtract(x: ndarray, y: ndarray) -> ndarray:
    return _element_wise(jnp.subtract, x, y)


def multiply(x: ndarray, y: ndarray, to: np.dtype) -> ndarray:
    return _element_wise(_multiply, x, y, to=to)


def divide(x: ndarray, y: ndarray) -> ndarray:
    return _element_wise(jnp.divide, x, y)


def clamp(x: ndarray, lo: ndarray, hi: ndarray) -> ndarray:
    return _element_wise(_clip, x, lo, hi)


def select(x: ndarray, y: ndarray, condition: ndarray) -> ndarray:
    return _element_wise(_where, condition, x, y)


def fill(shape: tuple[int, ...], to: np.dtype, value: float) -> ndarray:
    _require(to)
    size = math.prod(shape)
    filled = _full(_scalar(value, to), size=_bucket(size, SHORTEST), to=to)
    return np.asarray(filled)[:size].reshape(shape)


def copy(x: ndarray) -> ndarray:
    return _element_wise(_copy, x)


def variance_to_inv_std_dev(x: ndarray, epsilon: float, to: np.dtype) -> ndarray:
    return _element_wise(_inv_std_dev, x, epsilon=epsilon, to=to)


def inv_std_dev_to_variance(x: ndarray, epsilon: float, to: np.dtype) -> ndarray:
    return _element_wise(_variance, x, epsilon=epsilon, to=to)


def add_bias(x: ndarray, bias: ndarray) -> ndarray:
    return add(x, np.broadcast_to(bias.reshape(bias.shape + (1,) * (x.ndim - 2)), x.shape))


def bias_grad(x: ndarray) -> ndarray:
    channels = x.shape[1]
    rows = np.moveaxis(x, 1, 0).reshape(channels, x.size // max(channels, 1))
    shape = (_bucket(channels, 16), _bucket(rows.shape[1], 64))
    padded = _padded(rows, *shape) if math.prod(shape) <= LONGEST_PADDED else rows
    return np.asarray(_row_sums(padded))[:channels]


# Each function above takes contiguous operands only.
LIMITS = {"*": {"strides": False}}
