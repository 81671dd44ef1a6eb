"""Times one Python peer on the table's cells, and prints the timings as JSON.

Each peer and thread count has a process of its own, so that no idle thread pool spins beside
another. The fastest of a peer's ways counts. Outputs are aligned and preallocated, except those of
the histograms and of NumPy's select, which take no output.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

A, B = 0.3, 0.7
PERIOD = 1 << 18
DTYPES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "e4m3fn": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "e4m3fnuz": "float8_e4m3fnuz",
    "i8": "int8",
    "bool": "bool",
}
Run = Callable[[], object]


@dataclass
class Cell:
    """A workload of the native benchmark: its kind, and its arrays in slot order."""

    kind: str
    arrays: list[Any]


def normal(name: str, shape: tuple[int, ...], seed: int) -> Any:
    dtype = np.dtype(getattr(ml_dtypes, DTYPES[name], DTYPES[name]))
    count = int(np.prod(shape))
    values = np.random.default_rng(seed).standard_normal(min(count, PERIOD))
    period = (values > 0 if name == "bool" else values).astype(dtype)
    raw = np.empty(count * dtype.itemsize + 64, np.uint8)
    array = raw[-raw.ctypes.data % 64 :][: count * dtype.itemsize].view(dtype)
    for at in range(0, count, PERIOD):
        array[at : at + PERIOD] = period[: count - at]
    return array.reshape(shape)


def make_cell(op: str, n: int) -> Cell:
    types = [word for word in re.findall(r"\w+", op) if word in DTYPES]

    def arrays(*names: str) -> list[Any]:
        return [normal(name, (n,), seed) for seed, name in enumerate(names)]

    if op == "chain":
        return Cell("chain", arrays("f16", "f32", "bf16"))
    if "->" in op:
        return Cell("cast", arrays(*types))
    if "transposed" in op:
        rows = 1 << (n.bit_length() - 1) // 2
        return Cell(
            "transposed", [normal("f32", (rows, n // rows), 0), normal("f32", (n // rows, rows), 1)]
        )
    if "b*" in op:
        return Cell("two_scales" if "a*x" in op else "one_scale", arrays(types[0], types[-1]))
    if op.startswith(("clamp", "select")):
        return Cell(op.split()[0], arrays("f32", "f32", "bool", "f32"))
    length = int(re.findall(r" (\d+)", op)[0])
    vector = normal(types[0], (length,), 1)
    if op.startswith("bias"):
        return Cell("bias", [normal(types[0], (n // length, length), 0), vector])
    return Cell("histogram", [*arrays(types[0]), np.sort(vector)])


def numpy_runs(cell: Cell) -> Iterator[Run]:
    x, y = cell.arrays[:2]
    out = cell.arrays[-1]
    if cell.kind == "cast":
        yield lambda: np.copyto(y, x, casting="unsafe")
    elif cell.kind in ("one_scale", "two_scales", "transposed"):
        term, a, b = np.empty_like(x), x.dtype.type(A), x.dtype.type(B)
        source = y.T if cell.kind == "transposed" else y

        def scaled_add() -> None:
            if cell.kind == "two_scales":
                np.multiply(x, a, out=x)
            np.add(x, np.multiply(source, b, out=term), out=x)

        yield scaled_add
    elif cell.kind == "histogram":
        edges = np.concatenate([[-np.inf], y, [np.inf]]).astype(np.float32)
        yield lambda: np.histogram(x.astype(np.float32, copy=False), edges)
    elif cell.kind == "bias":
        yield lambda: np.add(x, y, out=x)
    elif cell.kind == "clamp":
        yield lambda: np.clip(x, np.float32(-1), np.float32(1), out=out)
    elif cell.kind == "select":
        yield lambda: np.where(cell.arrays[2], x, y)


def torch_runs(cell: Cell) -> Iterator[Run]:
    import torch

    tensors = [
        torch.from_numpy(array.view(np.uint8)).view(getattr(torch, array.dtype.name))
        for array in cell.arrays
    ]
    x, y = tensors[:2]
    if cell.kind == "cast":
        yield lambda: y.copy_(x)
    elif cell.kind in ("one_scale", "transposed"):
        source = y.T if cell.kind == "transposed" else y
        yield lambda: x.add_(source, alpha=B)
    elif cell.kind == "two_scales":
        yield lambda: x.mul_(A).add_(y, alpha=B)
    elif cell.kind == "histogram":
        edges = torch.cat([torch.tensor([-1e30]), y.float(), torch.tensor([1e30])])
        yield lambda: torch.histogram(x.float(), edges)
    elif cell.kind == "bias":
        yield lambda: x.add_(y)
    elif cell.kind == "clamp":
        yield lambda: torch.clamp(x, -1, 1, out=tensors[3])
    elif cell.kind == "select":
        yield lambda: torch.where(tensors[2], x, y, out=tensors[3])


def jax_runs(cell: Cell) -> Iterator[Run]:
    import jax
    import jax.numpy as jnp

    arrays = [jnp.array(array) for array in cell.arrays]

    def jitted(function: Callable[..., tuple[Any, ...]], *written: int) -> Run:
        """The results take over the buffers of the written arrays, so nothing is allocated."""
        lowered = jax.jit(function, donate_argnums=written, keep_unused=True).lower(*arrays)
        compiled = lowered.compile()

        def run() -> None:
            results = compiled(*arrays)
            results[0].block_until_ready()
            for position, result in enumerate(results[: len(written)]):
                arrays[written[position]] = result

        return run

    def wide(array: Any) -> Any:
        return array.astype(jnp.float32)

    def chain(g: Any, w: Any, _: Any) -> tuple[Any, Any]:
        w = w + B * jnp.clip(wide(g), -1, 1)
        return w, w.astype(jnp.bfloat16)

    def search(x: Any, levels: Any) -> tuple[Any]:
        bins = jnp.searchsorted(levels, x, side="right", method="scan_unrolled")
        return (jnp.bincount(bins, length=len(levels) + 1),)

    def compare(x: Any, levels: Any) -> tuple[Any]:
        below = jnp.stack([jnp.sum(x < level) for level in levels])
        return (jnp.diff(below, prepend=0, append=x.size),)

    if cell.kind == "cast":
        yield jitted(lambda x, out: (x.astype(out.dtype),), 1)
    elif cell.kind == "one_scale":
        yield jitted(lambda x, y: ((wide(x) + B * wide(y)).astype(x.dtype),), 0)
    elif cell.kind == "two_scales":
        yield jitted(lambda x, y: ((A * wide(x) + B * wide(y)).astype(x.dtype),), 0)
    elif cell.kind == "transposed":
        yield jitted(lambda x, y: (x + B * y.T,), 0)
    elif cell.kind == "histogram":
        yield jitted(search)
        if len(arrays[1]) <= 16:
            yield jitted(compare)
    elif cell.kind == "bias":
        yield jitted(lambda x, bias: (x + bias,), 0)
    elif cell.kind == "clamp":
        yield jitted(lambda x, _y, _mask, _out: (jnp.clip(x, -1, 1),), 3)
    elif cell.kind == "select":
        yield jitted(lambda x, y, mask, _out: (jnp.where(mask, x, y),), 3)
    elif cell.kind == "chain":
        yield jitted(chain, 1, 2)


def best_seconds(run: Run) -> float:
    """The best mean of up to five batches of about 5 ms. A run of over 0.3 s is timed just once."""

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            run()
        return (time.perf_counter() - start) / calls

    first = batch(1)
    if first > 0.3:
        return first
    second = batch(1)
    calls = max(1, int(0.005 / second))
    batches = min(5, int(0.1 / second))
    return min([first, second, *(batch(calls) for _ in range(batches))])


PEERS = {"NumPy": numpy_runs, "PyTorch": torch_runs, "JAX": jax_runs}
MODULES = {"NumPy": "numpy", "PyTorch": "torch", "JAX": "jax"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("threads", type=int)
    parser.add_argument("cells", help="a JSON list of [op, elements]")
    arguments = parser.parse_args()
    # JAX sizes its pool by the CPUs that it may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
    os.environ["OMP_NUM_THREADS"] = str(arguments.threads)
    np.seterr(all="ignore")

    timings = []
    for op, elements in json.loads(arguments.cells):
        times = [best_seconds(run) for run in PEERS[arguments.peer](make_cell(op, elements))]
        if times:
            timings.append({"op": op, "elements": elements, "rate": elements / min(times)})
    version = importlib.import_module(MODULES[arguments.peer]).__version__
    print(json.dumps({"version": version, "timings": timings}))


if __name__ == "__main__":
    main()
