"""The shipped adapters reach each library's known departures, and add no faults of their own."""

import importlib.util
import unittest

from harness import SOURCE, ProgramTest, causes, tensor

THROUGH_F32 = "rounds to f32 first"


def needs(*modules):
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    return unittest.skipIf(missing, f"{' and '.join(missing)} not installed")


class AdaptersTest(ProgramTest):
    def findings(self, *arguments, cases):
        report = self.fuzz(1, *arguments, cases=cases)
        structural = [
            f for f in report["failures"] if f["law"] in ("completes", "touches_only_output")
        ]
        self.assertEqual([f["message"] for f in structural], [])
        return causes(report)

    def test_numpy(self):
        found = self.findings("numpy", cases=300)
        self.assertIn("out-of-range", found["cast f32 i32"])
        self.assertNotIn("cast f32 f16", found)
        if importlib.util.find_spec("ml_dtypes"):
            self.assertIn(THROUGH_F32, found["cast f64 bf16"])

    @needs("torch", "ml_dtypes")
    def test_torch(self):
        found = self.findings("torch", cases=300)
        self.assertIn(THROUGH_F32, found["cast f64 f16"])
        self.assertIn("b is rounded to f16", found["scaled_add f16 f16"])
        self.assertNotIn("cast f32 f16", found)

    @needs("onnxruntime", "onnx")
    def test_onnxruntime(self):
        found = self.findings("onnxruntime", cases=300)
        self.assertIn(THROUGH_F32, found["cast f64 f16"])
        self.assertNotIn("cast f32 f16", found)

    @needs("onnxruntime", "onnx")
    def test_onnxruntime_clamps_with_any_number_of_bounds(self):
        lo = [*range(50), *[20] * 50]
        tensors = {
            "x": tensor("i32", [*range(49, -1, -1), *range(50)]),
            "lo": tensor("i32", lo),
            "hi": tensor("i32", [bound + 5 for bound in lo]),
        }
        case = self.case(tensors, {"op": "clamp", "x": "x", "lo": "lo", "hi": "hi", "out": "x"})
        self.assertEqual(
            self.report(0, "replay", case, "--backend", "onnxruntime")["elements"], 100
        )

    @needs("jax")
    def test_jax(self):
        # Fuzzing would first compile hundreds of casts, so these are given cases.
        tensors = {
            "wide": {"type": "f64", "bits": ["0x3ff0020000000001"]},
            "half": tensor("f16", [0]),
            "tiny": tensor("f32", [1e-40]),
            "ones": tensor("bf16", [1], shape=[300]),
            "levels": tensor("bf16", [0, 2]),
            "counts": tensor("u32", [0, 0, 0]),
        }
        case = self.case(
            tensors,
            {"op": "cast", "x": "wide", "out": "half"},
            {"op": "add", "x": "tiny", "y": "tiny", "out": "tiny"},
            {"op": "histogram", "x": "ones", "levels": "levels", "out": "counts"},
        )
        after = self.report(0, "eval", case, "--backend", "jax")["tensors"]
        self.assertEqual(after["half"]["bits"], ["0x3c00"])
        self.assertEqual(after["tiny"]["values"], ["0"])
        self.assertEqual(after["counts"]["values"], ["0", "256", "0"])
        found = self.findings("jax", "--ops", "divide,clamp,add_bias,bias_grad", cases=40)
        self.assertIn("flushes subnormal", found["divide f32 f32"])

    def assert_clamps_as_f32_arithmetic(self, backend):
        case = SOURCE / "corpus/clamp/nan-and-crossed-bounds.json"
        self.run_program(1, "replay", case, "--backend", backend)
        self.run_program(0, "replay", case, "--backend", backend, "--contract", "f32-arithmetic")

    def test_numpy_clamps_as_f32_arithmetic(self):
        self.assert_clamps_as_f32_arithmetic("numpy")
        found = causes(self.fuzz(1, "numpy", "--ops", "clamp", cases=300))
        self.assertEqual(found["clamp f32"], "gives either sign for zero; a NaN bound gives NaN")
        self.fuzz(0, "numpy", "--ops", "clamp", "--contract", "f32-arithmetic", cases=300)

    @needs("torch", "ml_dtypes")
    def test_torch_clamps_as_f32_arithmetic(self):
        self.assert_clamps_as_f32_arithmetic("torch")

    @needs("jax")
    def test_jax_clamps_as_f32_arithmetic(self):
        self.assert_clamps_as_f32_arithmetic("jax")

    def test_a_missing_library_is_named(self):
        self.write("torch.py", "raise ModuleNotFoundError(name='torch')")
        self.environment["PYTHONPATH"] = str(self.folder)
        self.assert_refused(3, "has no module named torch", "fuzz", "--backend", "torch")


if __name__ == "__main__":
    unittest.main()
