import unittest

from harness import ProgramTest, findings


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
