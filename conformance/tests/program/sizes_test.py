"""Faults that need a real size are found, shrunk to it and saved small."""

import unittest

from narrowing import NarrowingTest

SUM = """
import numpy as np

def bias_grad(x):
    if x.dtype != np.float32:
        raise NotImplementedError
    rows = np.moveaxis(x, 1, 0).reshape(x.shape[1], x.size // max(x.shape[1], 1))
    n = rows.shape[1]
    return {}
"""


class SizesTest(NarrowingTest):
    def shrunk_shape(self, cases):
        (failure,) = self.fuzz(1, "kernel.py", cases=cases)["failures"]
        self.assertLess((self.folder / failure["file"]).stat().st_size, 1000)
        self.shell(1, failure["replay"])
        self.run_program(1, "replay", failure["seed"], "--backend", "kernel.py")
        self.run_program(0, "replay", failure["file"])
        x = self.saved_case(failure)["tensors"]["x"]
        return x.get("stretch_to", x["shape"])

    def test_a_threshold_on_the_size(self):
        for threshold in (2**24, 1_000_000):
            self.kernel(f"y.reshape(-1)[{threshold}:] = 0")
            self.assertEqual(self.shrunk_shape(10), [threshold + 1])

    def test_a_threshold_on_the_rows(self):
        self.kernel("if y.ndim == 2: y[65535:] = 0")
        self.assertEqual(self.shrunk_shape(80), [65536, 1])

    def test_one_length_or_width(self):
        for length in (2047, 4097, 11008):
            self.kernel(f"if y.shape[-1:] == ({length},): y[...] = 0")
            self.assertEqual(self.shrunk_shape(400)[-1], length)

    def test_an_input_that_is_changed_only_when_large(self):
        self.kernel("if x.size > 2**22: x.flat[-1] = 7")
        self.assertEqual(self.shrunk_shape(10), [2**22 + 1])

    def test_a_slow_kernel_is_spared_and_the_verdict_says_so(self):
        self.kernel("time.sleep(x.size * 2e-6)")
        report = self.fuzz(0, "kernel.py", cases=6)
        self.assertIn("too large for a kernel of this speed", self.gaps(report))
        self.assertIn("no case past 2^24 elements for cast", self.gaps(report))

    def test_sizes_past_2_to_the_31_come_on_request(self):
        self.write(
            "kernel.py",
            """
            def copy(x):
                if x.size >= 2**31:
                    raise RuntimeError("illegal address")
                return x
            """,
        )
        run = (
            "fuzz",
            "--backend",
            "kernel.py",
            "--types",
            "u8",
            "--limits",
            "rank=1",
            "--cases",
            2,
        )
        self.run_program(0, *run)
        process = self.start(*run, "--large", "--json")
        output = process.communicate()[0]
        if process.returncode == 0 and "memory" in output:
            self.skipTest("this machine has too little memory")
        self.assertEqual(process.returncode, 1)
        self.assertIn("[2147483648]", next(self.folder.glob("tilecheck-failures/*")).read_text())


class SumsTest(NarrowingTest):
    LOOSE = ("--contract", "f32-arithmetic")

    def summing(self, result):
        return self.write("kernel.py", SUM.format(result))

    def test_any_order_passes(self):
        for result in ("rows.sum(1)", "rows[:, ::-1].cumsum(1)[:, -1] if n else rows.sum(1)"):
            self.fuzz(0, self.summing(result), *self.LOOSE, cases=400)

    def test_a_lost_term_fails_at_any_length(self):
        for length in (100, 20000, 2**22):
            kernel = self.summing(f"rows[:, :-1].sum(1) if n > {length} else rows.sum(1)")
            self.fuzz(1, kernel, *self.LOOSE, cases=200)

    def test_a_narrow_accumulator_fails(self):
        kernel = self.summing("rows.astype('f2').sum(1, dtype='f2').astype('f4')")
        self.fuzz(1, kernel, *self.LOOSE, "--limits", "in_range", cases=60)

    def test_a_wide_bound_is_no_cause_of_a_sum_that_is_lost(self):
        kernel = self.summing("rows.sum(1) * np.float32(n <= 4096)")
        for failure in self.fuzz(1, kernel, cases=200)["failures"]:
            self.assertNotIn("16", failure["cause"])
        probe = ("--backend", kernel, "--cases", 200, "--out", "probed.json")
        self.assertIn("Unexplained", self.run_program(1, "probe", *probe))
        self.fuzz(1, kernel, "--contract", "probed.json", cases=200)

    def test_the_widest_model_still_rejects_a_negated_sum(self):
        model = '{"steps": "bf16", "sum_order": "any", "zero_sign": "any"}'
        self.write(
            "wide.json", f'{{"clauses": [{{"allow": {model}, "layout_independent": false}}]}}'
        )
        kernel = self.summing("rows.sum(1) * np.float32(1 if n <= 4096 else -1)")
        self.fuzz(1, kernel, "--contract", "wide.json", cases=200)


if __name__ == "__main__":
    unittest.main()
