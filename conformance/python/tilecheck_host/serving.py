"""Answers calls with a backend's functions."""

from __future__ import annotations

import os
import platform
import re
import sys
import traceback
import warnings
from types import ModuleType

import numpy as np

from tilecheck_host.call import Call, library_versions
from tilecheck_host.channel import Channel
from tilecheck_host.kernel import OPS, Kernel, MalformedResultError, SignatureError

HOST = os.path.dirname(__file__)
TYPE_NAME = re.compile(r"\b(?:b?float|u?int)\d\w*|\bbool\b|\b\w+DType\b", re.IGNORECASE)
NUMBER = re.compile(r"(?<!\w)-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b", re.IGNORECASE)
SHAPE = re.compile(r"[(\[](?:N,? ?)*[)\]]")


def find_kernels(backend: ModuleType) -> dict[str, Kernel]:
    """Raises SignatureError."""
    kernels = {}
    for op in OPS:
        function = getattr(backend, op, None)
        if not callable(function):
            continue
        try:
            kernels[op] = Kernel(op, function)
        except SignatureError as error:
            # `from typing import cast` and `from numpy import *` bring in such names by chance.
            if getattr(function, "__module__", None) == backend.__name__:
                raise
            print(f"not testing the imported {error}", file=sys.stderr)
    if not kernels:
        raise SignatureError(
            f"required a function named after an op ({', '.join(OPS)}); found none"
        )
    return kernels


def hello_text(backend: ModuleType, kernels: dict[str, Kernel]) -> str:
    versions = {"python": platform.python_version(), **library_versions()}
    versions.update(getattr(backend, "VERSIONS", {}))
    lines = ["protocol 1"]
    lines += [f"version {library} {version}" for library, version in versions.items()]
    lines += [" ".join(("op", op, *kernel.abilities())) for op, kernel in kernels.items()]
    return "\n".join(lines) + "\n"


def exception_text(error: Exception) -> str:
    """A first line that is the same for every case with this fault, then the particulars."""
    gist = re.split(r"\n|\. ", str(error).strip())[0]
    gist = SHAPE.sub("(...)", NUMBER.sub("N", TYPE_NAME.sub("TYPE", gist)))[:100]
    name = type(error).__name__
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(HOST)
    ]
    places = [f"{frame.filename}:{frame.lineno}: {frame.line}" for frame in frames[-3:]]
    first = f"raises {name}: {gist}" if gist else f"raises {name}"
    return "\n".join((first, *places, f"{name}: {error}"[:2000]))


def serve(channel: Channel, backend: ModuleType) -> int:
    try:
        kernels = find_kernels(backend)
    except SignatureError as error:
        channel.send("error", str(error))
        return 1
    # Overflow and NaN are what the cases are made of.
    np.seterr(all="ignore")
    warnings.filterwarnings(
        "ignore", "(overflow|underflow|invalid value|divide by zero) encountered"
    )
    channel.send("hello", hello_text(backend, kernels))
    while message := channel.receive():
        try:
            call = Call(*message)
            kernels[call.op].run(call)
        except NotImplementedError as error:
            channel.send("unsupported", str(error))
        except MalformedResultError as error:
            channel.send("malformed", str(error))
        except Exception as error:
            channel.send("error", exception_text(error))
        else:
            channel.send("done", block=message[1])
    return 0
