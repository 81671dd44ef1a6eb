"""Times the engine through its public API. docs/performance.md gives the method."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

import tables
from chart import chart
from measure import Cell, Measurements

GROUPS = {
    "table": tables.peer_table,
    "ops": tables.ops_table,
    "wide": tables.wide_table,
    "fixed": tables.fixed_table,
}
AVX2_ONLY = {
    "TILECHECK_BENCH_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
}


def entry_of(cell: Cell) -> dict[str, object]:
    others = {who: rate for who, rate in cell.rates.items() if who not in {"engine", *cell.peers}}
    return {
        "op": cell.op,
        "elements": cell.elements,
        "threads": cell.threads,
        "engine": cell.rates.get("engine"),
        "peers": cell.peers,
        "others": others,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("group", nargs="?", choices=GROUPS, default="table")
    parser.add_argument("--only", default=".", metavar="REGEX", help="time only matching ops")
    parser.add_argument("--seed", type=int, default=1, help="draws the wide table's variations")
    parser.add_argument("--rounds", type=int, default=1, help="keep the best of this many runs")
    parser.add_argument("--avx2", action="store_true", help="hold the engine and peers to AVX2")
    parser.add_argument("--json", action="store_true", help="print cells, in elements a second")
    arguments = parser.parse_args()
    os.environ["TILECHECK_BENCH_SEED"] = str(arguments.seed)
    if arguments.avx2:
        os.environ.update(AVX2_ONLY)

    measured = Measurements()
    for _ in range(max(arguments.rounds, 1)):
        measured.add_native(arguments.program, arguments.group, arguments.only)
        if arguments.group == "table":
            measured.add_python_peers()
    cells = list(measured.cells.values())
    if arguments.group == "table":
        picture = Path(arguments.program).with_name("ratios.svg")
        picture.write_text(chart(cells))
        print(f"The chart is {picture}", file=sys.stderr)
    if not arguments.json:
        print(GROUPS[arguments.group](cells), end="\n\n")
        print("; ".join(f"{name}: {version}" for name, version in measured.versions.items()))
        return
    compared = tables.compared(cells)
    document = {
        "cells": [entry_of(cell) for cell in compared],
        "chain": [entry_of(cell) for cell in cells if cell not in compared],
        "versions": measured.versions,
    }
    print(json.dumps(document))


if __name__ == "__main__":
    main()
