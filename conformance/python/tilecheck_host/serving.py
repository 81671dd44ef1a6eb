"""Answers calls with a backend's functions."""

from __future__ import annotations

import os
import platform
import re
import traceback
import warnings
from types import ModuleType

import numpy as np

from tilecheck_host.call import Call, library_versions
from tilecheck_host.channel import Channel, Request
from tilecheck_host.discovery import find_kernels
from tilecheck_host.kernel import Kernel, SignatureError
from tilecheck_host.limits import LimitsError, limit_words
from tilecheck_host.results import MalformedResultError
from tilecheck_host.signature import parse_signatures
from tilecheck_host.spelling import MisspellingError
from tilecheck_host.watch import Watch

HOST = os.path.dirname(__file__)
TYPE_NAME = re.compile(r"\b(?:b?float|u?int)\d\w*|\bbool\b|\b\w+DType\b", re.IGNORECASE)
NUMBER = re.compile(r"(?<!\w)-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b", re.IGNORECASE)
SHAPE = re.compile(r"[(\[](?:N,? ?)*[)\]]")


def hello_text(backend: ModuleType, kernels: dict[str, Kernel]) -> str:
    """Raises LimitsError."""
    versions = {"python": platform.python_version(), **library_versions()}
    versions.update(getattr(backend, "VERSIONS", {}))
    limits = limit_words(getattr(backend, "LIMITS", {}), kernels)
    lines = ["protocol 1"]
    lines += [f"version {library} {version}" for library, version in versions.items()]
    lines += [" ".join(("op", op, *kernels[op].abilities(), *limits[op])) for op in kernels]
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


def answer(request: Request, kernels: dict[str, Kernel]) -> tuple[str, str]:
    """Runs the call, and gives the kind and the text of its answer."""
    try:
        call = Call(request.text, request.windows)
        kernels[call.op].run(call)
    except NotImplementedError as error:
        return "unsupported", str(error)
    except MalformedResultError as error:
        return "malformed", str(error)
    except Exception as error:
        return "error", exception_text(error)
    return "done", ""


def serve(channel: Channel, backend: ModuleType, watch: Watch | None) -> int:
    signatures = channel.ask_for_signatures()
    if signatures is None:
        channel.send("error", "required the signatures of the ops from tilecheck; found none")
        return 1
    try:
        kernels = find_kernels(backend, parse_signatures(signatures))
        hello = hello_text(backend, kernels)
    except (SignatureError, LimitsError, MisspellingError) as error:
        channel.send("refused" if isinstance(error, MisspellingError) else "error", str(error))
        return 1
    # Overflow and NaN are what the cases are made of.
    np.seterr(all="ignore")
    warnings.filterwarnings(
        "ignore", "(overflow|underflow|invalid value|divide by zero) encountered"
    )
    channel.send("hello", f"{hello}memory {watch.start(channel.output)}\n" if watch else hello)
    for request in channel.requests(watch):
        if watch:
            watch.begin_call()
        kind, text = answer(request, kernels)
        if watch and (stray := watch.end_call()):
            channel.send("stray", stray.decode())
        channel.send(kind, text, request.parts if kind == "done" else ())
    return 0
