"""Runs the program on faulty.c, and follows the processes that it starts."""

import time
from pathlib import Path

from harness import FIXTURES, ProgramTest, tensor

FAULTY = FIXTURES / "faulty.so"


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class FaultyTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.log = self.folder / "processes"
        self.environment["PROCESS_LOG"] = str(self.log)

    def processes(self):
        return self.log.read_text().split() if self.log.exists() else []

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_nothing_is_left(self):
        self.assertTrue(self.processes())
        self.wait_until(lambda: not any(map(is_running, self.processes())))

    def five_elements(self, **keys):
        return self.case(
            {"x": tensor("f32", [1] * 5), "out": tensor("f32", [0] * 5)},
            {"op": "copy", "x": "x", "out": "out"},
            **keys,
        )
