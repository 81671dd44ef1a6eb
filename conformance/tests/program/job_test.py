"""What happens to a job, and how slowly a kernel starts, is not held against the kernel."""

import fcntl
import json
import os
import signal
import termios
import time
import unittest

from faulty_harness import FAULTY, FaultyTest, is_running
from harness import FIXTURES, causes

TIMEOUT = 0.25  # A hang takes twelve of these.
LONGER_THAN_A_HANG = 4
# It says when it has been called, and then waits for the file `go`.
WAITING_KERNEL = """
    import os, time
    def copy(x):
        with open(os.environ["PROCESS_LOG"], "a") as log:
            print(os.getpid(), file=log)
        while not os.path.exists("go"):
            time.sleep(0.01)
        return x
"""


class JobTest(FaultyTest):
    def start_waiting(self, *arguments, **keys):
        """Gives the program, and the id of the backend once that is in its call."""
        self.log.unlink(missing_ok=True)
        (self.folder / "go").unlink(missing_ok=True)
        backend = self.write("kernel.py", WAITING_KERNEL)
        program = self.start(
            "replay",
            self.five_elements(),
            "--backend",
            backend,
            "--jobs",
            1,
            "--json",
            *arguments,
            **keys,
        )
        self.addCleanup(program.kill)
        self.wait_until(self.processes)
        return program, int(self.processes()[0])

    def assert_ends(self, program, status):
        output, errors = program.communicate()
        self.assertEqual(program.returncode, status, output + errors)
        self.assertEqual(json.loads(output)["failures"], [])

    def test_compiling_for_each_new_shape_is_no_hang(self):
        source = """
            import functools, time
            compile_for = functools.cache(lambda shape: time.sleep(1.2))
            def copy(x):
                compile_for(x.shape)
                return x
        """
        steps = [{"op": "copy", "x": name, "out": name} for name in "ab"]
        case = self.case(
            {"a": {"type": "f32", "shape": [1]}, "b": {"type": "f32", "shape": [2]}}, *steps
        )
        self.report(0, "replay", case, "--backend", self.write("kernel.py", source), "--timeout", 1)

    def test_time_spent_suspended_is_no_hang(self):
        for stops_checker, stops_backend in [(True, False), (False, True), (True, True)]:
            program, backend = self.start_waiting("--timeout", TIMEOUT)
            stopped = [program.pid] * stops_checker + [backend] * stops_backend
            for process in stopped:
                os.kill(process, signal.SIGSTOP)
            time.sleep(LONGER_THAN_A_HANG)
            for process in stopped:
                os.kill(process, signal.SIGCONT)
            time.sleep(0.2)
            (self.folder / "go").touch()
            self.assert_ends(program, 0)

    def test_a_signal_to_the_whole_job_is_no_crash_even_if_it_reaches_the_backend_first(self):
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            with self.subTest(number):
                program, backend = self.start_waiting(
                    preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL)
                )
                os.killpg(os.getpgid(backend), number)
                self.wait_until(lambda backend=backend: not is_running(backend))
                time.sleep(0.2)
                program.send_signal(number)
                self.assert_ends(program, 3)

    def test_an_interrupt_does_not_wait_for_a_call_that_never_ends(self):
        program, _ = self.start_waiting("--timeout", 999)
        program.send_signal(signal.SIGTERM)
        self.assert_ends(program, 3)

    def test_nohup_keeps_the_run_going(self):
        program, backend = self.start_waiting(
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
        )
        os.kill(backend, signal.SIGHUP)
        program.send_signal(signal.SIGHUP)
        (self.folder / "go").touch()
        self.assert_ends(program, 0)

    def test_a_kernel_that_alone_is_terminated_crashes(self):
        self.environment["FAULT"] = "terminated"
        report = self.report(1, "replay", self.five_elements(), "--backend", FAULTY)
        self.assertEqual(causes(report), {"copy f32": "crashes with SIGTERM"})

    def test_a_crash_is_named_though_the_parent_ignores_children(self):
        self.environment["FAULT"] = "segfault"
        report = self.report(
            1,
            "replay",
            self.five_elements(),
            "--backend",
            FAULTY,
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        )
        self.assertEqual(causes(report), {"copy f32": "crashes with SIGSEGV"})

    def test_output_that_nobody_reads_does_not_kill_the_run(self):
        self.environment["FAULT"] = "print"
        program = self.start("report", "--backend", FAULTY, "--cases", 20, "--out", "report")
        with program:
            program.stdout.close()
            program.stderr.close()
        self.assertGreaterEqual(program.returncode, 0)
        self.assertTrue((self.folder / "report/report.html").exists())

    def test_a_backend_does_not_inherit_the_ignoring_of_sigpipe(self):
        self.assert_refused(3, "crashes with SIGPIPE", "fuzz", "--backend", "cmd:kill -s PIPE $$")

    def test_cases_are_saved_without_hard_links_and_never_over_another(self):
        self.environment.update(FAULT="error", LD_PRELOAD=str(FIXTURES / "no_links.so"))
        self.environment["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        for folder, variables in {"fat": {}, "fuse": {"NO_RENAME_FLAGS": "1"}}.items():
            self.environment.update(variables)
            (self.folder / folder).mkdir()
            self.write(f"{folder}/copy-f32.json", "mine")
            failure = self.fuzz(1, FAULTY, "--out", folder, cases=12)["failures"][0]
            self.assertEqual(self.saved_case(failure)["program"][0]["op"], "copy")
            self.assertEqual(
                sorted(os.listdir(self.folder / folder)), ["copy-f32-2.json", "copy-f32.json"]
            )
            self.assertEqual((self.folder / folder / "copy-f32.json").read_text(), "mine")

    def test_a_prompt_for_a_password_fails_at_once(self):
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        for prompt in ("read password </dev/tty", "stty -echo </dev/tty"):
            self.assert_refused(
                3,
                "asks for input on the terminal",
                "fuzz",
                "--backend",
                "cmd:" + prompt,
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(theirs, termios.TIOCSCTTY, 0),
            )


if __name__ == "__main__":
    unittest.main()
