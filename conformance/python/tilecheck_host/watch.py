"""Guard pages and the floating-point mode, through the library made of tilecheck_watch.h."""

from __future__ import annotations

import ctypes


class Watch:
    """Raises OSError if this Python cannot load the library."""

    def __init__(self, path: str) -> None:
        library = self._library = ctypes.PyDLL(path)
        library.watch_window.restype = ctypes.c_void_p
        library.watch_start.restype = library.watch_end_call.restype = ctypes.c_char_p
        library.watch_begin_call.restype = None
        self.begin_call = library.watch_begin_call
        self.end_call = library.watch_end_call  # Gives the text of a `stray` message, or None.
        self._sizes = ""
        self._windows: list[memoryview] = []

    def start(self, output: int) -> str:
        """Gives the word for hello's `memory` line."""
        return str(self._library.watch_start(output).decode())

    def windows(self, sizes: str) -> list[memoryview]:
        """Takes the rest of a `windows` line. Raises MemoryError."""
        if sizes != self._sizes:
            self._sizes = ""
            if not self._library.watch_fit(sizes.encode()):
                raise MemoryError
            self._windows = [
                memoryview(
                    (ctypes.c_char * int(size)).from_address(self._library.watch_window(i))
                ).cast("B")
                for i, size in enumerate(sizes.split())
            ]
            self._sizes = sizes
        return self._windows
