"""Messages to and from tilecheck."""

from __future__ import annotations

import io
import mmap
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilecheck_host.watch import Watch

TEXT_LIMIT = 1 << 16
LARGEST_KEPT_BLOCK = 1 << 30


class Request(NamedTuple):
    """A `call` message. The next one reuses its memory."""

    text: str
    windows: list[memoryview]  # Or the one block.
    parts: list[memoryview]  # Of that memory: what the message and its answer carry.


class Channel:
    """Takes over stdin and stdout, so that the backend's own reads and prints miss them."""

    def __init__(self) -> None:
        self._input = io.BufferedReader(io.FileIO(os.dup(0)), 1 << 16)
        self.output = os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._memory = memoryview(b"")

    def ask_for_signatures(self) -> str | None:
        """Gives None if the input ends, or holds some other message."""
        self.send("signatures")
        header = self._input.readline().split()
        if len(header) != 4 or header[1] != b"signatures":
            return None
        self._input.read(int(header[2]))
        return self._input.read(int(header[3])).decode()

    def requests(self, watch: Watch | None) -> Iterator[Request]:
        """Each call until the input ends, but for those that there is no memory for."""
        while header := self._input.readline().split():
            text, data_bytes = self._input.read(int(header[2])).decode(), int(header[3])
            try:
                request = _in_windows(text, watch) if watch else self._in_block(text, data_bytes)
            except (MemoryError, OSError):
                while skipped := self._input.read(min(data_bytes, TEXT_LIMIT)):
                    data_bytes -= len(skipped)
                self.send("unsupported", "has too little memory for the case")
                continue
            if sum(map(self._input.readinto, request.parts)) != data_bytes:
                return
            yield request

    def _in_block(self, text: str, size: int) -> Request:
        if not size <= len(self._memory) <= LARGEST_KEPT_BLOCK:
            # A mapping starts on a page, which gives the block its 64-byte alignment.
            room = max(size, min(2 * size, LARGEST_KEPT_BLOCK))
            self._memory = memoryview(mmap.mmap(-1, room, flags=mmap.MAP_PRIVATE))
        return Request(text, [self._memory], [self._memory[:size]])

    def send(self, kind: str, text: str = "", parts: Sequence[memoryview] = ()) -> None:
        encoded = text.encode(errors="replace")[:TEXT_LIMIT]
        size = sum(map(len, parts))
        head = b"@tilecheck %s %d %d\n%s" % (kind.encode(), len(encoded), size, encoded)
        unsent = [memoryview(head), *parts]
        while unsent:  # A signal, or a very large part, cuts a write short.
            sent = os.writev(self.output, unsent)
            while unsent and sent >= len(unsent[0]):
                sent -= len(unsent.pop(0))
            if unsent:
                unsent[0] = unsent[0][sent:]


def _in_windows(text: str, watch: Watch) -> Request:
    text, _, layout = text.partition("\nwindows")
    sizes, _, bounds = layout.partition("\nparts")
    windows = watch.windows(sizes)
    numbers = list(map(int, bounds.split()))
    parts = [w[first:last] for w, first, last in zip(windows, numbers[::2], numbers[1::2])]
    return Request(text, windows, parts)
