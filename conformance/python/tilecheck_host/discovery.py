"""Finds a backend's kernels, and refuses to pass over what its author meant as one."""

from __future__ import annotations

import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from tilecheck_host.kernel import Kernel, SignatureError
from tilecheck_host.signature import Signature
from tilecheck_host.source import Source
from tilecheck_host.spelling import ROUGHLY, SURELY, MisspellingError, nearest, stands_for


def find_kernels(backend: ModuleType, signatures: dict[str, Signature]) -> dict[str, Kernel]:
    """Raises SignatureError or MisspellingError."""
    path = Path(str(backend.__file__))
    source = Source(path.read_bytes())
    kernels = {}
    for op, signature in signatures.items():
        function = getattr(backend, op, None)
        if function is None and op in source.imported:
            raise SignatureError(f'required the imported "{op}" to be a function; found None')
        if not callable(function):
            continue
        try:
            kernels[op] = Kernel(signature, function)
        except SignatureError as error:
            # `from typing import cast` and `from numpy import *` bring in such names by chance.
            is_chosen = op in source.imported or _lies_beside(function, path)
            is_own = op in source.defined or _module_of(function) is backend
            if is_own or (is_chosen and op not in source.used):
                raise
            print(f"not testing the imported {error}", file=sys.stderr)
    missing = {op: signature for op, signature in signatures.items() if op not in kernels}
    for name, value in vars(backend).items():
        is_chosen = name in source.defined or name in source.imported or _lies_beside(value, path)
        if is_chosen and name not in source.used and name not in signatures:
            _refuse_near_miss(name, value, missing)
    if not kernels:
        raise SignatureError(
            f"required a function named after an op ({', '.join(signatures)}); found none"
        )
    return kernels


def _module_of(value: Any) -> ModuleType | None:
    return sys.modules.get(str(getattr(value, "__module__", "")))


def _lies_beside(value: Any, path: Path) -> bool:
    """Whether it comes from a file in the backend's folder, and so is the same author's."""
    file = getattr(_module_of(value), "__file__", None) if callable(value) else None
    return file is not None and Path(file).resolve().parent == path.resolve().parent


def _refuse_near_miss(name: str, function: Any, ops: dict[str, Signature]) -> None:
    """A rough likeness counts only if the function has the op's parameters too."""
    op = nearest(name, ops, ROUGHLY) or stands_for(name, ops)
    if op is None or not callable(function) or isinstance(function, type):
        return
    try:
        Kernel(ops[op], function)
    except SignatureError:
        if nearest(name, [op], SURELY) is None:
            return
    raise MisspellingError(
        f'"{name}" is not an op, so it would not be tested; did you mean "{op}"? '
        "If it is a helper, start its name with an underscore"
    )
