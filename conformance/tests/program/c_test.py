"""The C interface, and the examples that use it."""

import unittest

from harness import BUILD, FIXTURES, ProgramTest, causes, tensor, view


class CTest(ProgramTest):
    def example(self, name):
        library = BUILD / f"examples/{name}.so"
        if name in ("eigen_blas", "cuda_intrinsics") and not library.exists():
            self.skipTest(f"{library.name} was not built, as its libraries are missing")
        return library

    def test_a_kernel_is_given_each_parameter(self):
        case = self.case(
            {
                "x": tensor(
                    "f16",
                    [[1, 2, 3], [4, 5, 6]],
                    misalignment=3,
                    mapping={"kind": "round_robin", "grain": 2},
                ),
                "y": tensor(
                    "e5m2",
                    [[1, 2], [3, 4], [5, 6]],
                    scale=-2,
                    mapping={"kind": "one_tile", "tile": 1},
                ),
                "b": tensor("f32", [2]),
            },
            {
                "op": "scaled_add",
                "x": view("x", {"permute": [1, 0]}),
                "y": view("y", {"reverse": 0}),
                "a": 0.1,
                "b": "b",
                "form": "subtract",
                "overflow": "saturate",
                "tolerance": 0.5,
            },
            machine={"tiles": 3},
        )
        self.environment["ECHO"] = str(FIXTURES / "echo_backend")
        self.run_program(0, "eval", case, "--backend", 'cmd:"$ECHO"')
        self.assertEqual(
            self.errors.replace("backend prints: ", "").splitlines(),
            [
                "Welcome to the board. Mail admin@tile",
                "x: misaligned 6 scale 0 strides 1 3 tiles 0 1 0 2 1 2",
                "y: misaligned 4 scale -2 strides -2 1 tiles 1 1 1 1 1 1",
                "a: given 1 real 0x1.99999ap-4 integer 1",
                "b: tensor 1 real 0x0p+0",
                "form 1 overflow 2 tolerance 0.5 tiles 3",
            ],
        )

    def test_correct_kernels_pass(self):
        self.assertEqual(self.fuzz(0, self.example("minimal"))["cases"], 60)
        report = self.fuzz(0, self.example("exact"), cases=400)
        self.assertEqual(len({cell["op"] for cell in report["cells"]}), 10)

    def test_a_backend_with_none_of_the_ops_checks_nothing(self):
        self.fuzz(3, self.example("minimal"), "--ops", "add")

    def test_eigen_rounds_twice(self):
        report = self.fuzz(1, self.example("eigen_blas"), "--ops", "cast")
        self.assertEqual(causes(report)["cast f64 f16"], "rounds to f32 first, then to f16")
        self.assertNotIn("cast f32 f16", causes(report))
        self.assertEqual(report["backend_versions"].keys(), {"Eigen", "OpenBLAS"})

    def test_cuda_converts_exactly_but_an_f32_fma_rounds_twice(self):
        report = self.fuzz(1, self.example("cuda_intrinsics"), cases=300)
        self.assertEqual(causes(report)["scaled_add f16 f16"], "rounds to f32 first, then to f16")
        self.assertFalse(
            {"cast f64 f16", "cast f32 e4m3fn", "scaled_add f32 f32"} & causes(report).keys()
        )
        self.assertIn("device", report["backend_versions"])


if __name__ == "__main__":
    unittest.main()
