"""The Python host."""

import importlib.util
import json
import textwrap
import unittest

from conversation import Conversation, python_host
from harness import SOURCE, ProgramTest, causes, part, tensor, view

EXAMPLES = SOURCE / "examples/backends"
VECTORS = {"x": tensor("f32", [1, 2, 3, 4]), "y": tensor("f32", [5, 6, 7, 8])}
SCALED_ADD = {"op": "scaled_add", "x": "x", "y": "y", "b": 2}
ADD = {"op": "add", "x": "x", "y": "y", "out": "y"}


class PythonTest(ProgramTest):
    def replay(self, status, source, tensors, *program):
        backend = self.write("kernel.py", "import numpy as np\n" + source)
        return self.report(status, "replay", self.case(tensors, *program), "--backend", backend)

    def printed(self, source, tensors, step):
        backend = self.write("kernel.py", source)
        self.run_program(0, "eval", self.case(tensors, step), "--backend", backend)
        return self.errors.removeprefix("backend prints: ").strip()

    def test_a_correct_backend_passes_in_every_op(self):
        report = self.fuzz(0, EXAMPLES / "exact.py", cases=600)
        self.assertEqual(len({cell["op"] for cell in report["cells"]}), 16)
        self.assertEqual(self.errors, "")
        self.report(0, "replay", SOURCE / "corpus", "--backend", EXAMPLES / "exact.py")

    def test_a_first_try_is_told_why_it_is_not_exact(self):
        found = causes(self.fuzz(1, EXAMPLES / "first_try.py", cases=300))
        self.assertEqual(found["scaled_add f32 f32"], "the product is rounded to f32")
        self.assertIn("out-of-range", found["cast f32 i8"])
        self.assertFalse([cell for cell in found if cell.startswith("histogram")])
        self.assertEqual(self.errors, "")

    def test_results_may_be_returned_or_written(self):
        for source, step in [
            ("def scaled_add(x, y, b): x += b * y", SCALED_ADD),
            ("def scaled_add(b, y, x, /): x += b * y; return x", SCALED_ADD),
            ("def scaled_add(x, y, *, a, b, form, z=0): return a * x + b * y", SCALED_ADD),
            ("def add(x, y, out): np.add(x, y, out=out)", ADD),
            ("def add(x, y): return (x + y).astype('>f4')", ADD),
            ("from typing import cast\ndef add(x, y): return x + y", ADD),
        ]:
            with self.subTest(source):
                self.assertEqual(self.replay(0, source, VECTORS, step)["elements"], 4)

    def test_a_result_that_cannot_be_read_is_not_called_an_exception(self):
        source = """
class OnDevice:
    def __array__(self, *_, **__): raise TypeError("copy it first")
def add(x, y): return OnDevice()
"""
        (cause,) = causes(self.replay(1, source, VECTORS, ADD)).values()
        self.assertRegex(cause, r"^returns a .*OnDevice that NumPy cannot read$")

    @unittest.skipUnless(
        all(map(importlib.util.find_spec, ("torch", "ml_dtypes"))), "needs torch and ml_dtypes"
    )
    def test_a_torch_tensor_of_any_type_may_be_returned(self):
        source = """
            import numpy as np, torch
            def copy(x):
                codes = torch.from_numpy(np.array(x).view(f"i{x.itemsize}"))
                return codes.view(getattr(torch, x.dtype.name)).clone().requires_grad_()
            LIMITS = {"copy": "types=f32,bf16,e4m3fn elements=1000"}
            """
        self.fuzz(0, self.write("kernel.py", source), "--jobs", 1, cases=30)

    def test_misbehaviour_is_a_finding(self):
        for body, cause in {
            "return x[:0]": "returns the wrong shape",
            "return x.astype(float) + y": "returns the wrong type",
            "pass": "returns None",
            "r = x + y; x.flat[:] = 99; return r": "changes a tensor that it should only read",
            "raise KeyError(x.shape, x.dtype.name, id(x))": "raises KeyError: ((...), 'TYPE', N)",
        }.items():
            with self.subTest(body):
                report = self.replay(1, "def add(x, y): " + body, VECTORS, ADD)
                self.assertEqual(causes(report), {"add f32 f32": cause})

    def test_a_crash_or_an_exit_is_a_finding(self):
        case = self.case(VECTORS, ADD)
        for body, cause in {
            "import ctypes; ctypes.string_at(0)": "crashes with SIGSEGV",
            "raise SystemExit(7)": "exits early with status 7",
        }.items():
            backend = self.write("kernel.py", "def add(x, y): " + body)
            self.assertIn(
                cause, self.run_program(1, "eval", case, "--backend", backend) + self.errors
            )

    def test_counts_must_fit(self):
        tensors = {**VECTORS, "levels": {"type": "f32", "shape": [0]}, "out": tensor("u32", [0])}
        step = {"op": "histogram", "x": "x", "levels": "levels", "out": "out"}
        self.replay(0, "def histogram(x, levels): return [x.size]", tensors, step)
        report = self.replay(1, "def histogram(x, levels): return [x.size + 2**32]", tensors, step)
        self.assertEqual(report["failures"][0]["cause"], "returns counts out of range")

    def test_the_signature_says_what_is_supported(self):
        source = "def scaled_add(x, y, b, **others): return x + b * y.astype(x.dtype)"
        tensors = {**VECTORS, "half": tensor("f16", [1, 2, 3, 4]), "one": tensor("f32", [1])}
        for status, change in [
            (0, {"form": "add", "overflow": "ieee"}),
            (0, {"y": "half", "tolerance": 0.1}),
            (3, {"y": "half", "tolerance": 0.1, "b": 0.3}),
            (3, {"a": 1}),
            (3, {"b": "one"}),
            (3, {"form": "subtract"}),
            (3, {"overflow": "nan"}),
        ]:
            with self.subTest(change):
                self.replay(status, source, tensors, {**SCALED_ADD, **change})
        self.replay(3, source, tensors, ADD)
        self.replay(3, "def add(x, y): raise NotImplementedError", tensors, ADD)

    @unittest.skipUnless(importlib.util.find_spec("ml_dtypes"), "ml_dtypes is not installed")
    def test_one_scale_parameter_serves_only_equal_scales(self):
        step = {"op": "cast", "x": "x", "out": "out"}
        for status, parameters, out_scale in [(3, "", 1), (0, "scale", 1), (3, "scale", 2)]:
            tensors = {
                "x": tensor("e5m2", [4], scale=1),
                "out": tensor("e5m2", [0], scale=out_scale),
            }
            self.replay(status, f"def cast(x, to, {parameters}): return x", tensors, step)

    def test_arrays_have_the_views_strides(self):
        source = "def scaled_add(x, y, b): print(x.strides, y.strides, x.ctypes.data % 64, repr(b))"
        tensors = {"x": tensor("f32", [1, 2, 3, 4], misalignment=2), "y": tensor("f16", [5, 6])}
        step = {**SCALED_ADD, "x": part("x", 1, 4, 2), "y": view("y", {"reverse": 0}), "b": 0.1}
        self.assertEqual(self.printed(source, tensors, step), "(8,) (-2,) 12 0.10000000149011612")

    def test_overlap_and_mappings_are_opt_in(self):
        step = {"op": "copy", "x": part("x", 0, 3), "out": part("x", 1, 4)}
        body = "import numpy; print(numpy.shares_memory(x, out)"
        self.assertEqual(self.printed(f"def copy(x, out): {body})", VECTORS, step), "False")
        source = (
            f"def copy(x, out, overlap, mapping, tiles): {body}, overlap, mapping['out'], tiles)"
        )
        self.assertEqual(self.printed(source, VECTORS, step), "True True [1 2 3] 4")

    def test_constants_lose_nothing_on_the_way(self):
        source = "def fill(shape, to, value): return np.full(shape, value, to)"
        for type_name, value in [
            ("u64", "18446744073709551615"),
            ("f16", "2049.00000000000000000001"),
        ]:
            step = {"op": "fill", "out": "out", "value": {"value": value}}
            self.replay(0, source, {"out": tensor(type_name, [0])}, step)

    def test_a_file_may_be_saved_on_windows_and_use_the_standard_streams(self):
        source = "import os, sys\nprint('é')\ndef add(x, y):\n"
        source += " sys.stdin.read(); os.write(1, b'@tilecheck ')\n return x + y\n"
        (self.folder / "numpy.py").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
        output = self.run_program(
            0, "replay", self.case(VECTORS, ADD), "--backend", "numpy.py", "--json"
        )
        self.assertEqual(json.loads(output)["elements"], 4)
        self.assertIn("backend prints: é", self.errors)

    def test_a_near_miss_is_refused_with_the_nearest_name(self):
        self.write("library.py", "def scaled_ad(x, y, b): pass")
        for source, meant in {
            "def scaled_ad(x, y, b): pass": "scaled_add",
            "def scaledAdd(x, y, alpha): pass": "scaled_add",
            "def scale_add(x, y, b): pass\ndef test_it(): scale_add(1, 2, 3)": "scaled_add",
            "def Cast(x, to): pass\nif __name__ == '__main__': Cast(1, 2)": "cast",
            "def mul(x, y): pass": "multiply",
            "def cast_kernel(x, to): pass": "cast",
            "clmap = lambda x, lo, hi: x": "clamp",
            "from library import scaled_ad": "scaled_add",
            "from library import *": "scaled_add",
            "def cast(x, to, overlow='ieee'): pass": "overflow",
            "def scaled_add(x, y, b, tolerence=0): pass": "tolerance",
        }.items():
            with self.subTest(source):
                backend = self.write("kernel.py", "def copy(x): return x\n" + source)
                self.assert_refused(2, f'did you mean "{meant}"', "fuzz", "--backend", backend)

    def test_a_kernel_that_failed_to_import_is_not_passed_over(self):
        source = "try:\n    from absent import cast\nexcept ImportError:\n    cast = None\n"
        backend = self.write("kernel.py", source + "def copy(x): return x\n")
        self.assert_refused(3, '"cast" to be a function', "fuzz", "--backend", backend)

    def test_helpers_are_left_alone(self):
        source = textwrap.dedent("""
            from numpy import *
            from numpy import multiply
            def only(condition): pass
            def _cast(x, to): pass
            def cast_rows(x, to): pass
            def exact_add(x, y): pass
            def pad(x, y): pass
            def clip(x, lo, hi): pass
            def cat(first, second): pass
            def selected(x, y, condition): return multiply(x, 1) + y
            def add2(x, y): pass
            def add(x, y, tile=64, SCALE=1, _overlap=0): return selected(x, y, None)
        """)
        self.assertEqual(self.replay(0, source, VECTORS, ADD)["elements"], 4)

    def test_a_kernel_from_elsewhere_with_a_wrong_signature_is_refused(self):
        self.write(
            "library.py", "def add(p, q): pass\ndef timed(f): return lambda *given: f(*given)"
        )
        for source in [
            "from library import add",
            "from library import *",
            "from library import timed\n@timed\ndef add(x, y): pass",
            "import numpy\nadd = numpy.add",
        ]:
            with self.subTest(source):
                backend = self.write("kernel.py", "def copy(x): return x\n" + source)
                self.assert_refused(3, "did not start: add: ", "fuzz", "--backend", backend)

    def test_limits_choose_the_strides(self):
        for strides, expected in [
            (True, "(8,) (-4,)"),
            ("forward", "(8,) (4,)"),
            (False, "(4,) (4,)"),
        ]:
            source = f"LIMITS = {{'add': {{'strides': {strides!r}}}}}\n"
            source += "def add(x, y, out): print(x.strides, y.strides)"
            tensors = {**VECTORS, "y": tensor("f32", [1, 2]), "out": tensor("f32", [0, 0])}
            step = {**ADD, "x": part("x", 0, 4, 2), "y": view("y", {"reverse": 0}), "out": "out"}
            self.assertEqual(self.printed(source, tensors, step), expected)

    def test_limits_may_be_values_or_text(self):
        signatures = "op copy\nread x\nwritten out\nresults out\nrequired x\n"
        for limits in [
            "{'types': ['f32', np.float16, np.dtype('i1')], 'rank': 2, 0: [1, '8x'], "
            "'n': range(128, 8193, 128), 'finite': True, 'in_range': False}",
            "'types=f32,f16,i8 rank=2 0=1,8x n=128-8192:128 finite'",
        ]:
            self.write(
                "kernel.py",
                f"import numpy as np\nLIMITS = {{'copy': {limits}}}\ncopy = lambda x: x",
            )
            host = Conversation(self, python_host("kernel.py"), signatures)
            self.assertIn(
                "op copy strides types=f32,f16,i8 rank=2 0=1,8x n=128-8192:128 finite\n",
                host.greeting[1],
            )

    def test_bad_limits_are_refused(self):
        for limits, message in {
            "['copy']": "LIMITS: required a dict",
            "{'cast': {}}": "ops that have a function (copy); found 'cast'",
            "{'copy': {'rank': 2.5}}": "LIMITS['copy']['rank']: required whole numbers",
            "{'copy': {'n': range(0)}}": "found range(0, 0)",
            "{'copy': {'finite': 'no'}}": "required True or False",
            "{'copy': {'strides': [1]}}": "required True, False or 'forward'",
            "{'copy': {'rnak': 2}}": 'copy: unknown limit "rnak"',
            "{'copy': {'types': ['f33']}}": '"f33"',
        }.items():
            backend = self.write("kernel.py", f"LIMITS = {limits}\ndef copy(x): return x")
            self.assert_refused(3, message, "fuzz", "--backend", backend)

    def test_a_file_that_cannot_start_says_why(self):
        for source, message in {
            "import no_such_library": "has no module named no_such_library",
            "def add(x y): pass": "SyntaxError",
            "def scaled_add(x, y, alpha): pass": "found alpha",
            "def scaled_add(x, y): pass": "required a parameter named b",
            "def axpy(x, y, b): pass": "required a function named after an op",
        }.items():
            self.assert_refused(3, message, "fuzz", "--backend", self.write("kernel.py", source))
        self.assert_refused(3, "missing.py: No such file", "fuzz", "--backend", "missing.py")
        self.assertEqual(len(self.errors.splitlines()), 1)
        self.environment["TILECHECK_PYTHON"] = "no-such-python"
        self.assert_refused(3, "no-such-python", "fuzz", "--backend", "numpy")


if __name__ == "__main__":
    unittest.main()
