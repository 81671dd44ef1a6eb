"""Planted faults are caught, shrunk, saved and replayed."""

import json
import math
import signal
import time
import unittest

from harness import ProgramTest, findings


class Faults(ProgramTest):
    def caught_and_replayed(self, fault, op):
        backend = ("--backend", f"mutant:{fault}")
        report = self.report(
            1, "fuzz", *backend, "--ops", op, "--seed", 1, "--cases", 4000, "--out", "found"
        )
        (failure,) = report["failures"]
        for target in (failure["seed"], failure["file"], "found"):
            self.run_program(1, "replay", target, *backend)
            self.run_program(0, "replay", target)
        self.shell(1, failure["replay"])
        return failure, json.loads((self.folder / failure["file"]).read_text())

    def test_a_wrong_tie(self):
        failure, case = self.caught_and_replayed("ties-away", "cast")
        self.assertEqual(failure["cause"], "rounds ties away from zero")
        self.assertIn(case["tensors"]["x"]["shape"], ([], [1]))
        text = self.run_program(1, "replay", failure["file"], "--backend", "mutant:ties-away")
        for part in (
            "cast f32 f16",
            "mutant:ties-away",
            "index",
            "exact",
            "expected",
            "actual",
            "replay",
        ):
            self.assertIn(part, text)

    def test_a_wrong_last_element(self):
        failure, case = self.caught_and_replayed("tail-of-15-short", "cast")
        self.assertEqual(failure["cause"], "unexplained")
        self.assertIn("last 1", failure["evidence"])
        self.assertEqual(case["tensors"]["out"]["shape"], [15])

    def test_a_trampled_neighbour(self):
        failure, case = self.caught_and_replayed("trampled-after-odd-length", "scaled_add")
        self.assertEqual(failure["cause"], "writes outside the output view")
        for tensor in case["tensors"].values():
            self.assertLessEqual(math.prod(tensor["shape"]), 3)
        self.run_program(
            1,
            "replay",
            "found",
            "--backend",
            "mutant:trampled-after-odd-length",
            "--contract",
            "f32-arithmetic",
        )

    def test_a_path_taken_only_for_a_broadcast_operand(self):
        kernel = self.write(
            "kernel.py",
            """
            import numpy as np

            def multiply(x, y):
                if x.dtype != np.float16 or y.dtype != np.float16:
                    raise NotImplementedError
                product = np.array(x * y)
                if y.ndim == 1 and y.strides == (0,):
                    part = product[1::3]
                    part[part == 0] = 0
                return product
            """,
        )
        (failure,) = self.fuzz(1, kernel, cases=1500)["failures"]
        self.assertEqual(
            failure["cause"], "in some elements of a call whose y is broadcast, gives +0 for -0"
        )

    def test_jobs_do_not_change_what_is_found(self):
        run = ("fuzz", "--backend", "mutant:tail-truncates", "--seed", 7, "--cases", 2500)
        self.assertEqual(
            findings(self.report(1, *run, "--jobs", 1)), findings(self.report(1, *run, "--jobs", 3))
        )

    def test_a_new_run_keeps_earlier_failures(self):
        saved = self.folder / "tilecheck-failures"
        saved.mkdir()
        (saved / "cast-f32-bf16.json").write_text("precious")
        for _ in range(2):
            self.run_program(
                1,
                "fuzz",
                "--backend",
                "mutant:truncates",
                "--ops",
                "cast",
                "--seed",
                1,
                "--cases",
                50,
            )
        self.assertEqual(
            sorted(path.name for path in saved.iterdir()),
            ["cast-f32-bf16-2.json", "cast-f32-bf16.json"],
        )
        self.assertEqual((saved / "cast-f32-bf16.json").read_text(), "precious")

    def test_known_failures_keep_a_run_green_until_they_change(self):
        run = ("fuzz", "--ops", "cast", "--seed", 1, "--cases", 100)
        self.run_program(1, *run, "--backend", "mutant:truncates", "--write-known", "known.json")
        self.run_program(0, *run, "--backend", "mutant:truncates", "--known", "known.json")
        self.run_program(1, *run, "--backend", "mutant:ties-away", "--known", "known.json")
        self.assertEqual(len(self.report(0, *run, "--known", "known.json")["fixed"]), 1)

    def test_an_interrupted_run_keeps_its_findings(self):
        (self.folder / "zeros.py").write_text(
            "import itertools, pathlib, numpy\n"
            "calls = itertools.count()\n"
            "def copy(x):\n"
            "    if next(calls) == 500:\n"
            "        pathlib.Path('under-way').touch()\n"
            "    return numpy.zeros_like(x)\n"
        )
        with self.start(
            "fuzz", "--backend", "zeros.py", "--time", 600, "--jobs", 1, "--json"
        ) as process:
            while process.poll() is None and not (self.folder / "under-way").exists():
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            report = json.load(process.stdout)
        self.assertEqual((process.returncode, report["complete"]), (1, False))
        self.assertTrue((self.folder / report["failures"][0]["file"]).is_file())

    def test_the_catalogue_reports_what_it_caught(self):
        result = self.report(
            0, "mutants", "ties-away", "tail-truncates", "--seeds", 2, "--time", 600
        )
        self.assertEqual((result["planted"], result["caught"]), (4, 4))
        self.assertEqual([fault["shrunk"] for fault in result["faults"]], [[1, 1], [9, 9]])
        self.assertEqual(
            self.report(1, "mutants", "counts-stop-at-2-to-the-24", "--time", 0)["caught"], 0
        )


if __name__ == "__main__":
    unittest.main()
