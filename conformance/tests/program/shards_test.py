import os
import shlex
import shutil
import unittest

from harness import BUILD, ProgramTest, findings

RUN = ("--backend", "mutant:tail-truncates", "--seed", "3", "--cases", "1500")


def array_task(task, first, last, count, step=1):
    """What Slurm sets in the batch script of one task of an array."""
    array = {"ID": task, "MIN": first, "MAX": last, "COUNT": count, "STEP": step}
    return {"SLURM_PROCID": 0} | {f"SLURM_ARRAY_TASK_{key}": n for key, n in array.items()}


def srun_task(rank, count):
    return {"SLURM_PROCID": rank, "SLURM_NTASKS": count, "SLURM_STEP_NUM_TASKS": count}


class Shards(ProgramTest):
    def setUp(self):
        super().setUp()
        # The tests themselves may be run by a launcher.
        self.environment = self.unlaunched = {
            key: value
            for key, value in self.environment.items()
            if not key.startswith(("SLURM_", "OMPI_COMM_", "PMI_", "PMIX_"))
        }

    def launch(self, variables):
        self.environment = self.unlaunched | {key: str(n) for key, n in variables.items()}

    def test_each_launcher_gives_its_shard(self):
        for flag, variables, expected in [
            ("auto", array_task(2, 0, 3, 4), (2, 4)),
            ("auto", array_task(2, 1, 4, 4), (1, 4)),
            ("auto", array_task(5, 1, 7, 4, step=2), (2, 4)),
            ("auto/16", array_task(2, 2, 2, 1), (2, 16)),
            ("auto/1-16%4", array_task(16, 2, 16, 2), (15, 16)),
            ("auto/0-30:2", array_task(4, 4, 4, 1), (2, 16)),
            ("auto/1,3,8-9", array_task(8, 1, 9, 4), (2, 4)),
            ("auto", array_task(2, 0, 3, 4) | srun_task(1, 3), (7, 12)),
            ("auto/4", array_task(2, 2, 2, 1) | srun_task(1, 3), (7, 12)),
            ("auto", array_task(2, 0, 3, 4) | {"SLURM_NTASKS": 3}, (2, 4)),
            ("auto", array_task(1, 0, 1, 2) | {"PMI_RANK": 2, "PMI_SIZE": 3}, (5, 6)),
            ("auto", srun_task(1, 3), (1, 3)),
            ("auto", srun_task(0, 2) | {"PMI_RANK": 3, "PMI_SIZE": 8}, (3, 8)),
            ("auto", srun_task(1, 3) | {"PMIX_RANK": 1}, (1, 3)),
            ("auto/8", {"PMIX_RANK": 3}, (3, 8)),
        ]:
            with self.subTest(flag=flag, **variables):
                self.launch(variables)
                run = ("--backend", "reference", "--ops", "copy", "--cases", 400)
                shard = self.report(0, "fuzz", *run, "--shard", flag)["shard"]
                self.assertEqual((shard["index"], shard["count"]), expected)

    def test_what_cannot_be_known_is_refused(self):
        for flag, variables, message in [
            ("auto", array_task(2, 2, 2, 1), "--shard auto/0-15"),
            ("auto", array_task(0, 0, 0, 1), "retry"),
            ("auto", array_task(2, 2, 3, 2), "retry"),
            ("auto", array_task(1, 1, 8, 3), "auto/1,3,8"),
            ("auto", {"PMIX_RANK": 3}, "auto/N"),
            ("auto", {"PMI_RANK": "x", "PMI_SIZE": 2}, "PMI_RANK"),
            ("auto", {}, "MPI or Slurm"),
            ("auto/16", array_task(16, 1, 16, 16), "from 0 to 15"),
            ("auto/2", {"PMIX_RANK": 3}, "0 <= I < N"),
            *(
                (f"auto/{bad}", array_task(0, 0, 1, 2), "after auto/")
                for bad in ("", "0", "3-1", "0-3:0", "0,", "0-4000000000")
            ),
        ]:
            with self.subTest(flag=flag, **variables):
                self.launch(variables)
                self.assert_refused(2, message, "report", *RUN, "--shard", flag, "--out", "parts")
                self.assertFalse((self.folder / "parts").exists())

    def test_merged_reports_equal_the_whole(self):
        for index in range(3):
            self.launch(array_task(index + 1, 1, 3, 3))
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
