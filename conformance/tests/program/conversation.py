"""Plays tilecheck's side of the protocol, so that a host can be shown ops that tilecheck lacks."""

import struct
import subprocess
import sys

import numpy as np
from harness import SOURCE

ALIGNMENT = 64


def python_host(file):
    return [sys.executable, "-B", SOURCE / "conformance/python/host.py", file]


def float_line(name, value):
    return f"float {name} {struct.pack('>d', value).hex()}"


class Conversation:
    """Starts a backend in a test's folder. `greeting` is the kind and the text of its hello."""

    def __init__(self, test, command, signatures=""):
        self._process = subprocess.Popen(
            command, cwd=test.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        test.addCleanup(self._process.communicate)
        self.greeting = self._receive()[:2]
        if self.greeting[0] == "signatures":
            self._send("signatures", "", signatures.encode())
            self.greeting = self._receive()[:2]

    def abilities(self, op):
        lines = map(str.split, self.greeting[1].splitlines())
        return next(set(words[2:]) for words in lines if words[:2] == ["op", op])

    def call(self, op, arrays, *settings):
        """Gives the answer's kind and text, and each array's values afterwards if it is `done`."""
        lines, block, offsets = [f"op {op}"], b"", {}
        for name, array in arrays.items():
            offsets[name] = len(block)
            strides = [stride // array.itemsize for stride in array.strides]
            type_name = f"{array.dtype.kind}{8 * array.itemsize}"
            words = ["tensor", name, type_name, 0, len(block), array.ndim, *array.shape, *strides]
            lines.append(" ".join(map(str, words)))
            block += array.tobytes() + bytes(-array.nbytes % ALIGNMENT)
        self._send("call", "\n".join([*lines, *settings, ""]), block)
        kind, text, block = self._receive()
        after = {
            name: np.ndarray(array.shape, array.dtype, block, offsets[name]).tolist()
            for name, array in arrays.items()
            if kind == "done"
        }
        return kind, text, after

    def _send(self, kind, text, data):
        self._process.stdin.write(f"@tilecheck {kind} {len(text)} {len(data)}\n{text}".encode())
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def _receive(self):
        output = self._process.stdout
        _, kind, text_bytes, data_bytes = output.readline().decode().split()
        return kind, output.read(int(text_bytes)).decode(), output.read(int(data_bytes))
