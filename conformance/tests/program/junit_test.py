"""junit.xml as Jenkins and GitLab read it."""

import unittest
from xml.etree import ElementTree

from harness import ProgramTest

# For each element: the attributes that we promise, the others that the schema of Jenkins' xUnit
# plugin (junit-10.xsd) allows and we may use, and the children that it allows.
MARKS = {"failure", "error", "skipped"}
COUNTS = {"name", "tests", "failures", "errors", "time"}
SCHEMA = {
    "testsuites": (COUNTS, set(), {"testsuite"}),
    "testsuite": (COUNTS, {"skipped", "timestamp", "hostname"}, {"testcase", "properties"}),
    "testcase": ({"name", "classname", "time"}, set(), MARKS),
    **{mark: ({"message"}, {"type"}, set()) for mark in MARKS},
}


class Junit(ProgramTest):
    def setUp(self):
        super().setUp()
        run = ("--backend", "mutant:tail-truncates", "--ops", "cast,add", "--seed", 3)
        self.record = self.report(1, "fuzz", *run, "--cases", 600, "--report", "out")
        self.root = ElementTree.parse(self.folder / "out/junit.xml").getroot()

    def test_it_keeps_to_jenkins_schema(self):
        for element in self.root.iter():
            required, optional, children = SCHEMA[element.tag]
            self.assertEqual(set(element.attrib) - optional, required, element.tag)
            self.assertLessEqual({child.tag for child in element}, children)
            self.assertRegex(element.get("time", "0.000"), r"^\d+\.\d{3}$")

    def test_counts_and_times_add_up(self):
        for suite in (self.root, *self.root):
            cases = list(suite.iter("testcase"))
            self.assertEqual(int(suite.get("tests")), len(cases))
            self.assertEqual(int(suite.get("failures")), len(list(suite.iter("failure"))))
            seconds = sum(float(case.get("time")) for case in cases)
            self.assertAlmostEqual(float(suite.get("time")), seconds, delta=0.001 * len(cases))
        seconds = sum(float(suite.get("time")) for suite in self.root)
        self.assertAlmostEqual(float(self.root.get("time")), seconds, delta=0.002)

    def test_a_failures_body_begins_with_its_cause(self):
        first_lines = {failure.text.splitlines()[0] for failure in self.root.iter("failure")}
        self.assertEqual(first_lines, {failure["cause"] for failure in self.record["failures"]})


if __name__ == "__main__":
    unittest.main()
