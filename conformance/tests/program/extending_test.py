"""The op of docs/extending.md, built from that page, is fuzzed, shrunk, diagnosed and exported."""

import json
import re
import unittest

import numpy as np
from harness import BUILD, FIXTURES, SOURCE, ProgramTest, causes, tensor

MANUAL = (SOURCE / "docs/extending.md").read_text()
RIGHT = """
import numpy as np

LIMITS = {"center": "types=f16 n=0-1024"}

def center(x):
    wide, n = x.astype(np.float64), np.float64(x.shape[1])
    sums = wide.sum(axis=1) + 0.0
    y, mean = ((wide * n - sums[:, None]) / n).astype(x.dtype), (sums / n).astype(x.dtype)
    %s
    return y, mean
"""


class ExtendingTest(ProgramTest):
    program = BUILD / "tilecheck-extended"

    def failure(self, body):
        (failure,) = self.fuzz(1, self.write("k.py", RIGHT % body), cases=400)["failures"]
        x = self.saved_case(failure)["tensors"]["x"]
        return failure, x.get("stretch_to", x["shape"])

    def test_both_results_are_worked_out(self):
        tensors = {
            "x": tensor("f32", [1, 2, 6, 0, 0, 3], shape=[2, 3]),
            "y": {"type": "f32", "shape": [2, 3]},
            "mean": {"type": "f32", "shape": [2]},
        }
        step = {"op": "center", "x": "x", "y": "y", "mean": "mean"}
        got = self.report(0, "eval", self.case(tensors, step))["tensors"]
        self.assertEqual([float(v) for v in got["y"]["values"]], [-2, -1, 3, -1, -1, 2])
        self.assertEqual([float(v) for v in got["mean"]["values"]], [3, 1])
        for mean, rule in (({"shape": [3]}, "center.shape"), ({"type": "f16"}, "center.type")):
            wrong = {**tensors, "mean": {**tensors["mean"], **mean}}
            self.assert_refused(2, rule, "eval", self.case(wrong, step))

    def test_right_kernels_pass_in_python_and_in_c(self):
        for backend in (self.write("k.py", RIGHT % ""), FIXTURES / "center.so"):
            with self.subTest(backend):
                (cell,) = self.fuzz(0, backend, cases=400)["cells"]
                self.assertGreater(cell["largest"], 2**24)

    def test_the_manual_s_kernel_gets_the_manual_s_cause(self):
        self.write("center.py", re.search(r"```python center.py\n(.*?)```", MANUAL, re.S)[1])
        report = self.fuzz(1, "center.py", cases=200)
        self.assertEqual(causes(report), {"center f16": "the mean is rounded to f16"})
        rows, length = self.saved_case(report["failures"][0])["tensors"]["x"]["shape"]
        self.assertEqual(rows, 1)
        self.assertLessEqual(length, 3)

    def test_a_fault_in_either_result_is_found_and_shrunk(self):
        for name, body, shape in (
            ("y", "y[:, 16:] = 7", [1, 17]),
            ("mean", "mean[4:] = 7", [5, 0]),
            ("mean", "mean[65536:] = 7", [65537, 1]),
        ):
            with self.subTest(body):
                failure, found = self.failure(body)
                self.assertEqual(failure["element"]["tensor"], name)
                self.assertEqual(found[0], shape[0])
                self.assertLessEqual(found[1], max(shape[1], 1))

    def test_it_is_exported_and_verified(self):
        limits = ("--types", "f16", "--limits", "n=0-1024 elements=5000")
        self.run_program(0, "export", "--ops", "center", *limits, "--cases", 20, "--out", "calls")
        folder = self.folder / "calls"
        for body, status in (("", 0), ("mean[...] = 7", 1)):
            kernel = {}
            exec(RIGHT % body, kernel)
            for call in json.loads((folder / "manifest.json").read_text())["calls"]:
                with np.errstate(all="ignore"):
                    results = kernel["center"](np.load(folder / call["inputs"]["x"]["file"]))
                for name, result in zip(("y", "mean"), results):
                    np.save(folder / call["results"][name]["file"], result)
            self.run_program(status, "verify", "calls")

    def test_the_engine_does_not_offer_it(self):
        self.run_program(3, "fuzz", "--ops", "center", "--cases", 10)
        self.run_program(0, "fuzz", "--cases", 100, "--limits", "elements=1000")


if __name__ == "__main__":
    unittest.main()
