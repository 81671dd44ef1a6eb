import unittest

from harness import ProgramTest, findings

WIDENING = """
import numpy as np
LIMITS = {{"cast": "types=f16,f32 {limits}"}}
def cast(x, to):
    if not ({takes}):
        raise NotImplementedError("not this one")
    y = np.array(x.astype(to))
    y[x == {spoilt}] = 0
    return y
"""


class Sweep(ProgramTest):
    def test_counts_every_code(self):
        for source, count in (("f16", 65536), ("e4m3fn", 256), ("e2m1", 16), ("bool", 2)):
            report = self.report(0, "sweep", "--from", source, "--to", "bfloat16")
            self.assertEqual((report["elements"], report["failures"]), (count, []))

    def test_finds_one_wrong_code(self):
        report = self.report(
            1, "sweep", "--from", "f16", "--to", "e5m2", "--backend", "mutant:one-table-entry-wrong"
        )
        self.assertEqual(report["failures"][0]["element"]["inputs"][0]["bits"], "0xb2c7")

    def test_finds_one_wrong_code_inside_a_run_of_equal_results(self):
        # This shard has the one chunk that holds 0x7f800001.
        run = ("sweep", "--from", "f32", "--to", "bf16", "--shard", f"{0x7F800001 >> 18}/16384")
        self.assertIn(
            "1 of 262144 results",
            self.run_program(1, *run, "--backend", "mutant:low-payload-nan-is-infinity"),
        )
        self.run_program(0, *run)

    def test_counts_the_ties_of_a_binade(self):
        # From 1 up, 2^18 codes of f32 span 32 gaps of f16, and half of their midpoints round down.
        run = (
            "sweep",
            "--from",
            "f32",
            "--to",
            "f16",
            "--shard",
            f"{0x3F800000 >> 18}/16384",
            "--backend",
            "mutant:ties-away",
        )
        self.assertIn("16 of 262144 results", self.run_program(1, *run))

    def test_a_64_bit_source_is_checked_at_each_boundary_under_the_contract(self):
        run = ("sweep", "--from", "f64", "--to", "f16", "--backend", "mutant:twice-through-f32")
        self.assertEqual(
            self.report(1, *run)["failures"][0]["cause"], "rounds to f32 first, then to f16"
        )
        self.assertEqual(
            self.report(0, *run, "--contract", "f32-arithmetic")["elements"], 6 * 65536
        )

    def widening(self, limits="", takes="True", spoilt="np.nan"):
        backend = self.write("k.py", WIDENING.format(limits=limits, takes=takes, spoilt=spoilt))
        return ("sweep", "--from", "f16", "--to", "f32", "--backend", backend, "--jobs", 1)

    def test_pieces_keep_to_stated_and_learned_limits(self):
        for kernel, words in (
            ({"limits": "n=768"}, "n=768"),
            ({"limits": "elements=1000 finite"}, "elements=1000 finite"),
            ({"takes": "x.ndim == 2"}, "rank=2"),
        ):
            with self.subTest(words):
                self.assertIn(words, self.run_program(0, *self.widening(**kernel)))
                wrong = self.run_program(1, *self.widening(**kernel, spoilt=-65472))
                self.assertRegex(wrong, r"^1 of \d+ results are wrong")

    def test_a_hole_has_its_reason(self):
        text = self.run_program(3, *self.widening(takes="not (x == 12344).any()"))
        self.assertIn("pieces got no result (not this one)", text)

    def test_pairs(self):
        run = (
            "sweep",
            "--op",
            "scaled_add",
            "--type",
            "f16",
            "--b",
            "1.01953125",
            "--shard",
            "2048/8192",
        )
        self.assertEqual(self.report(0, *run)["elements"], 8 * 65536)
        self.run_program(1, *run, "--backend", "mutant:sum-through-f32")
        self.assertEqual(
            self.report(0, "sweep", "--op", "multiply", "--type", "i8")["elements"], 65536
        )

    def test_merged_shards_equal_the_whole(self):
        run = ("sweep", "--from", "f64", "--to", "f16", "--backend", "mutant:twice-through-f32")
        for index in range(2):
            self.run_program(1, *run, "--shard", f"{index}/2", "--report", f"part{index}")
        merged = self.report(1, "merge", "part0", "part1", "--out", "merged")
        self.assertEqual(findings(merged), findings(self.report(1, *run)))


if __name__ == "__main__":
    unittest.main()
