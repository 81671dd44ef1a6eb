"""A known failure excuses only what its cause explains, and findings outlive a killed run."""

import json
import signal
import time
import unittest

from narrowing import NarrowingTest

RUN = ("fuzz", "--backend", "kernel.py", "--seed", 1, "--cases", 250, "--limits", "elements=5000")
RAISES = "if x.size == 0: raise ValueError('empty input')\n"
FLUSHES = "y[abs(y) < 2.0**-14] *= 0\n"
LOSES_SIGN = "y[x == -65504] = 65504\n"
ONE_LENGTH = "if x.size == 2049: y[...] = 0\n"
ONE_ULP = "if x.size == 2049 and np.isfinite(y.flat[7]): y.reshape(-1).view('u2')[7] ^= 1\n"
FLUSHES_TAIL = "t = y.reshape(-1)[x.size // 8 * 8 :]; t[abs(t) < 2.0**-14] *= 0\n"
# This spoils one late call in which something is flushed too, as a race would.
ONCE = """
need.calls = getattr(need, "calls", 0) + bool(((abs(x) < 2.0**-15) & (abs(x) > 2.0**-22)).any())
if need.calls == 60 and x.size: y.flat[-1], need.calls = 7, 61
"""


class KnownTest(NarrowingTest):
    def test_a_new_fault_is_not_hidden(self):
        for old, new in (
            (RAISES, "y[...] = 0"),
            (RAISES, "if x.size == 1: raise KeyError"),
            (RAISES, RAISES.replace("== 0", "> 8")),
            ("if x.flags.writeable and x.size: x.flat[0] = 9\n", ONE_LENGTH),
            (FLUSHES, ONE_LENGTH),
            (FLUSHES, ONE_ULP),
            (LOSES_SIGN, ONE_LENGTH),
            (ONE_LENGTH, ONE_LENGTH.replace("2049", "1023")),
        ):
            with self.subTest(old=old, new=new):
                self.kernel(old)
                self.run_program(1, *RUN, "--write-known", "known.json", "--report", "old")
                self.run_program(0, *RUN, "--known", "known.json")
                self.kernel(old + new)
                report = self.report(1, *RUN, "--known", "known.json", "--report", "new")
                self.assertEqual(
                    [failure["known"] for failure in report["failures"]], [False, True]
                )
                if old != ONE_LENGTH:
                    self.run_program(1, "diff", "old", "new")

    def test_a_cause_that_names_a_place_excuses_only_that_place(self):
        run = (*RUN[:-1], "elements=200000")
        self.kernel(FLUSHES_TAIL)
        self.assertIn("length mod 8", self.run_program(1, *run, "--write-known", "known.json"))
        self.run_program(0, *run, "--known", "known.json")
        for spread in ("x.size > 65536", "x.size == 1024"):
            self.kernel(f"{FLUSHES_TAIL}if {spread}: {FLUSHES}")
            self.run_program(1, *run, "--known", "known.json")

    def test_a_fault_that_does_not_repeat_is_not_excused(self):
        self.kernel(FLUSHES)
        self.run_program(1, *RUN, "--write-known", "known.json")
        self.kernel(FLUSHES + ONCE)
        self.run_program(1, *RUN, "--jobs", 1, "--known", "known.json")

    def test_an_entry_is_matched_by_its_departures_and_not_its_words(self):
        self.kernel(FLUSHES)
        self.run_program(1, *RUN, "--write-known", "known.json")
        known = json.loads((self.folder / "known.json").read_text())
        known["known"][0]["cause"] = "as some other release put it"
        self.run_program(0, *RUN, "--known", self.write("reworded.json", json.dumps(known)))
        known["known"][0]["departures"] = [{"policy": "rounding", "value": "up"}]
        self.run_program(1, *RUN, "--known", self.write("other.json", json.dumps(known)))

    def test_merging_hides_nothing_either(self):
        self.kernel(FLUSHES)
        self.run_program(1, *RUN, "--write-known", "known.json")
        for body, status in ((FLUSHES, 0), (FLUSHES + ONE_ULP, 1)):
            self.kernel(body)
            for shard in (0, 1):
                self.run_program(1, *RUN, "--shard", f"{shard}/2", "--report", f"part{shard}")
            self.run_program(
                status, "merge", "part0", "part1", "--out", "all", "--known", "known.json"
            )

    def test_a_sweep_hides_nothing_either(self):
        sweep = (
            "sweep",
            "--from",
            "f32",
            "--to",
            "f16",
            "--backend",
            "kernel.py",
            "--shard",
            "0/64",
        )
        saturates = (
            "y = np.where(np.isinf(y) & np.isfinite(x), np.copysign(65504, x), y).astype(to)\n"
        )
        self.kernel(saturates)
        self.run_program(1, *sweep, "--write-known", "known.json")
        self.run_program(0, *sweep, "--known", "known.json")
        self.kernel(saturates + "y[x == -(2.0**101)] = 1")
        self.run_program(1, *sweep, "--known", "known.json")

    def test_unexplained_alone_excuses_nothing(self):
        entry = {"op": "cast", "types": ["f32", "f16"], "cause": "unexplained"}
        self.write("known.json", json.dumps({"format": 1, "known": [entry]}))
        self.kernel(ONE_LENGTH)
        self.assertIn("--write-known", self.run_program(1, *RUN, "--known", "known.json"))

    def under_way(self, *arguments):
        """Starts a long run of a wrong kernel, and waits until it has saved a failure."""
        self.kernel("y[...] = 0")
        process = self.start("fuzz", "--backend", "kernel.py", "--time", 600, *arguments)
        self.addCleanup(process.kill)
        while process.poll() is None and not (self.folder / "found/report.html").exists():
            time.sleep(0.05)
        return process

    def test_an_interrupted_run_leaves_the_old_list(self):
        self.write("known.json", "precious")
        with self.under_way("--write-known", "known.json", "--report", "found") as process:
            process.send_signal(signal.SIGINT)
            self.assertIn("not diagnosed", process.communicate()[0])
        self.assertEqual((self.folder / "known.json").read_text(), "precious")

    def test_findings_outlive_a_signal(self):
        for number in (signal.SIGKILL, signal.SIGHUP):
            with (
                self.subTest(number),
                self.under_way("--report", "found", "--out", number.name) as process,
            ):
                process.send_signal(number)
                process.communicate()
                report = self.folder / "found/report.json"
                self.assertEqual(json.loads(report.read_text())["verdict"], "fails")
                self.run_program(1, "replay", number.name, "--backend", "kernel.py")
                (self.folder / "found/report.html").unlink()

    def test_findings_outlive_a_closed_output(self):
        self.kernel("y[...] = 0")
        with self.start(*RUN, "--report", "found") as process:
            process.stdout.close()
            process.stderr.read()
        self.assertEqual(
            [path.name for path in self.folder.glob("tilecheck-failures/*")], ["cast-f32-f16.json"]
        )
        self.assertIn("unexplained", (self.folder / "found/report.json").read_text())


if __name__ == "__main__":
    unittest.main()
