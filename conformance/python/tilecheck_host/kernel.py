"""One function of a backend, called as its signature asks."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from tilecheck_host.call import Call
from tilecheck_host.results import Result, store
from tilecheck_host.signature import Signature
from tilecheck_host.spelling import CLOSELY, MisspellingError, nearest

# Any function may name these, unless its op has a parameter of the same name, which then wins.
FOR_ANY_OP = ("out", "to", "shape", "scale", "overlap", "mapping", "tiles")


class SignatureError(Exception):
    """The function cannot be called as this op."""


class Kernel:
    """Raises SignatureError or MisspellingError."""

    def __init__(self, signature: Signature, function: Callable[..., Any]) -> None:
        self._signature = signature
        self._function = function
        try:
            declared = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError) as error:
            raise SignatureError(f"{signature.op}: {error}") from error

        known, scales = _known_names(signature), _scale_names(signature)
        self._parameters = {p.name: p for p in declared if p.name in known + scales}
        self._positional = [p for p in declared if p.kind is p.POSITIONAL_ONLY]
        # What the function names beyond the op's own parameters.
        self._extras = self._parameters.keys() - signature.parameters.keys()
        self._handed_over = self._parameters.keys() & signature.results
        if "out" in self._extras:
            self._handed_over.add(signature.results[0])
        self._has_first_result = signature.results[0] in self._handed_over
        self._refuse_wrong_names(declared, known)
        self._refuse_near_misses(declared, known + scales)

    def _refuse_wrong_names(self, declared: list[inspect.Parameter], known: list[str]) -> None:
        op = self._signature.op
        for p in declared:
            is_required = p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
            if is_required and p.name not in self._parameters:
                raise SignatureError(
                    f"{op}: required parameters among {', '.join(known)}; found {p.name}"
                )
        for name in self._signature.required:
            # The first result's array tells a function all that `to` and `shape` would.
            is_implied = self._has_first_result and name not in self._signature.parameters
            if name not in self._parameters and not is_implied:
                raise SignatureError(f"{op}: required a parameter named {name}; found none")

    def _refuse_near_misses(self, declared: list[inspect.Parameter], names: list[str]) -> None:
        # `tile` is the usual name of a block size, and capitals are those of tuning constants.
        unnamed = [name for name in names if name not in (*self._parameters, "tiles")]
        for p in declared:
            is_ignored = p.default is not p.empty and p.name not in self._parameters
            if is_ignored and not p.name.isupper() and (meant := nearest(p.name, unnamed, CLOSELY)):
                raise MisspellingError(
                    f'{self._signature.op}: "{p.name}" is not a parameter, so it would keep its '
                    f'default; did you mean "{meant}"? If it is your own, start its name with an '
                    "underscore"
                )

    def abilities(self) -> list[str]:
        own = self._signature.parameters.values()
        # A flag that makes the op read a result is of no use to a function that cannot see it.
        useless = {p.read_if for p in own if p.name not in self._handed_over}
        options = [p.name for p in own if p.is_option and p.name not in useless]
        general = {
            "tensor_scalars": "tensor_scalars" in self._extras,
            "overlap": "overlap" in self._extras,
            "scale": any(name.endswith("scale") for name in self._extras),
            "mapping": "mapping" in self._extras or "tiles" in self._extras,
        }
        return [name for name in options if name in self._parameters] + [
            name for name, holds in general.items() if holds
        ]

    def run(self, call: Call) -> None:
        """Leaves the results in the call's memory."""
        values = call.values
        results = [
            Result(self._signature.parameters[name], values[name], name in self._handed_over)
            for name in self._signature.results
        ]
        first, like = results[0].array, results[0].parameter.like
        is_told_the_type = self._has_first_result or "to" in self._extras
        if like and not is_told_the_type and first.dtype != values[like].dtype:
            raise NotImplementedError("has no `to` parameter")
        if call.scales:
            self._add_scales(call)
        arguments = {}
        for name, parameter in self._parameters.items():
            if name in values:
                arguments[name] = values[name]
            elif name in self._extras:
                arguments[name] = _derived(name, call, first)
            elif parameter.default is parameter.empty:
                arguments[name] = _absent(self._signature.parameters[name].default, first.dtype)
        positional = [arguments.pop(p.name, p.default) for p in self._positional]
        store(self._function(*positional, **arguments), results)

    def _add_scales(self, call: Call) -> None:
        shared = set()
        for name, scale in call.scales.items():
            if f"{name}_scale" in self._extras:
                call.values[f"{name}_scale"] = scale
            else:
                shared.add(scale)
        if "scale" in self._extras and len(shared) == 1:
            call.values["scale"] = shared.pop()
        if any(shared):
            raise NotImplementedError("has no parameter for each operand's scale")


def _known_names(signature: Signature) -> list[str]:
    """What a function may name, apart from the scale of each operand."""
    has_scalars = any(p.kind == "scalar" for p in signature.parameters.values())
    general = ("tensor_scalars", *FOR_ANY_OP) if has_scalars else FOR_ANY_OP
    return list(dict.fromkeys((*signature.required, *signature.parameters, *general)))


def _scale_names(signature: Signature) -> list[str]:
    settings = ("constant", "flag", "choice")
    operands = [p.name for p in signature.parameters.values() if p.kind not in settings]
    return [f"{name}_scale" for name in (*signature.required, *operands, "out")]


def _derived(name: str, call: Call, first_result: np.ndarray) -> Any:
    """The value of a parameter that is not the op's own, and that the message does not give."""
    if name == "to":
        return first_result.dtype
    if name == "shape":
        return first_result.shape
    if name == "out":
        return first_result
    if name == "mapping":
        return call.mapping
    return 0 if name.endswith("scale") else False


def _absent(default: str | None, result_type: np.dtype) -> float | None:
    """The value of an optional scalar that the case leaves out, as it would have arrived."""
    if default is None:
        return None
    is_integer = result_type.kind in "iu" and float(default).is_integer()
    return int(default) if is_integer else float(np.float32(default))
