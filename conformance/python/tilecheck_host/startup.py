"""Loads a backend's file. Nothing here needs NumPy, so that its absence can be reported."""

from __future__ import annotations

import faulthandler
import sys
import traceback
from pathlib import Path
from types import ModuleType

from tilecheck_host.channel import Channel
from tilecheck_host.watch import Watch


def load(path: Path, source: bytes) -> ModuleType:
    """Runs the file as Python would run a script, but not as __main__."""
    sys.path.insert(0, str(path.resolve().parent))
    sys.argv = [str(path)]
    module = sys.modules["tilecheck_backend"] = ModuleType("tilecheck_backend")
    module.__file__ = str(path)
    exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return module


def load_watch(path: str) -> Watch | None:
    try:
        return Watch(path)
    except OSError as error:
        print(f"not watching for stray reads or floating-point modes: {error}", file=sys.stderr)
        return None


def main(arguments: list[str]) -> int:
    if len(arguments) not in (1, 2):
        print("usage: host.py BACKEND.py [WATCH.so]", file=sys.stderr)
        return 2
    channel = Channel()
    path = Path(arguments[0])
    try:
        source = path.read_bytes()
    except OSError as error:
        channel.send("error", f"{path}: {error.strerror}")
        return 1
    watch = load_watch(arguments[1]) if len(arguments) == 2 else None
    faulthandler.enable(all_threads=False)
    try:
        from tilecheck_host.serving import serve

        backend = load(path, source)
    except ModuleNotFoundError as error:
        channel.send(
            "error",
            f"{sys.executable} has no module named {error.name}. Install it, "
            "or set TILECHECK_PYTHON to a Python that has it",
        )
        return 1
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = traceback.format_list([frame for frame in frames if frame.filename != __file__])
        lines = traceback.format_exception_only(type(error), error) + lines
        channel.send("error", "".join(lines).strip())
        return 1
    return serve(channel, backend, watch)
