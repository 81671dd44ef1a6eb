"""PyTorch on the CPU, eager. Tensors share the arrays' memory, and so their strides."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

VERSIONS = {"torch": torch.__version__, "torch-cpu": torch.backends.cpu.get_cpu_capability()}
REFUSAL = re.compile("not implemented for|is not supported|without overflow|unpacking long")

torch.set_num_threads(1)
torch.set_grad_enabled(False)


@functools.cache
def _torch_type(dtype: np.dtype) -> torch.dtype:
    if not hasattr(torch, dtype.name):
        raise NotImplementedError(f"PyTorch has no {dtype.name}")
    return getattr(torch, dtype.name)


def _to_torch(value: Any) -> Any:
    if isinstance(value, np.dtype):
        return _torch_type(value)
    if not isinstance(value, ndarray):
        return value
    return torch.from_numpy(value.view(f"i{value.itemsize}")).view(_torch_type(value.dtype))


@functools.cache
def _numpy_types(dtype: torch.dtype) -> tuple[torch.dtype, np.dtype]:
    """An integer type that can carry the codes across, and what they are on the other side."""
    return getattr(torch, f"int{8 * dtype.itemsize}"), np.dtype(str(dtype).removeprefix("torch."))


def _on_tensors(function: Callable[..., Tensor]) -> Callable[..., ndarray]:
    @functools.wraps(function)
    def on_arrays(**arguments: Any) -> ndarray:
        try:
            result = function(**{name: _to_torch(value) for name, value in arguments.items()})
        except RuntimeError as error:
            if REFUSAL.search(str(error)):
                raise NotImplementedError(f"PyTorch refuses: {error}") from error
            raise
        carrier, dtype = _numpy_types(result.dtype)
        return result.view(carrier).numpy().view(dtype)

    return on_arrays


@_on_tensors
def cast(x: Tensor, to: torch.dtype) -> Tensor:
    return x.to(to)


@_on_tensors
def scaled_add(x: Tensor, y: Tensor, b: float, form: str) -> Tensor:
    if not x.is_floating_point():
        y = y.to(x.dtype)
    elif y.dtype != x.dtype:
        y = y.float()
    return x.add_(y, alpha=b) if form == "add" else x.sub_(y, alpha=b)


@_on_tensors
def histogram(x: Tensor, levels: Tensor, absolute: bool) -> Tensor:
    values = (x.abs() if absolute else x).contiguous().flatten()
    bins = torch.bucketize(values, levels.contiguous(), right=True)
    return torch.bincount(bins, minlength=len(levels) + 1)


@_on_tensors
def add(x: Tensor, y: Tensor) -> Tensor:
    return x + y


@_on_tensors
def subtract(x: Tensor, y: Tensor) -> Tensor:
    return x - y


@_on_tensors
def multiply(x: Tensor, y: Tensor, to: torch.dtype) -> Tensor:
    return (x * y).to(to)


@_on_tensors
def divide(x: Tensor, y: Tensor) -> Tensor:
    return x / y


@_on_tensors
def clamp(x: Tensor, lo: Tensor, hi: Tensor) -> Tensor:
    return torch.clamp(x, lo, hi)


@_on_tensors
def select(x: Tensor, y: Tensor, condition: Tensor) -> Tensor:
    return torch.where(condition, x, y)


@_on_tensors
def fill(shape: tuple[int, ...], to: torch.dtype, value: float) -> Tensor:
    return torch.full(shape, value, dtype=to)


@_on_tensors
def copy(x: Tensor) -> Tensor:
    return x.clone()


@_on_tensors
def variance_to_inv_std_dev(x: Tensor, epsilon: float, to: torch.dtype) -> Tensor:
    return torch.rsqrt(x + epsilon).to(to)


@_on_tensors
def inv_std_dev_to_variance(x: Tensor, epsilon: float, to: torch.dtype) -> Tensor:
    return (torch.reciprocal(x * x) - epsilon).to(to)


@_on_tensors
def add_bias(x: Tensor, bias: Tensor) -> Tensor:
    return x + bias.reshape(len(bias), *(1,) * (x.ndim - 2))


@_on_tensors
def bias_grad(x: Tensor) -> Tensor:
    return x.sum(dim=(0, *range(2, x.ndim)))


# Each function above takes any strides but negative ones, which PyTorch lacks.
LIMITS = {"*": {"strides": "forward"}}
