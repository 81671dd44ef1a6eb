"""Reads and writes outside a buffer, and changes to the floating-point mode."""

import platform
import sys
import unittest

from faulty_harness import FAULTY, FaultyTest
from harness import BUILD, FIXTURES, SOURCE, part, tensor

SHARED = str(FAULTY)
PIPED = 'cmd:unset TILECHECK_MEMORY; exec "$HOST" "$SO"'
WITHOUT_THE_FILE = 'cmd:exec "$HOST" "$SO" 9</dev/null'
PLAIN = 'cmd:"$PLAIN"'
PYTHON_HOST = '"$PYTHON" -B "$HOST_PY" kernel.py'
PYTHON_KERNEL = """
    import ctypes, os
    fault, place = os.environ["FAULT"], int(os.environ.get("PLACE", 1))
    libm = ctypes.CDLL("libm.so.6")
    nearest = libm.fegetround()

    def outside(array):
        return array.ctypes.data + place + (array.nbytes - 1 if place > 0 else 0)

    def copy(x, out):
        assert libm.fegetround() == nearest
        out[...] = x
        if fault == "read":
            ctypes.string_at(outside(x), 1)
        if fault == "write":
            ctypes.memset(outside(out), 0, 1)
        if fault == "rounding" and x.size >= 5:
            assert 0 in map(libm.fesetround, (0x800, 0x400000))  # Upward, on x86 and on Arm.
"""


class StraysTest(FaultyTest):
    def setUp(self):
        super().setUp()
        self.python = self.write("kernel.py", PYTHON_KERNEL)
        self.environment.update(
            HOST=str(BUILD / "tilecheck-host"),
            SO=str(FAULTY),
            PLAIN=str(FIXTURES / "plain_backend"),
            PYTHON=sys.executable,
            HOST_PY=str(SOURCE / "conformance/python/host.py"),
            WATCH=str(BUILD / "lib/tilecheck/watch.so"),
        )

    def complaint(self, backend, fault, fence="none", place=1):
        """The finding's first two lines, from a case that has `expect` and so is not shrunk."""
        self.environment.update(FAULT=fault, PLACE=str(place))
        case = self.five_elements(machine={"fence": fence}, expect={"out": {"values": [1] * 5}})
        report = self.report(1, "replay", case, "--backend", backend)
        return report["failures"][0]["message"].splitlines()[:2]

    def test_one_byte_outside_is_found_on_either_side(self):
        piped_python = f'cmd:unset TILECHECK_MEMORY; {PYTHON_HOST} "$WATCH"'
        for backend in (SHARED, PIPED, WITHOUT_THE_FILE, self.python, piped_python):
            for stray, expected in {
                ("read", "after", 1): ["reads past the end of a buffer", "x: at byte 1 after it"],
                ("read", "before", -1): [
                    "reads before the start of a buffer",
                    "x: at byte 1 before it",
                ],
                ("write", "after", 7): [
                    "writes past the end of a buffer",
                    "out: at byte 7 after it",
                ],
                ("write", "before", -9): [
                    "writes before the start of a buffer",
                    "out: at byte 9 before it",
                ],
            }.items():
                with self.subTest(backend=backend, stray=stray):
                    self.assertEqual(self.complaint(backend, *stray), expected)

    def test_a_write_beyond_the_guard_bytes_meets_a_page(self):
        self.assertEqual(
            self.complaint(SHARED, "write", place=100_000),
            ["writes past the end of a buffer", "out: at byte 100000 after it"],
        )

    def test_a_backend_without_pages_still_has_guard_bytes(self):
        for backend in (PLAIN, "cmd:" + PYTHON_HOST):
            self.assertEqual(
                self.complaint(backend, "write", "before", -3),
                ["writes before the start of a buffer", "out: changed as far as byte 3 before it"],
            )
            self.environment["FAULT"] = "none"
            self.fuzz(0, backend, cases=20)

    def test_a_fault_elsewhere_is_a_crash_unless_it_began_as_a_stray_read(self):
        self.assertEqual(self.complaint(SHARED, "null", "after"), ["crashes with SIGSEGV"])
        self.assertEqual(
            self.complaint(SHARED, "runaway", "after")[0], "reads past the end of a buffer"
        )

    def test_a_stray_read_needs_no_restart_and_is_found_again(self):
        self.environment["FAULT"] = "read"
        case = self.five_elements(machine={"fence": "after"})
        report = self.report(1, "replay", case, case, case, "--backend", FAULTY, "--jobs", 1)
        self.assertEqual(sum(cell["failed"] for cell in report["cells"]), 3)
        self.assertEqual(len(self.processes()), 1)

    def test_a_declared_alignment_holds_however_an_operand_lies(self):
        self.environment.update(FAULT="addresses", KERNEL="copy alignment=32")
        tensors = {"x": tensor("f32", [1] * 6), "out": tensor("f32", [0] * 5, misalignment=3)}
        step = {"op": "copy", "x": part("x", 1, 6), "out": "out"}
        for fence in ("none", "after", "before"):
            case = self.case(tensors, step, machine={"fence": fence})
            self.run_program(0, "eval", case, "--backend", FAULTY)
            self.assertRegex(self.errors, "prints: (0|32) (0|32)\n")

    def test_a_changed_mode_is_blamed_on_its_call(self):
        for backend in (SHARED, PLAIN, self.python):
            with self.subTest(backend):
                self.assertEqual(
                    self.complaint(backend, "rounding"),
                    [
                        "changes the floating-point mode",
                        "it leaves changed: the rounding direction",
                    ],
                )

    def test_a_changed_mode_is_restored_for_the_next_call(self):
        self.environment["FAULT"] = "rounding"
        changes = (self.folder / self.five_elements()).rename(self.folder / "a.json").name
        innocent = self.case({"x": tensor("f32", [1])}, {"op": "copy", "x": "x", "out": "x"})
        for backend in (SHARED, self.python):  # Each gives up if it is called in a changed mode.
            report = self.report(1, "replay", changes, innocent, "--backend", backend, "--jobs", 1)
            self.assertEqual([(c["cases"], c["failed"]) for c in report["cells"]], [(2, 1)])

    @unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "it has no such mode")
    def test_flushing_left_on_is_a_changed_mode(self):
        self.assertEqual(self.complaint(SHARED, "flush")[1], "it leaves changed: flush-to-zero")

    def test_flags_and_a_mode_set_on_loading_are_no_change(self):
        for fault in ("sticky flags", "loads rounding"):
            self.environment["FAULT"] = fault
            self.fuzz(0, FAULTY, cases=20)


if __name__ == "__main__":
    unittest.main()
