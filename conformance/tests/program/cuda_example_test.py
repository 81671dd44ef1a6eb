"""The CUDA example holds the conversion instructions that it is there to test."""

import unittest

from harness import BUILD

LIBRARY = BUILD / "examples/cuda_intrinsics.so"


@unittest.skipUnless(LIBRARY.exists(), "nvcc is not installed")
class CudaExample(unittest.TestCase):
    def test_its_conversions_are_not_emulated(self):
        code = LIBRARY.read_bytes()
        # By the PTX manual these need sm_80, sm_89 and sm_90.
        for instruction in ("cvt.rn.bf16.f32", "cvt.rn.satfinite.e4m3x2.f32", "cvt.rn.bf16.f64"):
            self.assertTrue(instruction.encode() in code, instruction)


if __name__ == "__main__":
    unittest.main()
