"""The reference against Berkeley TestFloat's vectors."""

import gzip
import os
import unittest
from pathlib import Path

from harness import ProgramTest

FOLDER = os.environ.get("TILECHECK_TESTFLOAT")


@unittest.skipUnless(FOLDER, "TILECHECK_TESTFLOAT names no folder of FUNCTION.txt.gz vectors")
class TestFloat(ProgramTest):
    def test_the_reference_accepts_every_vector(self):
        files = sorted(Path(FOLDER).glob("*.txt.gz"))
        self.assertTrue(files)
        for file in files:
            lines = gzip.decompress(file.read_bytes()).decode()
            report = self.report(
                0, "verify", "--testfloat", file.name.split(".")[0], "-", input=lines
            )
            self.assertEqual(report["elements"], len(lines.splitlines()), file.name)


if __name__ == "__main__":
    unittest.main()
