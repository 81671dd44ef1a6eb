"""Messages to and from tilecheck."""

from __future__ import annotations

import io
import mmap
import os

TEXT_LIMIT = 1 << 16


class Channel:
    """Takes over stdin and stdout, so that the backend's own reads and prints miss them."""

    def __init__(self) -> None:
        self._input = io.BufferedReader(io.FileIO(os.dup(0)), 1 << 16)
        self._output = os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._memory = memoryview(b"")

    def receive(self) -> tuple[str, memoryview] | None:
        """The next call's text and block, or None at the end. The next call reuses the block."""
        header = self._input.readline().split()
        if not header:
            return None
        text_bytes, data_bytes = int(header[2]), int(header[3])
        text = self._input.read(text_bytes).decode()
        if data_bytes > len(self._memory):
            # A mapping starts on a page, which gives the block its 64-byte alignment.
            self._memory = memoryview(mmap.mmap(-1, 2 * data_bytes, flags=mmap.MAP_PRIVATE))
        block = self._memory[:data_bytes]
        return (text, block) if self._input.readinto(block) == data_bytes else None

    def send(self, kind: str, text: str = "", block: memoryview | bytes = b"") -> None:
        encoded = text.encode(errors="replace")[:TEXT_LIMIT]
        head = b"@tilecheck %s %d %d\n%s" % (kind.encode(), len(encoded), len(block), encoded)
        sent = os.writev(self._output, (head, block))
        while sent < len(head) + len(block):  # A signal cut the write short.
            sent += os.writev(self._output, (head[sent:], block[max(sent - len(head), 0) :]))
