"""Whatever outside code does, it gives a finding and leaves no process behind."""

import math
import signal
import unittest

from faulty_harness import FAULTY, FaultyTest
from harness import BUILD, causes, part, tensor


class IsolationTest(FaultyTest):
    def test_each_fault_is_named_and_shrunk_while_the_run_goes_on(self):
        for fault, cause in {
            "segfault": "crashes with SIGSEGV",
            "orphan": "crashes with SIGSEGV",
            "exit": "exits early with status 0",
            "past the end": "writes past the end of a buffer",
            "before the start": "writes before the start of a buffer",
            "input": "changes a tensor that it should only read",
            "error": "reports an error",
        }.items():
            with self.subTest(fault):
                self.environment["FAULT"] = fault
                report = self.fuzz(1, FAULTY, cases=12)
                first, *others = report["failures"]
                self.assertEqual(first["cause"], cause)
                # Where the input is also the output, changing it gives a wrong result instead.
                for other in others:
                    self.assertEqual(fault, "input")
                    self.assertIn("is overlapping", other["evidence"])
                self.assertEqual(report["cases"] + report["unsupported"], 12)
                shapes = [
                    t["shape"] for t in self.saved_case(report["failures"][0])["tensors"].values()
                ]
                self.assertLessEqual(max(map(math.prod, shapes)), 6)
                self.assert_nothing_is_left()

    def test_a_crash_while_probing_gives_the_same_cases_for_any_jobs(self):
        self.environment["FAULT"] = "segfault"
        one, many = (self.fuzz(1, FAULTY, "--jobs", jobs, cases=12) for jobs in (1, 4))
        self.assertEqual(one["support"], many["support"])
        self.assertEqual(one["cells"], many["cells"])

    def test_a_loop_is_a_hang_however_much_it_prints(self):
        self.environment["FAULT"] = "loop"
        report = self.report(
            1, "replay", self.five_elements(), "--backend", FAULTY, "--timeout", 0.1
        )
        self.assertEqual(causes(report), {"copy f32": "hangs"})
        self.assertIn("still here", report["failures"][0]["message"])
        self.assert_nothing_is_left()

    def test_a_print_is_shown_and_corrupts_nothing(self):
        self.environment["FAULT"] = "print"
        report = self.fuzz(0, FAULTY, cases=200)
        self.assertEqual(report["backend_versions"], {"libfault": "1.2"})
        self.assertIn("backend prints: no newline", self.errors)
        self.assertEqual(len(self.errors.splitlines()), 101)

    def test_an_error_shows_what_was_printed(self):
        self.environment["FAULT"] = "error"
        self.assertIn(
            "on fire", self.run_program(1, "replay", self.five_elements(), "--backend", FAULTY)
        )

    def test_a_write_one_past_a_slice_tramples_its_neighbour(self):
        self.environment["FAULT"] = "past the end"
        case = self.case(
            {"x": tensor("f32", [1] * 5), "out": tensor("f32", [0.1] * 6)},
            {"op": "copy", "x": "x", "out": part("out", 0, 5)},
            expect={"out": {"values": [1] * 5 + [0.1]}},  # A case that has this is not shrunk.
        )
        report = self.report(1, "replay", case, "--backend", FAULTY)
        self.assertEqual(causes(report), {"copy f32": "writes outside the output view"})

    def test_children_die_with_the_program(self):
        self.environment["FAULT"] = "loop"
        program = self.start("replay", self.five_elements(), "--backend", FAULTY, "--timeout", 999)
        self.wait_until(lambda: len(self.processes()) == 2)
        program.send_signal(signal.SIGKILL)
        program.communicate()
        self.assert_nothing_is_left()

    def test_a_crash_behind_a_shell_is_still_a_crash(self):
        self.environment.update(
            FAULT="segfault", HOST=str(BUILD / "tilecheck-host"), SO=str(FAULTY)
        )
        command = 'cmd:echo welcome; "$HOST" "$SO"; exit $?'
        report = self.report(1, "replay", self.five_elements(), "--backend", command)
        self.assertEqual(causes(report), {"copy f32": "crashes with SIGSEGV"})

    def test_a_short_answer_breaks_the_protocol(self):
        command = r"cmd:printf '@tilecheck hello 18 0\nprotocol 1\nop copy@tilecheck done 0 1\nx'"
        report = self.report(
            1, "replay", self.five_elements(), "--backend", command + "; cat >/dev/null"
        )
        self.assertEqual(causes(report), {"copy f32": "breaks the protocol"})

    def test_a_backend_that_cannot_start_says_why(self):
        for fault, message in {
            "newer": "required ABI version 1, found 2",
            "no device": "gave null",
        }.items():
            self.environment["FAULT"] = fault
            self.assert_refused(3, message, "fuzz", "--backend", FAULTY)
        self.assert_refused(3, "No such file", "fuzz", "--backend", "missing.so")
        self.assert_refused(3, "no route", "fuzz", "--backend", "cmd:echo no route >&2; exit 9")
        self.assert_refused(2, "numpy", "fuzz", "--backend", "nunpy")


if __name__ == "__main__":
    unittest.main()
