"""The fixed interface: output, exit statuses and errors."""

import json
import resource
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree

import numpy
from harness import BUILD, SOURCE, ProgramTest

ROUNDS_ONCE = SOURCE / "corpus/scaled_add/f16-rounds-once.json"


def cast_case(x):
    return {"tensors": {"x": x}, "program": [{"op": "cast", "x": "x", "out": "x"}]}


class Eval(ProgramTest):
    def test_prints_every_tensor(self):
        for backend in ("reference", "engine"):
            tensors = self.report(0, "eval", ROUNDS_ONCE, "--backend", backend)["tensors"]
            self.assertEqual(
                tensors["x"], {"type": "f16", "shape": [1], "bits": ["0x6801"], "values": ["2050"]}
            )
            self.assertEqual(tensors["y"]["values"], ["0.98095703125"])

    def test_explains_each_rounding_step(self):
        text = self.run_program(0, "eval", ROUNDS_ONCE, "--explain", "--contract", "f32-arithmetic")
        self.assertRegex(
            text,
            r"exact +2049\.0001163482666\n +neighbour below +0x6800 +2048\n"
            r" +neighbour above +0x6801",
        )
        self.assertRegex(text, r"result rounded to f32 +2049\n +stored as f16 +0x6800")
        self.assertIn("scale b rounded to f16", text)

    def test_reads_npy_files_that_numpy_wrote(self):
        numpy.save(
            self.folder / "x.npy", numpy.asfortranarray([[1, 2, 3], [4, 5, -0.0]]).astype(">f2")
        )
        x = self.report(0, "eval", self.case(**cast_case({"npy": "x.npy"})))["tensors"]["x"]
        self.assertEqual(
            (x["type"], x["shape"], x["values"]), ("f16", [2, 3], ["1", "2", "3", "4", "5", "-0"])
        )

    def test_a_refused_program_is_bad_input(self):
        self.assert_refused(
            2,
            "histogram.order: levels: required",
            "eval",
            SOURCE / "corpus/refusals/histogram.order.json",
        )


class Usage(ProgramTest):
    def test_report_writes_three_files(self):
        self.run_program(0, "report", "--cases", 300)
        folder = self.folder / "tilecheck-report"
        self.assertEqual(
            sorted(path.name for path in folder.iterdir()),
            ["junit.xml", "report.html", "report.json"],
        )
        self.assertGreater(json.loads((folder / "report.json").read_text())["cases"], 390)
        self.assertEqual(ElementTree.parse(folder / "junit.xml").getroot().get("failures"), "0")

    def test_a_wrong_expectation_fails(self):
        case = json.loads(ROUNDS_ONCE.read_text()) | {"expect": {"x": {"values": [2048]}}}
        self.run_program(1, "replay", self.case(**case))

    def test_checking_nothing_is_not_a_pass(self):
        self.run_program(3, "fuzz", "--cases", 0)
        self.run_program(3, "replay", ".")

    def test_bad_usage_says_what_to_do(self):
        for arguments, hint in (
            (["fuz"], 'did you mean "fuzz"?'),
            (["fuzz", "--ops", "cast,histogam"], 'did you mean "histogram"?'),
            (["fuzz", "--seed", "-1"], "whole number"),
            (["fuzz", "--shard", "2/2"], "0 <= I < N"),
            (["fuzz", "--contract", "ipv"], 'did you mean "ipu"?'),
            (["fuzz", "--instruction-set", "MMX"], "unknown instruction set"),
            (["fuzz", "--out", "/proc/failures"], "cannot write"),
            (["replay", "g0:cast,f32,f16:single:0:0:1"], "generator version"),
            (["replay", "42"], "fuzz --seed"),
            (["replay", "absent.json"], "absent.json: cannot read"),
            (["sweep", "--from", "f64", "--to", "i64"], "up to 32 bits"),
        ):
            self.assert_refused(2, hint, *arguments)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run(
                [BUILD / "tilecheck", "eval", ROUNDS_ONCE],
                stdout=full,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
        self.assertEqual(
            (result.returncode, result.stderr), (2, "tilecheck: cannot write to standard output\n")
        )

    def test_limits_hold_under_a_memory_cap(self):
        def cap():
            if (
                "fsanitize" not in (BUILD / "build.ninja").read_text()
            ):  # Sanitizers reserve terabytes.
                resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

        big = {"type": "f64", "shape": [1 << 28]}
        for case, limit in (
            (cast_case({"type": "f32", "shape": [1 << 40]}), "268435456 elements"),
            (cast_case({"type": "f32", "shape": [1 << 32, 1 << 32]}), "268435456 elements"),
            ({"tensors": {"a": big, "b": big, "c": big}, "program": []}, "4294967296 bytes"),
            (
                {"tensors": {}, "program": [{"op": "repeat", "n": 1 << 63, "body": []}]},
                "16777216 turns",
            ),
        ):
            self.assert_refused(2, limit, "eval", self.case(**case), preexec_fn=cap)

    def test_printed_commands_survive_the_shell(self):
        odd = "it's $(touch gotcha) here"
        report = self.report(
            1, "fuzz", "--backend", "mutant:truncates", "--ops", "cast", "--cases", 50, "--out", odd
        )
        self.shell(1, report["failures"][0]["replay"])
        self.assertFalse((self.folder / "gotcha").exists())


if __name__ == "__main__":
    unittest.main()
