"""Prints the checker's rates, as multiples of an MPFR loop's in the same run."""

import json
import subprocess
import sys
import time
from typing import Any

RUNS = (
    ("cast", "fuzz --ops cast --time 10"),
    ("scaled_add", "fuzz --ops scaled_add --time 10"),
    ("cast", "sweep --from f32 --to f16"),
    ("cast", "sweep --from f32 --to bf16"),
    ("cast", "sweep --from f32 --to e4m3fn"),
)


def timed(command: list[str]) -> tuple[Any, float]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output), time.perf_counter() - start


def main(program: str, mpfr_loop: str) -> None:
    yardstick, _ = timed([mpfr_loop])
    for op, rate in yardstick.items():
        print(f"{'MPFR loop, ' + op:<34}{rate / 1e6:8.1f} M/s")
    for op, arguments in RUNS:
        report, seconds = timed([program, *arguments.split(), "--json"])
        rate = report["elements"] / seconds
        cases = report["cases"] / seconds
        speed = f"{rate / 1e6:8.1f} M/s {rate / yardstick[op]:6.1f}x"
        print(f"{arguments:<34}{speed} {cases:6.0f} cases/s {seconds:5.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
