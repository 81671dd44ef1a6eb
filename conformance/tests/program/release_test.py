"""What release 0.1.0 wrote, and what was written for it, still works and gets the same verdicts."""

import json
import shutil
import unittest

from harness import FIXTURES, SOURCE, ProgramTest, causes

SAMPLES = SOURCE / "conformance/tests/data/release-0.1.0"
KERNELS = ("--backend", "kernels.py")
# This leaves out the slow large cases, and leaves diagnosis room to find a kernel's other paths.
MODEST = ("--limits", "elements=20000")


def combinations(entries):
    return sorted(" ".join([entry["op"], *entry["types"]]) for entry in entries)


def place(entry):
    return combinations(entry.get("cells", [entry]))


class ReleaseTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SAMPLES, self.folder, dirs_exist_ok=True)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def assert_all_known(self, report, file):
        """Each entry of the file excuses a failure, and there is no other failure."""
        self.assertEqual(report["verdict"], "known_failures")
        self.assertEqual(combinations(report["failures"]), combinations(self.read(file)["known"]))
        self.assertTrue(all(failure["known"] for failure in report["failures"]))
        self.assertEqual(report["fixed"], [])

    def test_saved_cases_fail_the_kernels_and_pass_the_reference(self):
        count = len(list(self.folder.glob("cases/*.json")))
        self.assertEqual(count, len(self.read("known.json")["known"]))
        self.assertEqual(
            self.report(0, "replay", "cases", "--backend", "reference")["cases"], count
        )
        self.assertEqual(len(self.report(1, "replay", "cases", *KERNELS)["failures"]), count)

    def test_known_failures_excuse_the_saved_cases(self):
        report = self.report(0, "replay", "cases", *KERNELS, "--known", "known.json")
        self.assert_all_known(report, "known.json")

    def test_known_failures_excuse_a_fresh_run(self):
        report = self.fuzz(0, "kernels.py", *MODEST, "--known", "known.json", cases=1500)
        self.assert_all_known(report, "known.json")

    def test_each_known_cause_excuses_only_itself(self):
        known = self.read("known.json")
        shifted = [entry["cause"] for entry in known["known"]]
        for entry, cause in zip(known["known"], shifted[1:] + shifted[:1]):
            entry["cause"] = cause
        self.write("shifted.json", json.dumps(known))
        report = self.report(1, "replay", "cases", *KERNELS, "--known", "shifted.json")
        self.assertEqual(causes({"failures": [f for f in report["failures"] if f["known"]]}), {})

    def test_a_probed_contract_allows_everything_but_the_exception(self):
        contract = ("--contract", "contract.json")
        for report in (
            self.report(1, "replay", "cases", *KERNELS, *contract),
            self.fuzz(1, "kernels.py", *MODEST, *contract, cases=600),
        ):
            self.assertEqual(combinations(report["failures"]), ["copy f32"])

    def test_an_export_is_judged_as_it_was(self):
        report = self.report(1, "verify", "export")
        self.assertEqual((report["cases"], report["elements"]), (3, 403))
        report = self.report(0, "verify", "export", "--known", "export-known.json")
        self.assert_all_known(report, "export-known.json")
        self.run_program(0, "verify", "export", "--contract", "contract.json")

    def test_shards_merge_as_they_did(self):
        then = self.read("merged/report.json")
        now = self.report(1, "merge", "shard-1", "shard-0", "--out", "now")
        for key in then.keys() - {"failures", "cells", "support"}:
            self.assertEqual(now[key], then[key], key)
        # A later release may add keys, and may reword a cause.
        for key in ("failures", "cells", "support"):
            self.assertEqual(len(now[key]), len(then[key]), key)
            # Ops may come in another order.
            now[key], then[key] = (sorted(run[key], key=place) for run in (now, then))
            for new, old in zip(now[key], then[key]):
                kept = old.keys() - {"cause", "file", "replay", "cells", "features"}
                self.assertEqual(place(new), place(old))
                self.assertCountEqual(new.get("features", []), old.get("features", []))
                self.assertEqual({k: new[k] for k in kept}, {k: old[k] for k in kept})
        self.run_program(1, "replay", "now/failures", *KERNELS)
        self.run_program(0, "merge", "shard-0", "shard-1", "--out", "now", "--known", "known.json")

    def test_a_fresh_run_does_not_differ_from_a_saved_report(self):
        run = ("--ops", "add,copy,scaled_add", *MODEST, "--report", "now")
        self.fuzz(1, "kernels.py", *run, cases=400)
        for newer in ("now", "merged"):
            self.assertIn(
                "0 new failures, 0 with a changed cause, 0 fixed, 5 as before",
                self.run_program(0, "diff", "whole", newer),
            )

    def test_known_failures_do_not_depend_on_today_s_wording(self):
        """Today's sentences are all replaced, so only the released ones' meanings can match."""
        run = ("fuzz", *KERNELS, *MODEST, "--seed", 1, "--cases", 1500)
        self.run_program(1, *run, "--report", "now")
        report = self.read("now/report.json")
        for failure in report["failures"]:
            if "departures" in failure:
                failure["cause"] = "put another way"
        self.assertGreater(sum(f["cause"] == "put another way" for f in report["failures"]), 15)
        self.write("now/report.json", json.dumps(report))
        self.run_program(0, "merge", "now", "--out", "again", "--known", "known.json")
        # A like cause that is not the listed one is not excused.
        text = (self.folder / "known.json").read_text()
        for old, new in (("mod 8", "mod 16"), ("form subtract", "form add"), ("at 2048", "at 256")):
            self.write("other.json", text.replace(old, new))
            self.run_program(1, "merge", "now", "--out", "again", "--known", "other.json")

    def test_saved_reports_are_compared(self):
        self.run_program(0, "compare", "whole", "merged", "--out", "both.html")
        page = (self.folder / "both.html").read_text()
        for cause in causes(self.read("whole/report.json")).values():
            self.assertIn(cause, page)

    def test_the_released_backends_still_conform(self):
        for backend, ops in [(FIXTURES / "released.so", 10), ("backends/exact.py", 16)]:
            with self.subTest(backend):
                report = self.fuzz(0, backend, "--limits", "elements=5000", cases=600)
                self.assertEqual(len({c["op"] for c in report["cells"] if c["cases"]}), ops)


if __name__ == "__main__":
    unittest.main()
