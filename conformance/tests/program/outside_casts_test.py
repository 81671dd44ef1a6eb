"""The reference and the onnx preset, against ml_dtypes and ONNX's own Cast."""

import importlib.util
import unittest
from pathlib import Path

import numpy
from harness import ProgramTest, causes

FLOATS = (
    "float16",
    "bfloat16",
    "float8_e5m2",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2fnuz",
    "float4_e2m1fn",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float8_e8m0fnu",
)


@unittest.skipUnless(importlib.util.find_spec("onnx"), "TILECHECK_PYTHON lacks onnx and ml_dtypes")
class OutsideCasts(ProgramTest):
    def expect_cast(self, x, expected, overflow="ieee"):
        numpy.save(self.folder / "x.npy", x)
        numpy.save(self.folder / "out.npy", expected)
        case = {
            "tensors": {
                "x": {"type": x.dtype.name, "npy": "x.npy"},
                "out": {"type": expected.dtype.name, "shape": expected.shape},
            },
            "program": [{"op": "cast", "x": "x", "out": "out", "overflow": overflow}],
            "expect": {"out": {"npy": "out.npy"}},
        }
        self.run_program(0, "replay", self.case(**case), "--backend", "reference")

    def test_ml_dtypes_from_f32(self):
        import ml_dtypes

        high = numpy.arange(1 << 20, dtype=numpy.uint32) << 12
        x = numpy.concatenate([high, high + 1, high - 1]).view(numpy.float32)
        for name in FLOATS:
            # Where docs/semantics.md follows ONNX or chooses, ml_dtypes has answers of its own.
            shared = {"float4": ~numpy.isnan(x), "float6": ~numpy.isnan(x)}.get(
                name[:6], numpy.full(x.shape, True)
            )
            if name == "float8_e8m0fnu":
                shared = ~((x > 0) & (x < 2.0**-126))
            with self.subTest(name), numpy.errstate(all="ignore"):
                self.expect_cast(x[shared], x[shared].astype(getattr(ml_dtypes, name, name)))

    def test_onnx_vectors(self):
        import onnx

        checked = 0
        for folder in sorted(
            (Path(onnx.__file__).parent / "backend/test/data/node").glob("test_cast_*")
        ):
            x, expected = (
                onnx.numpy_helper.to_array(
                    onnx.load_tensor(folder / f"test_data_set_0/{name}_0.pb")
                )
                for name in ("input", "output")
            )
            # Its vectors for e8m0 use round_mode=up, which we do not have.
            if {x.dtype.name, expected.dtype.name} - {
                "float32",
                "float64",
                *FLOATS,
            } or expected.dtype.name == "float8_e8m0fnu":
                continue
            if (
                expected.dtype.name == "float4_e2m1fn"
            ):  # Made with ml_dtypes, against ONNX's own table for NaN.
                x, expected = x[~numpy.isnan(x)], expected[~numpy.isnan(x)]
            saturates = (
                expected.dtype.name.startswith("float8") and "no_saturate" not in folder.name
            )
            with self.subTest(folder.name):
                self.expect_cast(x, expected, "saturate_all" if saturates else "ieee")
            checked += 1
        self.assertGreater(checked, 30)

    def test_the_onnx_preset_takes_onnxs_reference(self):
        # It departs from its own text for e8m0, for -NaN, and from f64 to 8 bits or fewer.
        kernel = self.write(
            "reference.py",
            """
            import numpy as np
            from onnx.helper import np_dtype_to_tensor_dtype
            from onnx.reference.ops.op_cast import cast_to

            def cast(x, to):
                narrow = ("float16", "bfloat16", "float4_e2m1fn", "float8_e4m3fn", "float8_e5m2")
                if x.dtype.name not in ("float64", "float32", "int64") or to.name not in narrow:
                    raise NotImplementedError
                if x.dtype == np.float64 and to.itemsize == 1:
                    raise NotImplementedError
                x = np.where(np.isnan(x), abs(x), x)
                return cast_to(x, np_dtype_to_tensor_dtype(to), saturate=False)
            """,
        )
        self.assertLessEqual(
            {"cast i64 bf16", "cast f32 e2m1"}, set(causes(self.fuzz(1, kernel, cases=300)))
        )
        self.fuzz(0, kernel, "--contract", "onnx", cases=300)


if __name__ == "__main__":
    unittest.main()
