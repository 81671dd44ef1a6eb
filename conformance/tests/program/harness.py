"""Runs the program in a scratch folder, on the Python that runs the tests."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("TILECHECK_BUILD", SOURCE / "build"))
FIXTURES = BUILD / "conformance/tests/program"


def tensor(type_name, values, **keys):
    return {"type": type_name, "values": values, **keys}


def view(name, *transforms):
    return {"tensor": name, "view": list(transforms)}


def part(name, begin, end, step=1):
    return view(name, {"slice": {"axis": 0, "begin": begin, "end": end, "step": step}})


def causes(report):
    return {" ".join([f["op"], *f["types"]]): f["cause"] for f in report["failures"]}


def findings(report):
    """What a run found, less where and when it ran."""
    keys = ("op", "types", "cause", "seed", "message", "element")
    failures = [{key: failure[key] for key in keys} for failure in report["failures"]]
    return report["cases"], report["elements"], report["cells"], failures


class ProgramTest(unittest.TestCase):
    program = BUILD / "tilecheck"

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="tile check's ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = {**os.environ, "TILECHECK_PYTHON": sys.executable}
        # A sanitizer would otherwise turn the crashes under test into exits.
        for sanitizer in ("ASAN", "UBSAN", "TSAN"):
            key = f"{sanitizer}_OPTIONS"
            self.environment[key] = self.environment.get(key, "") + ":handle_segv=0"

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text))
        return name

    def case(self, tensors, *program, **keys):
        return self.write("case.json", json.dumps({"tensors": tensors, "program": program, **keys}))

    def start(self, *arguments, **keys):
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **keys,
        )

    def run_program(self, status, *arguments, input=None, **keys):
        """Gives stdout, and leaves stderr in self.errors."""
        process = self.start(*arguments, stdin=subprocess.PIPE, **keys)
        output, self.errors = process.communicate(input)
        self.assertEqual(process.returncode, status, output[-3000:] + self.errors)
        return output

    def shell(self, status, command):
        done = subprocess.run(
            command, shell=True, cwd=self.folder, env=self.environment, capture_output=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)

    def report(self, status, *arguments, **keys):
        return json.loads(self.run_program(status, *arguments, "--json", **keys))

    def fuzz(self, status, backend, *arguments, cases=60):
        return self.report(
            status, "fuzz", "--backend", backend, "--seed", 1, "--cases", cases, *arguments
        )

    def assert_refused(self, status, message, *arguments, **keys):
        self.run_program(status, *arguments, **keys)
        self.assertIn(message, self.errors)

    def saved_case(self, failure):
        return json.loads((self.folder / failure["file"]).read_text())
