"""Times the engine through its public API. docs/performance.md gives the method."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

import tables
from chart import chart
from measure import Measurements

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


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("group", nargs="?", choices=GROUPS, default="table")
    parser.add_argument("--only", default=".", metavar="REGEX", help="time only matching ops")
    parser.add_argument("--seed", type=int, default=1, help="draws the wide table's variations")
    parser.add_argument("--avx2", action="store_true", help="hold the engine and peers to AVX2")
    parser.add_argument("--json", action="store_true", help="print cells, in elements a second")
    arguments = parser.parse_args()
    os.environ["TILECHECK_BENCH_SEED"] = str(arguments.seed)
    if arguments.avx2:
        os.environ.update(AVX2_ONLY)

    measured = Measurements()
    measured.add_native(arguments.program, arguments.group, arguments.only)
    cells = list(measured.cells.values())
    if arguments.group == "table":
        measured.add_python_peers()
        picture = Path(arguments.program).with_name("ratios.svg")
        picture.write_text(chart(cells))
        print(f"The chart is {picture}", file=sys.stderr)
    if not arguments.json:
        print(GROUPS[arguments.group](cells), end="\n\n")
        print("; ".join(f"{name}: {version}" for name, version in measured.versions.items()))
        return
    entries = {
        id(cell): {
            "op": cell.op,
            "elements": cell.elements,
            "threads": cell.threads,
            "engine": cell.rates.get("engine"),
            "peers": cell.peers,
            "others": {
                who: rate for who, rate in cell.rates.items() if who not in {"engine", *cell.peers}
            },
        }
        for cell in cells
    }
    document = {"cells": [entries.pop(id(cell)) for cell in tables.compared(cells)]}
    print(json.dumps({**document, "chain": list(entries.values()), "versions": measured.versions}))


if __name__ == "__main__":
    main()
