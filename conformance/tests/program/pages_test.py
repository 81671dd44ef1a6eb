"""Follows the manual's pages as a reader would.

A block whose language is followed by a file name is that file or, for `diff`, an edit of it. In
a `console` block each `$ ` line is run, and must print what follows it; `...` stands for any text.
"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, ProgramTest

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class PagesTest(ProgramTest):
    def follow(self, page):
        for name in ("conformance", "corpus", "examples"):
            (self.folder / name).symlink_to(SOURCE / name)
        (self.folder / "build").symlink_to(BUILD)
        self.environment["PATH"] = f"{Path(sys.executable).parent}:{self.environment['PATH']}"
        blocks = BLOCK.findall((SOURCE / page).read_text())
        self.assertIn("console", [language for language, _, _ in blocks])
        for language, name, text in blocks:
            if language == "console":
                self.run_session(text)
            elif language == "diff":
                self.edit(self.folder / name, text)
            elif name:
                self.write(name, text)

    def edit(self, path, diff):
        old, new = ("".join(re.findall(rf"^[ {sign}](.*\n)", diff, re.MULTILINE)) for sign in "-+")
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def run_session(self, text):
        status = 0
        for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, expected = entry.partition("\n")
            done = subprocess.run(
                f"(exit {status}); {command}",
                shell=True,
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            status = done.returncode
            pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
            self.assertTrue(
                re.fullmatch(pattern, done.stdout, re.DOTALL), f"$ {command}\n{done.stdout}"
            )

    def test_readme(self):
        self.follow("README.md")

    def test_cases(self):
        self.follow("docs/cases.md")

    def test_checking(self):
        self.follow("docs/checking.md")

    def test_contracts(self):
        self.follow("docs/contracts.md")

    def test_tutorial(self):
        self.follow("docs/tutorial.md")

    def test_backends(self):
        self.follow("docs/backends.md")


if __name__ == "__main__":
    unittest.main()
