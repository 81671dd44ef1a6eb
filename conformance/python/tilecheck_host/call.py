"""A `call` message as Python values."""

from __future__ import annotations

import struct
from functools import lru_cache
from typing import Any

import numpy as np

try:
    import ml_dtypes
except ImportError:
    ml_dtypes = None

NUMPY_TYPES = {
    "f64": "float64",
    "f32": "float32",
    "f16": "float16",
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
ML_TYPES = {
    "bf16": "bfloat16",
    "e5m2": "float8_e5m2",
    "e4m3fn": "float8_e4m3fn",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e5m2fnuz": "float8_e5m2fnuz",
    "e2m1": "float4_e2m1fn",
    "e2m3": "float6_e2m3fn",
    "e3m2": "float6_e3m2fn",
    "e8m0": "float8_e8m0fnu",
}
DTYPES = {ours: np.dtype(theirs) for ours, theirs in NUMPY_TYPES.items()} | {
    ours: np.dtype(getattr(ml_dtypes, theirs))
    for ours, theirs in ML_TYPES.items()
    if hasattr(ml_dtypes, theirs)
}
SCALABLE = frozenset(("e5m2", "e4m3fn", "e4m3fnuz", "e5m2fnuz"))
WINDOW_SPACING = 1 << 40


def library_versions() -> dict[str, str]:
    return {library.__name__: library.__version__ for library in (np, ml_dtypes) if library}


class Call:
    """Raises NotImplementedError for a type that this Python has no dtype for."""

    def __init__(self, text: str, windows: list[memoryview]) -> None:
        first, *lines = text.splitlines()
        self.op = first[len("op ") :]
        self.values: dict[str, Any] = {}  # By parameter name. The arrays are views of the windows.
        self.scales: dict[str, int] = {}  # Of the operands that are 8-bit floats.
        self.mapping: dict[str, np.ndarray] = {}
        for line in lines:
            kind, name, rest = line.split(" ", 2)
            if kind in ("tensor", "mapping"):
                self._add_array(
                    self.values if kind == "tensor" else self.mapping, name, rest, windows
                )
            else:
                self.values[name] = _setting(kind, rest)

    def _add_array(
        self, arrays: dict[str, Any], name: str, text: str, windows: list[memoryview]
    ) -> None:
        type_name, scale, offset, rank, *numbers = text.split()
        dtype = DTYPES.get(type_name)
        if dtype is None:
            raise NotImplementedError(f"{type_name} needs a recent ml_dtypes package")
        shape = list(map(int, numbers[: int(rank)]))
        strides = [int(stride) * dtype.itemsize for stride in numbers[len(shape) :]]
        window, position = divmod(int(offset), WINDOW_SPACING)
        arrays[name] = np.ndarray(shape, dtype, windows[window], position, strides)
        if type_name in SCALABLE:
            self.scales[name] = int(scale)


@lru_cache(maxsize=256)
def _setting(kind: str, text: str) -> float | int | bool | str:
    if kind == "float":
        return float(struct.unpack(">d", bytes.fromhex(text))[0])
    if kind == "integer":
        return int(text)
    return text == "1" if kind == "flag" else text
