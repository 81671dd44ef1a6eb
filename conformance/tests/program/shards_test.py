import os
import shlex
import shutil
import unittest

from harness import BUILD, ProgramTest, findings

RUN = ("--backend", "mutant:tail-truncates", "--seed", "3", "--cases", "1500")


class Shards(ProgramTest):
    def test_merged_reports_equal_the_whole(self):
        for index in range(3):
            task = {
                "SLURM_ARRAY_TASK_ID": str(index + 1),
                "SLURM_ARRAY_TASK_MIN": "1",
                "SLURM_ARRAY_TASK_COUNT": "3",
            }
            self.environment |= task
            self.start("report", *RUN, "--shard", "auto", "--out", "parts").communicate()
        parts = [f"parts/shard-{index}" for index in range(3)]
        merged = self.report(1, "merge", *parts, "--out", "merged")
        self.assertEqual(findings(merged), findings(self.report(1, "report", *RUN)))
        self.assert_refused(2, "missing", "merge", *parts[:2], "--out", "merged")

    @unittest.skipUnless(shutil.which("mpirun"), "Open MPI is not installed")
    def test_under_mpirun(self):
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        # mpirun would end the other ranks when one finds a failure.
        rank = shlex.join(
            [str(BUILD / "tilecheck"), "fuzz", *RUN, "--shard", "auto", "--report", "parts"]
        )
        self.shell(
            0,
            shlex.join(
                ["mpirun", *as_root, "--oversubscribe", "-n", "2", "sh", "-c", rank + "; true"]
            ),
        )
        merged = self.report(1, "merge", "parts/shard-0", "parts/shard-1", "--out", "merged")
        self.assertEqual(findings(merged), findings(self.report(1, "fuzz", *RUN)))


if __name__ == "__main__":
    unittest.main()
