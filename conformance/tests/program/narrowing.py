"""Kernels that narrow f32 to f16, each with a body of the test's own."""

import textwrap

from harness import ProgramTest

NARROWING = """
import os, pathlib, signal, time
import numpy as np

def need(condition, why=""):
    if not condition:
        raise NotImplementedError(why)

def cast(x, to{parameters}):
    need(x.dtype == np.float32 and to == np.float16)
    y = np.array(x.astype(to))
{body}
    return y
"""


class NarrowingTest(ProgramTest):
    def kernel(self, body="", parameters="", more=""):
        """The body may change the right result, y."""
        body = textwrap.indent(textwrap.dedent(body), "    ")
        text = NARROWING.format(body=body, parameters=parameters) + textwrap.dedent(more)
        return self.write("kernel.py", text)

    def verdict(self, status, *arguments):
        """The last line of what a command prints."""
        return self.run_program(status, *arguments).splitlines()[-1]

    def gaps(self, report):
        return "\n".join(f"{gap['kind']}: {gap['text']}" for gap in report.get("gaps", []))
