#!/usr/bin/env bash
# Records how these samples were made: make.sh PREFIX, where release 0.1.0 is installed in PREFIX.
# Only that release may write them. A status of 1 is a verdict, which the kernels are meant to get.
set -euo pipefail
cd "$(dirname "$0")"
prefix=$1
python=${TILECHECK_PYTHON:-python3}
release() { PATH="$prefix/bin:$PATH" tilecheck "$@" > /dev/null || [[ $? == 1 ]]; }
run=(--backend kernels.py --seed 1 --jobs 1)
some=(--ops "add,copy,scaled_add" --cases 150)

rm -rf cases export backends whole shard-0 shard-1 merged
mkdir backends
cp "$prefix/include/tilecheck_backend.h" backends
cp "$prefix"/share/doc/tilecheck/examples/backends/{exact.c,exact.py,exact_rounding.py} backends
release fuzz "${run[@]}" --cases 1500 --out cases --write-known known.json
release probe "${run[@]}" --cases 1500 --out contract.json

release fuzz "${run[@]}" "${some[@]}" --report whole
release fuzz "${run[@]}" "${some[@]}" --report shard-0 --shard 0/2
release fuzz "${run[@]}" "${some[@]}" --report shard-1 --shard 1/2
release merge shard-0 shard-1 --out merged

# A generated export is large, and a shrunk case has too few results for a cause to be named.
"$python" - > long.json <<'PYTHON'
import json
def ramp(type_name, start, step):
    return {"type": type_name, "values": [start + i * step for i in range(200)]}
tensors = {"x": ramp("f32", 1, 0.37), "y": ramp("f32", -9, 0.113), "half": ramp("f16", 0, 0),
           "near_ties": ramp("f64", 2049 + 2**-20, 2), "levels": {"type": "f32", "values": [2, 30]},
           "counts": {"type": "u32", "shape": [3]}}
print(json.dumps({"tensors": tensors, "program": [
    {"op": "cast", "x": "near_ties", "out": "half"},
    {"op": "histogram", "x": "x", "levels": "levels", "out": "counts"},
    {"op": "scaled_add", "x": "x", "y": "y", "b": 0.3}]}))
PYTHON
release export --out export long.json
"$python" -B - <<'PYTHON'
import inspect, json, os
import numpy as np
import kernels

os.chdir("export")
for call in json.load(open("manifest.json"))["calls"]:
    to = np.dtype(call["result"]["type"].replace("f", "float").replace("u", "uint"))
    given = {name: np.load(operand["file"]) for name, operand in call["inputs"].items()}
    given |= {**call["parameters"], "to": to, "out": np.zeros(call["result"]["shape"], to)}
    kernel = getattr(kernels, call["op"])
    result = kernel(*(given[name] for name in inspect.signature(kernel).parameters))
    np.save(call["result"]["file"], np.asarray(result, to))
PYTHON
release verify export --write-known export-known.json

sed -i "s|$(pwd -P)/||g" ./*/report.json  # An exception's traceback names the kernels' folder.
rm -rf long.json tilecheck-failures merged/failures ./*/report.html ./*/junit.xml
