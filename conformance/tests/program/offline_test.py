"""export and verify, with NumPy as the device."""

import json
import shutil
import sys
import unittest

import numpy as np
from harness import SOURCE, ProgramTest, causes, tensor

sys.path.append(str(SOURCE / "examples/backends"))
import exact

MATRICES = {"x": tensor("f32", [[1, 2, 3], [4, 5, 6]]), "out": tensor("f16", [0], shape=[2, 3])}
CAST = {"op": "cast", "x": "x", "out": "out"}


class OfflineTest(ProgramTest):
    def export(self, *arguments):
        self.run_program(0, "export", "--out", "inputs", *arguments)
        return json.loads((self.folder / "inputs/manifest.json").read_text())["calls"]

    def path(self, entry):
        return self.folder / "inputs" / entry["file"]

    def test_right_results_pass(self):
        calls = self.export(
            *("--ops", "multiply,scaled_add,fill", "--types", "f32,f16", "--cases", 80),
            *("--features", "a,subtract,tolerance,overflow_saturate"),
        )
        for call in calls:
            given = {name: np.load(self.path(entry)) for name, entry in call["inputs"].items()}
            for name, value in call["parameters"].items():
                given[name] = value if name in ("form", "overflow") else float(value)
            shape, to = call["result"]["shape"], np.dtype("float" + call["result"]["type"][1:])
            with np.errstate(all="ignore"):
                if call["op"] == "multiply":
                    x, y = (np.resize(given.pop(name), shape) for name in "xy")
                    result = exact.multiply(x, y, to, **given)
                elif call["op"] == "fill":
                    result = exact.fill(shape, to, scale=0, **given)
                else:
                    scales = {"y_scale": 0, "a_scale": 0, "b_scale": 0}
                    result = exact.scaled_add(tensor_scalars=False, **scales, **given)
            np.save(self.path(call["result"]), result)
        self.assertEqual(self.report(0, "verify", "inputs")["cases"], 80)

    def test_wrong_results_get_a_cause_and_a_case_to_export_again(self):
        for call in self.export("--ops", "cast", "--types", "f64,f16", "--cases", 60):
            if (call["inputs"]["x"]["type"], call["result"]["type"]) == ("f64", "f16"):
                with np.errstate(all="ignore"):
                    twice = np.load(self.path(call["inputs"]["x"])).astype("f4").astype("f2")
                np.save(self.path(call["result"]), twice)
        report = self.report(1, "verify", "inputs/manifest.json", "--report", "report")
        self.assertEqual(causes(report), {"cast f64 f16": "rounds to f32 first, then to f16"})
        self.assertEqual(report["cases"] + report["unsupported"], 60)
        self.assertTrue((self.folder / "report/report.html").exists())
        self.assertEqual(
            self.report(0, "export", report["failures"][0]["file"], "--out", "again")["calls"], 1
        )
        self.report(
            0,
            "verify",
            "inputs",
            "--contract",
            self.write(
                "twice.json",
                '{"extends": "exact", "clauses": [{"ops": ["cast"], "allow": {"via": "f32"}}]}',
            ),
        )

    def test_every_op_can_be_read_back_and_no_result_is_no_pass(self):
        self.assertEqual(len({call["op"] for call in self.export("--cases", 60)}), 16)
        self.assertEqual(self.report(3, "verify", "inputs")["unsupported"], 60)

    def test_an_op_without_results_is_no_pass_and_the_size_gap_is_named(self):
        narrow = ("--types", "f32", "--limits", "elements=100", "--cases", 8)
        for call in self.export("--ops", "copy,add", *narrow):
            if call["op"] == "copy":
                shutil.copy(self.path(call["inputs"]["x"]), self.path(call["result"]))
        text = self.run_program(3, "verify", "inputs")
        self.assertIn("add was never checked", text)
        self.assertIn("no case past 2^24 elements for copy", text)

    def test_a_program_is_exported_with_the_inputs_of_each_step(self):
        body = [{"op": "add", "x": "x", "y": "x", "out": "x"}]
        calls = self.export(
            self.case({"x": tensor("i32", [3])}, {"op": "repeat", "n": 3, "body": body})
        )
        self.assertEqual([np.load(self.path(c["inputs"]["y"]))[0] for c in calls], [3, 6, 12])

    def test_a_result_reads_in_any_order_but_must_fit_the_manifest(self):
        (call,) = self.export(self.case(MATRICES, CAST))
        right = np.arange(1, 7, dtype="f2").reshape(2, 3)
        np.save(self.path(call["result"]), np.asfortranarray(right.astype(">f2")))
        manifest = self.folder / "inputs/manifest.json"
        manifest.write_bytes(manifest.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
        self.report(0, "verify", "inputs")
        for wrong in (right.T, right.astype("f4")):
            np.save(self.path(call["result"]), wrong)
            self.assertIn(
                "wrong shape, type", causes(self.report(1, "verify", "inputs"))["cast f32 f16"]
            )

    def test_bad_input_is_refused(self):
        (call,) = self.export(self.case(MATRICES, CAST))
        self.assert_refused(2, "a new or empty folder", "export", "--out", "inputs")
        self.assert_refused(2, "--types", "export", "--out", "x", "--ops", "add", "--types", "bool")
        np.save(self.path(call["inputs"]["x"]), np.zeros((2, 3), "f4"))
        self.assert_refused(2, "those that were exported", "verify", "inputs")
        for change, message in [
            (
                {"result": {**call["result"], "file": "../case.json"}},
                "inside the manifest's folder",
            ),
            ({"parameters": {"overflw": "nan"}}, "overflow"),
            ({"inputs": {}}, '"x"'),
        ]:
            self.write("inputs/manifest.json", json.dumps({"calls": [{**call, **change}]}))
            self.assert_refused(2, message, "verify", "inputs")

    def test_testfloat_lines_are_judged(self):
        # 2048 + 1.0195 * 0.981 is just above the midpoint 2049; 1 * 1 + 1 is 2.
        lines = "3C14 3BD9 6800 6801 01\r\n\r\n3c00 3c00 3c00 4000 00\r\n"
        path = self.folder / "lines.txt"
        path.write_bytes(lines.encode("utf-8-sig"))
        command = ("verify", "--testfloat", "f16_mulAdd", path)
        self.assertEqual(self.report(0, *command)["elements"], 2)
        path.write_text("3C14 0000 0000 0000 00\n" + lines.replace("6801", "6800"))
        (failure,) = self.report(1, *command)["failures"]
        self.assertEqual(self.saved_case(failure)["tensors"]["x"]["shape"], [1])
        self.assertEqual(failure["element"]["expected"]["bits"], "0x6801")
        self.assert_refused(2, "lines.txt:1: f16_add", "verify", "--testfloat", "f16_add", path)
        self.assert_refused(2, "f16_mulAdd", "verify", "--testfloat", "f16_muladd", path)


if __name__ == "__main__":
    unittest.main()
