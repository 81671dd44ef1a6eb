"""Checks what a function returned, and stores it in the call's memory."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from tilecheck_host.signature import Parameter


class MalformedResultError(Exception):
    """The message is an outcome's: a clause about the backend, then the detail."""


class Result(NamedTuple):
    parameter: Parameter
    array: np.ndarray  # A view of the call's memory.
    was_handed_over: bool  # The function was given the array, so it may have written it.


def store(returned: Any, results: list[Result]) -> None:
    """Raises MalformedResultError."""
    if len(results) == 1:
        [result] = results
        if (array := _checked(returned, result, "")) is not None:
            result.array[...] = array
        return
    pending: list[tuple[np.ndarray, np.ndarray]] = []
    for value, result in zip(_one_for_each(returned, results), results):
        array = _checked(value, result, f"{result.parameter.name}: ")
        if array is None:
            continue
        # It may be a view of an operand that storing an earlier result is about to overwrite.
        if any(np.may_share_memory(array, target) for target, _ in pending):
            array = array.copy()
        pending.append((result.array, array))
    for target, array in pending:
        target[...] = array


def _one_for_each(returned: Any, results: list[Result]) -> list[Any]:
    if returned is None:
        return [None] * len(results)
    values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
    if len(values) != len(results):
        names = ", ".join(result.parameter.name for result in results)
        raise MalformedResultError(
            "returns the wrong number of results\n"
            f"required {len(results)} ({names}), found {len(values)}"
        )
    return values


def _from_torch(torch: Any, tensor: Any, required: np.dtype, label: str) -> np.ndarray:
    """NumPy reads no tensor that is on a device, needs gradients, or is of bf16 or 8-bit floats."""
    tensor = tensor.detach().cpu().resolve_neg()
    name = str(tensor.dtype).removeprefix("torch.")
    if name == required.name:
        return tensor.view(getattr(torch, f"int{8 * required.itemsize}")).numpy().view(required)
    if tensor.is_floating_point():
        raise MalformedResultError(
            f"returns the wrong type\n{label}required {required.name}, found {name}"
        )
    return tensor.numpy()


def _as_array(value: Any, required: np.dtype, label: str) -> np.ndarray:
    # Only a backend that has imported PyTorch can return one of its tensors.
    torch = sys.modules.get("torch")
    try:
        if torch is not None and isinstance(value, getattr(torch, "Tensor", ())):
            return _from_torch(torch, value, required, label)
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        kind = f"{type(value).__module__}.{type(value).__qualname__}"
        raise MalformedResultError(
            f"returns a {kind} that NumPy cannot read\n"
            f"{label}required an array in the host's memory; {type(error).__name__}: {error}"
        ) from error


def _checked(value: Any, result: Result, label: str) -> np.ndarray | None:
    """Gives None if the result is in its place already."""
    target = result.array
    if value is target or (value is None and result.was_handed_over):
        return None
    if value is None:
        raise MalformedResultError(f"returns None\n{label}required the op's result")

    def wrong(clause: str, required: Any, found: Any) -> MalformedResultError:
        return MalformedResultError(f"returns {clause}\n{label}required {required}, found {found}")

    array = _as_array(value, target.dtype, label)
    are_counts = result.parameter.holds_counts and array.dtype.kind in "iu"
    if array.dtype != target.dtype and not are_counts and array.dtype.name != target.dtype.name:
        raise wrong("the wrong type", target.dtype.name, array.dtype.name)
    if array.shape != target.shape:
        raise wrong("the wrong shape", target.shape, array.shape)
    if are_counts and target.dtype.kind in "iu" and array.size:
        low, high, room = int(array.min()), int(array.max()), np.iinfo(target.dtype)
        if low < room.min or high > room.max:
            raise wrong("counts out of range", target.dtype.name, f"{low} to {high}")
    return array
