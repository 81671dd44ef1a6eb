"""Loads a backend's file. Nothing here needs NumPy, so that its absence can be reported."""

from __future__ import annotations

import faulthandler
import sys
import traceback
from pathlib import Path
from types import ModuleType

from tilecheck_host.channel import Channel


def load(path: Path) -> ModuleType:
    """Runs the file as Python would run a script, but not as __main__."""
    sys.path.insert(0, str(path.resolve().parent))
    sys.argv = [str(path)]
    module = sys.modules["tilecheck_backend"] = ModuleType("tilecheck_backend")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    return module


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: host.py BACKEND.py", file=sys.stderr)
        return 2
    channel = Channel()
    faulthandler.enable(all_threads=False)
    try:
        from tilecheck_host.serving import serve

        backend = load(Path(arguments[0]))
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
    return serve(channel, backend)
