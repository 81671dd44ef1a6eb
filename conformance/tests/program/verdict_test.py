"""A verdict claims only what was checked."""

import json
import shutil
import unittest

import numpy as np
from harness import causes, tensor
from narrowing import NarrowingTest

RUN = ("fuzz", "--backend", "kernel.py", "--seed", 1, "--cases", 80)


class VerdictTest(NarrowingTest):
    def test_it_names_the_ops_the_sizes_and_what_was_not_declared(self):
        self.kernel()
        text = self.run_program(0, *RUN)
        self.assertRegex(text, r"of cast\. The largest case had 16,7\d\d,\d{3} elements")
        self.assertRegex(text, r"not declared +overflow, .* for cast")
        self.assertEqual(text.splitlines()[-1], "kernel.py conforms to exact.")

    def test_it_gives_the_share_declined_and_the_reason(self):
        self.kernel('need(np.isfinite(y).all(), "overflow is still to do")')
        self.assertRegex(self.verdict(0, *RUN), r"it declined \d+% \(overflow is still to do\)")

    def test_a_fussy_kernel_is_tested_where_it_works(self):
        copy = "def copy(x): return x"
        for parameters, condition in (
            ("", "x.ndim == 2"),
            ("", "x.ndim > 0 and x.shape[-1] % 128 == 0"),
            ("", "x.ndim == 2 and x.shape[0] % 64 == 0 and x.shape[1] % 64 == 0"),
            (", overflow", "overflow == 'saturate_all'"),
        ):
            with self.subTest(condition):
                self.kernel(f"need({condition}); y[...] = 0", parameters, copy)
                self.assertIn("cast f32 f16", causes(self.fuzz(1, "kernel.py", cases=9)))

    def test_a_fussy_kernel_gets_a_cause_and_large_cases(self):
        self.kernel(
            """
            need(x.ndim == 2 and x.shape[1] % 128 == 0)
            y[abs(y) < 2.0**-14] *= 0
            """
        )
        report = self.fuzz(1, "kernel.py", cases=100)
        self.assertIn("flushes subnormal results", report["failures"][0]["cause"])
        self.assertIn("takes only: rank=2 n=128x in cast f32 f16", self.gaps(report))
        self.assertGreater(report["largest"], 2**24)
        self.assertGreater(report["rows"], 65535)

    def test_a_fault_on_the_first_call_alone_fails_and_is_saved(self):
        flag = "flag = pathlib.Path('called')"
        for fault, cause in (
            ("y[...] = 0", "unexplained"),
            ("raise RuntimeError('not ready')", "raises RuntimeError: not ready"),
            ("os.abort()", "SIGABRT"),
        ):
            with self.subTest(fault):
                (self.folder / "called").unlink(missing_ok=True)
                self.kernel(f"if not flag.exists(): flag.touch(); {fault}", more=flag)
                shard = ("--shard", "1/2", "--limits", "elements=1000")
                (failure,) = self.fuzz(1, "kernel.py", *shard, cases=9)["failures"]
                self.assertIn(cause, failure["cause"])
                self.assertEqual(self.saved_case(failure)["tensors"]["x"]["shape"], [384])

    def test_replay_names_the_files_that_it_did_not_judge(self):
        backend = ("--backend", self.kernel())
        tensors = {"x": tensor("f32", [1]), "out": tensor("f16", [0])}
        (self.folder / "cases").mkdir()

        def save(name, step, **keys):
            case = {"tensors": tensors, "program": [step], **keys}
            return self.write(f"cases/{name}.json", json.dumps(case))

        save("narrows", {"op": "cast", "x": "x", "out": "out"})
        add = {"op": "add", "x": "x", "y": "x", "out": "x"}
        of_a_corpus = save("doubles", add, expect={"x": {"values": [2]}})
        line = "cases/doubles.json was not judged (the backend has no add)."
        self.assertIn(line, self.run_program(0, "replay", "cases", *backend))
        self.assertIn(line, self.run_program(3, "replay", "cases", of_a_corpus, *backend))
        saved = save("add-f32-f32", add)
        self.assertIn(f"{saved} was not judged", self.run_program(3, "replay", "cases", *backend))

    def test_stated_limits_are_never_broken(self):
        self.kernel(
            """
            assert x.ndim == 2 and x.shape[1] in (300, 7000) and np.isfinite(x).all()
            assert x.ctypes.data % 32 == 0
            """
        )
        limits = ("--limits", "rank=2 n=300,7000 alignment=32 finite")
        self.run_program(1, *RUN)
        self.run_program(0, "report", *RUN[1:], *limits)
        self.assert_refused(2, 'did you mean "rank"', *RUN, "--limits", "rnak=2")

    def test_types_narrow_a_run(self):
        report = self.report(0, "fuzz", "--types", "f16,bf16", "--ops", "cast", "--cases", 60)
        self.assertEqual({t for cell in report["cells"] for t in cell["types"]}, {"f16", "bf16"})

    def test_a_function_that_was_never_checked_is_no_pass(self):
        self.kernel(more="def add(x, y): need(x.shape == (77, 3), 'one shape only'); return x + y")
        text = self.run_program(3, *RUN)
        self.assertRegex(text, r"add was never checked: .*\(one shape only\)")
        self.assertNotIn("conforms", text)
        self.run_program(0, *RUN, "--ops", "cast")
        self.run_program(0, *RUN, "--limits", "rank=2 m=77 n=3", "--types", "f32,f16")
        self.assertIn("divide was never checked", self.run_program(3, *RUN, "--ops", "cast,divide"))
        self.run_program(3, "probe", *RUN[1:], "--out", "probed.json")

    def test_a_short_run_does_not_speak_for_what_it_missed(self):
        self.assertNotIn("conforms", self.run_program(3, "fuzz", "--cases", 1))
        line = self.verdict(0, "fuzz", "--ops", "cast", "--cases", 1)
        self.assertIn("in the 1 of its 441 combinations that the run reached", line)

    def test_a_kernel_that_gives_up_leaves_holes(self):
        self.kernel("calls.append(1); need(len(calls) < 8)", more="calls = []")
        self.assertIn("now declines", self.run_program(3, *RUN, "--jobs", 1))
        sweep = ("sweep", "--from", "f32", "--to", "f16", "--shard", "0/500")
        self.assertIn("holes", self.run_program(3, *sweep, "--backend", "kernel.py"))

    def test_missing_results_leave_holes(self):
        export = ("--ops", "copy", "--types", "f32", "--cases", 4, "--out", "inputs")
        self.run_program(0, "export", *export)
        for number, call in enumerate(sorted((self.folder / "inputs").glob("0*"))):
            self.run_program(3, "verify", "inputs")
            shutil.copy(call / "x.npy", call / "result.npy")
            self.assertEqual(np.load(call / "result.npy").dtype, np.float32, number)
        self.run_program(0, "verify", "inputs")

    def test_an_expectation_that_the_contract_rules_out_fails(self):
        tensors = {"x": tensor("f16", [2048]), "y": tensor("f16", [0.98095703125])}
        step = {"op": "scaled_add", "x": "x", "y": "y", "b": 1.01953125}
        loose = ("--backend", "reference", "--contract", "f32-arithmetic")
        for value, status in ((2050, 0), (2048, 0), (999, 1)):
            case = self.case(tensors, step, expect={"x": {"values": [value]}})
            self.run_program(status, "replay", case, *loose)
        case = self.case(tensors, step, step, expect={"x": {"values": [999]}})
        self.run_program(1, "replay", case, *loose)

    def test_coverage_is_what_the_kernel_was_handed(self):
        def layouts(backend):
            report = self.fuzz(0, backend, "--types", "f32", "--limits", "elements=5000", cases=200)
            (forms,) = (cell["coverage"] for cell in report["cells"])
            return {
                name for name, seen in zip(report["layouts"], forms["plain"]) if seen is not None
            }

        copy = "def copy(x): return x\n"
        strided = layouts(self.write("strided.py", copy))
        dense = layouts(self.write("dense.py", copy + "LIMITS = {'copy': {'strides': False}}"))
        self.assertLessEqual({"strided", "reversed", "transposed"}, strided)
        self.assertNotIn("overlapping", strided)
        self.assertEqual(dense, {"contiguous", "padded", "empty"})

    def test_the_cause_is_the_breach_of_the_contract(self):
        self.write(
            "kernel.py",
            """
            import numpy as np
            def scaled_add(x, y, b):
                if x.dtype != np.float16 or y.dtype != np.float16:
                    raise NotImplementedError
                return (x + np.float32(b) * y.astype(np.float32)).astype(np.float16)
            """,
        )
        (failure,) = self.fuzz(1, "kernel.py", "--contract", "ipu")["failures"]
        self.assertRegex(failure["cause"], "^overflows [^;]*infinity$")
        self.assertIn("rounds to f32 first", failure["full_cause"])

    def test_a_backend_that_does_not_start_leaves_no_earlier_report(self):
        run = ("report", "--backend", self.kernel(), "--cases", 5, "--out", "out")
        self.run_program(0, *run)
        self.assertEqual(
            json.loads((self.folder / "out/report.json").read_text())["verdict"], "conforms"
        )
        self.kernel(more="raise RuntimeError('no device')")
        self.run_program(3, *run)
        self.assertEqual(list((self.folder / "out").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
