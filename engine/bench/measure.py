"""Runs the native benchmark and the Python peers, and gathers their best rates into cells."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

NATIVE_PEERS = ("Eigen", "OpenBLAS")
PYTHON_PEERS = ("PyTorch", "JAX", "NumPy")


@dataclass
class Cell:
    """Rates are in elements a second, by contender: the engine, a peer, a limit or a variation."""

    op: str
    elements: int
    threads: int
    rates: dict[str, float] = field(default_factory=dict)

    def offer(self, who: str, rate: float) -> None:
        self.rates[who] = max(rate, self.rates.get(who, 0))

    @property
    def engine(self) -> float:
        return self.rates["engine"]

    @property
    def peers(self) -> dict[str, float]:
        return {who: self.rates[who] for who in NATIVE_PEERS + PYTHON_PEERS if who in self.rates}

    @property
    def ratio(self) -> float:
        return self.engine / max(self.peers.values())

    @property
    def limit(self) -> float | None:
        return max((r for who, r in self.rates.items() if who.startswith("limit")), default=None)


class Measurements:
    def __init__(self) -> None:
        self.cells: dict[tuple[str, int, int], Cell] = {}
        self.versions: dict[str, str] = {}

    def add_native(self, program: str, group: str, only: str) -> None:
        """The best mean of five batches of at least 5 ms, as for the Python peers."""
        document = json.loads(
            output_of(
                program,
                f"--benchmark_filter=^{group}/[^/]*({only})",
                "--benchmark_format=json",
                "--benchmark_min_time=0.005",
                "--benchmark_repetitions=5",
            )
            or sys.exit(f"no benchmark of the group {group} matches {only}")
        )
        self.versions["engine"] = document["context"]["instruction_set"]
        self.versions["native peers"] = document["context"]["peers"]
        for run in document["benchmarks"]:
            if run.get("error_occurred"):
                sys.exit(f"{run['name']}: {run['error_message']}")
            if run["run_type"] == "iteration":
                _, op, elements, threads, who = run["run_name"].split("/")[:5]
                key = (op, int(elements), int(threads))
                rate = run.get("items_per_second") or key[1] / (run["real_time"] * 1e-9)
                self.cells.setdefault(key, Cell(*key)).offer(who, rate)

    def add_python_peers(self) -> None:
        script = str(Path(__file__).with_name("python_peers.py"))
        for peer in PYTHON_PEERS:
            for threads in sorted({threads for _, _, threads in self.cells}):
                print(f"Timing {peer}, threads: {threads}", file=sys.stderr)
                wanted = [
                    (op, elements)
                    for op, elements, count in self.cells
                    if count == threads and "unfused" not in op
                ]
                answer = json.loads(
                    output_of(sys.executable, script, peer, str(threads), json.dumps(wanted))
                )
                self.versions[peer] = answer["version"]
                for timing in answer["timings"]:
                    # A peer that is faster on fewer threads would be run on fewer.
                    for (op, elements, count), cell in self.cells.items():
                        if (op, elements) == (
                            timing["op"],
                            timing["elements"],
                        ) and count >= threads:
                            cell.offer(peer, timing["rate"])


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
