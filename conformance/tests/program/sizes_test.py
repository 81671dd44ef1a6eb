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

ADD = """
import numpy as np

LIMITS = {{"add": "types=f32"}}

def pitched(a):
    return a.ndim == 2 and a.strides[1] == 4 and a.strides[0] > 4 * a.shape[1]

def add(x, y, out, overlap):
    out[...] = x + y
    if out.size > 1 and {}:
        out[(-1,) * out.ndim] = 12345
"""

HISTOGRAM = """
import numpy as np

LIMITS = {{"histogram": "types=f32,u32"}}

def histogram(x, levels):
    bins = np.searchsorted(levels, x.ravel(), side="right")
    return np.bincount({}, minlength=len(levels) + 1)
"""

READING_ON = """
import ctypes

def copy(x, out):
    assert x.ctypes.data % 64 == 0
    out[...] = x
    if x.flags.c_contiguous and x.nbytes % 64:
        ctypes.string_at(x.ctypes.data + (x.nbytes | 63) + {}, 1)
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


class LayoutsTest(NarrowingTest):
    def test_each_layout_comes_large_and_in_the_shapes_of_models(self):
        for path in (
            "overlap and x.size > 2**20",
            "not out.flags.c_contiguous and not out.flags.f_contiguous and x.size > 2**20",
            "pitched(x) and len(x) > 65535",
            "x.ndim == 2 and len(x) > 65535 and y.strides == (0, 4)",
            "x.ndim == 2 and len(x) != x.shape[1] and len(x) % 128 == x.shape[1] % 128 == 0",
            "x.ndim == 4 and x.shape[1] == 64 and x.strides[1] == 4 and x.shape[3] > 1",
            "x.ctypes.data == y.ctypes.data and x.strides != y.strides and not overlap",
        ):
            with self.subTest(path):
                self.fuzz(1, self.write("kernel.py", ADD.format(path)), cases=700)

    def test_a_right_kernel_passes_in_all_of_them(self):
        self.fuzz(0, self.write("kernel.py", ADD.format("False")), cases=700)

    def test_a_write_between_the_rows_of_a_large_output(self):
        stray = "np.lib.stride_tricks.as_strided(out, (1, 4))[0, 3] = 7"
        path = "pitched(out) and len(out) > 65535 and out.shape[1] == 3"
        kernel = ADD.format("False") + f"    if {path}: {stray}\n"
        (failure,) = self.fuzz(1, self.write("kernel.py", kernel), cases=700)["failures"]
        self.assertEqual(failure["cause"], "writes outside the output view")

    def test_a_histogram_has_many_levels(self):
        for bins in ("np.minimum(bins, 4096)", "bins & 255 if x.size > 2**20 else bins"):
            with self.subTest(bins):
                self.fuzz(1, self.write("kernel.py", HISTOGRAM.format(bins)), cases=1600)

    def test_a_fence_lies_at_the_next_multiple_of_a_stated_alignment(self):
        limits = ("--types", "f32", "--limits", "alignment=64")
        self.fuzz(0, self.write("kernel.py", READING_ON.format(0)), *limits)
        further = self.write("kernel.py", READING_ON.format(1))
        (failure,) = self.fuzz(1, further, *limits)["failures"]
        self.assertEqual(failure["cause"], "reads past the end of a buffer")
        self.shell(1, failure["replay"])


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

    def test_a_long_sum_keeps_its_precision_and_its_special_values(self):
        for result in (
            "(rows.view('u4') & 0xFFFFE000).view('f4').sum(1)",
            "(rows.sum(1).view('u4') & 0xFFFF0000).view('f4')",
            "np.nansum(rows, 1)",
        ):
            with self.subTest(result):
                kernel = self.summing(f"{result} if n > 65536 else rows.sum(1)")
                self.fuzz(1, kernel, *self.LOOSE, cases=600)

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
