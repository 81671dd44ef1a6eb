"""A backend's LIMITS, as words for hello. tilecheck itself checks what the words say."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any

from tilecheck_host.call import ML_TYPES, NUMPY_TYPES

OTHER_OPS = "*"
FLAGS = ("finite", "in_range", "contiguous")
STRIDES = {True: ["strides"], False: [], "forward": ["forward_strides"]}
TYPE_NAMES = {theirs: ours for ours, theirs in (NUMPY_TYPES | ML_TYPES).items()}


class LimitsError(Exception):
    def __init__(self, place: str, required: str, found: Any) -> None:
        super().__init__(f"{place}: required {required}; found {found!r}")


def limit_words(limits: Any, ops: Collection[str]) -> dict[str, list[str]]:
    """For each op, its limits and the strides that it takes. Raises LimitsError."""
    if not isinstance(limits, Mapping):
        raise LimitsError("LIMITS", "a dict from ops to their limits", limits)
    for op in limits:
        if op not in ops and op != OTHER_OPS:
            raise LimitsError("LIMITS", f"ops that have a function ({', '.join(ops)})", op)
    keys = {op: op if op in limits else OTHER_OPS for op in ops}
    return {op: _words(f"LIMITS[{key!r}]", limits.get(key, {})) for op, key in keys.items()}


def _words(place: str, limits: Any) -> list[str]:
    if isinstance(limits, str):
        pairs = (word.partition("=") for word in limits.split())
        limits = {key: value if sign else True for key, sign, value in pairs}
    if not isinstance(limits, Mapping):
        raise LimitsError(place, "a dict, or text such as 'rank=2 n=128x'", limits)
    strides = limits.get("strides", True)
    if strides not in tuple(STRIDES):
        raise LimitsError(f"{place}['strides']", "True, False or 'forward'", strides)
    words = list(STRIDES[strides])
    for key, value in limits.items():
        if key in FLAGS:
            if not isinstance(value, bool):
                raise LimitsError(f"{place}[{key!r}]", "True or False", value)
            words += [key] * value
        elif key != "strides":
            is_list = isinstance(value, Iterable) and not isinstance(value, (str, range, type))
            items = list(value) if is_list else [value]
            texts = [_type(item) if key == "types" else _sizes(item) for item in items]
            if not texts or not all(texts):
                required = "types" if key == "types" else "whole numbers, ranges or text"
                raise LimitsError(f"{place}[{key!r}]", required, value)
            words.append("".join(f"{key}={','.join(texts)}".split()))
    return words


def _type(item: Any) -> str:
    """It may be a name, or a type of NumPy, ml_dtypes, JAX or PyTorch."""
    name = str(getattr(item, "__name__", item)).removeprefix("torch.").removesuffix("_")
    return TYPE_NAMES.get(name, name)


def _sizes(item: Any) -> str:
    """Empty if it gives no sizes."""
    if isinstance(item, range) and item:
        first, last = sorted((item[0], item[-1]))
        return f"{first}-{last}:{abs(item.step)}"
    return str(item) if isinstance(item, (str, Integral)) and not isinstance(item, bool) else ""
