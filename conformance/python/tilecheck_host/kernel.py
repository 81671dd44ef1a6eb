"""One function of a backend, called as its signature asks."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from tilecheck_host.call import Call
from tilecheck_host.spelling import CLOSELY, MisspellingError, nearest

# For each op: the parameters that a function must name, and those that it may.
OPS = {
    "cast": ("x to", "overflow"),
    "check_accuracy": ("x", "tolerance"),
    "scaled_add": ("x y b", "a form tolerance overflow tensor_scalars"),
    "histogram": ("x levels", "absolute accumulate"),
    "add": ("x y", "overflow"),
    "subtract": ("x y", "overflow"),
    "multiply": ("x y", "tolerance overflow"),
    "divide": ("x y", "overflow"),
    "clamp": ("x lo hi", ""),
    "select": ("x y condition", ""),
    "fill": ("shape to value", "overflow"),
    "copy": ("x", ""),
    "variance_to_inv_std_dev": ("x epsilon", "overflow tensor_scalars"),
    "inv_std_dev_to_variance": ("x epsilon", "overflow tensor_scalars"),
    "add_bias": ("x bias", "overflow"),
    "bias_grad": ("x", "overflow"),
}
FOR_ANY_OP = ("out", "to", "shape", "scale", "overlap", "mapping", "tiles")
ABILITIES = ("a", "form", "tolerance", "overflow", "absolute", "tensor_scalars", "overlap")


class SignatureError(Exception):
    """The function cannot be called as this op."""


class MalformedResultError(Exception):
    """The message is an outcome's: a clause about the backend, then the detail."""


class Kernel:
    """Raises SignatureError or MisspellingError."""

    def __init__(self, op: str, function: Callable[..., Any]) -> None:
        self.op = op
        self._function = function
        required, optional = (names.split() for names in OPS[op])
        known = list(dict.fromkeys((*required, *optional, *FOR_ANY_OP)))
        scales = [f"{name}_scale" for name in (*required, "a", "out")]
        try:
            declared = inspect.signature(function).parameters.values()
        except (TypeError, ValueError) as error:
            raise SignatureError(f"{op}: {error}") from error

        self._parameters = {p.name: p for p in declared if p.name in known + scales}
        for p in declared:
            is_required = p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
            if is_required and p.name not in self._parameters:
                raise SignatureError(
                    f"{op}: required parameters among {', '.join(known)}; found {p.name}"
                )
        implied = ("to", "shape") if "out" in self._parameters else ()
        for name in required:
            if name not in self._parameters and name not in implied:
                raise SignatureError(f"{op}: required a parameter named {name}; found none")
        # `tile` is the usual name of a block size, and capitals are those of tuning constants.
        unnamed = [name for name in known + scales if name not in (*self._parameters, "tiles")]
        for p in declared:
            is_ignored = p.default is not p.empty and p.name not in self._parameters
            if is_ignored and not p.name.isupper() and (meant := nearest(p.name, unnamed, CLOSELY)):
                raise MisspellingError(
                    f'{op}: "{p.name}" is not a parameter, so it would keep its default; did you '
                    f'mean "{meant}"? If it is your own, start its name with an underscore'
                )
        self._positional = [p for p in declared if p.kind is p.POSITIONAL_ONLY]
        self._takes_any_type = bool({"to", "out"} & self._parameters.keys())

    def abilities(self) -> list[str]:
        named = self._parameters.keys()
        implied = {
            "accumulate": {"accumulate", "out"} <= named,
            "scale": any(name.endswith("scale") for name in named),
            "mapping": "mapping" in named or "tiles" in named,
        }
        return [name for name in ABILITIES if name in named] + [
            name for name, holds in implied.items() if holds
        ]

    def run(self, call: Call) -> None:
        """Leaves the result in the call's memory."""
        values = call.values
        if "epsilon" in values and not self._takes_any_type and call.out.dtype != values["x"].dtype:
            raise NotImplementedError("has no `to` parameter")
        if call.scales:
            self._add_scales(call)
        arguments = {}
        for name, parameter in self._parameters.items():
            if name in values:
                arguments[name] = values[name]
            elif name != "a" or parameter.default is parameter.empty:
                arguments[name] = _derived(name, call)
        positional = [arguments.pop(p.name, p.default) for p in self._positional]
        result = self._function(*positional, **arguments)
        if result is None and ("out" in self._parameters or "out" not in values):
            return
        self._store(result, call.out)

    def _add_scales(self, call: Call) -> None:
        shared = set()
        for name, scale in call.scales.items():
            if f"{name}_scale" in self._parameters:
                call.values[f"{name}_scale"] = scale
            else:
                shared.add(scale)
        if "scale" in self._parameters and len(shared) == 1:
            call.values["scale"] = shared.pop()
        if any(shared):
            raise NotImplementedError("has no parameter for each operand's scale")

    def _store(self, result: Any, out: np.ndarray) -> None:
        if result is out:
            return
        if result is None:
            raise MalformedResultError("returns None\nrequired the op's result")
        array = np.asarray(result)
        are_counts = self.op == "histogram" and array.dtype.kind in "iu"
        if array.dtype != out.dtype and not are_counts and array.dtype.name != out.dtype.name:
            raise MalformedResultError(
                f"returns the wrong type\nrequired {out.dtype.name}, found {array.dtype.name}"
            )
        if array.shape != out.shape:
            raise MalformedResultError(
                f"returns the wrong shape\nrequired {out.shape}, found {array.shape}"
            )
        if are_counts and out.dtype.kind == "u":
            low, high = int(array.min()), int(array.max())
            if low < 0 or high >> 8 * out.itemsize:
                raise MalformedResultError(
                    f"returns counts out of range\nrequired {out.dtype.name}, found {low} to {high}"
                )
        out[...] = array


def _derived(name: str, call: Call) -> Any:
    """The value of a parameter that the message does not give."""
    if name == "to":
        return call.out.dtype
    if name == "shape":
        return call.out.shape
    if name == "out":
        return call.out
    if name == "mapping":
        return call.mapping
    if name == "a":
        return 1 if call.out.dtype.kind in "iu" else 1.0
    return 0 if name.endswith("scale") else False
