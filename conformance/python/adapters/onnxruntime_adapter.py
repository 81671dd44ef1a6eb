"""ONNX Runtime's CPU provider, on opset 24 models of one node. ONNX tensors are contiguous."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy import ndarray
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

VERSIONS = {"onnxruntime": onnxruntime.__version__, "onnx": onnx.__version__}
OPSET = 24
IR_VERSION = 12
SHORTEST_RUN = 16  # For fewer elements, a run of their own costs more than steps of a Scan.


@functools.cache
def _element_type(dtype: np.dtype) -> int:
    if dtype.name.startswith(("float4_", "float6_")):
        raise NotImplementedError("ONNX packs 4-bit floats in pairs, and has no 6-bit ones")
    return int(helper.np_dtype_to_tensor_dtype(dtype))


@functools.cache
def _session(op: str, inputs: tuple[int, ...], output: int, **attributes: Any) -> Any:
    """None if the runtime has no kernel for these types."""
    if "body" in attributes:
        attributes["body"] = onnx.GraphProto.FromString(attributes["body"])
    names = [f"input{i}" for i in range(len(inputs))]
    graph = helper.make_graph(
        [helper.make_node(op, names, ["output"], **attributes)],
        op,
        [helper.make_tensor_value_info(name, inputs[i], None) for i, name in enumerate(names)],
        [helper.make_tensor_value_info("output", output, None)],
    )
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = False  # Hundreds of sessions would each keep one.
    try:
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
    except (errors.NotImplemented, errors.InvalidGraph):
        return None
    except errors.Fail as error:
        if "is not currently registered or supported" in str(error):
            return None
        raise


def _run(op: str, inputs: list[ndarray], like: ndarray, **attributes: Any) -> ndarray:
    """Runs one node, whose output has the shape and type of `like`."""
    arrays = [np.asarray(array, order="C") for array in inputs]
    types = tuple(_element_type(array.dtype) for array in arrays)
    result = np.empty(like.shape, like.dtype)
    session = _session(op, types, _element_type(result.dtype), **attributes)
    if session is None:
        raise NotImplementedError(f"ONNX Runtime has no {op} for these types")
    # Only binding by address takes the types that NumPy lacks.
    binding = session.io_binding()
    for i, array in enumerate(arrays):
        binding.bind_input(f"input{i}", "cpu", 0, types[i], array.shape, array.ctypes.data)
    binding.bind_output(
        "output", "cpu", 0, _element_type(result.dtype), result.shape, result.ctypes.data
    )
    session.run_with_iobinding(binding)
    return result


def cast(x: ndarray, out: ndarray, overflow: str) -> ndarray:
    can_saturate = out.dtype.name.startswith("float8")
    if overflow != "ieee" and not (overflow == "saturate_all" and can_saturate):
        raise NotImplementedError("Cast's only option is to saturate 8-bit floats")
    options = {"saturate": int(overflow != "ieee"), "round_mode": "nearest"} if can_saturate else {}
    return _run("Cast", [x], out, to=_element_type(out.dtype), **options)


def add(x: ndarray, y: ndarray) -> ndarray:
    return _run("Add", [x, y], x)


def subtract(x: ndarray, y: ndarray) -> ndarray:
    return _run("Sub", [x, y], x)


def multiply(x: ndarray, y: ndarray) -> ndarray:
    if x.dtype != y.dtype:
        raise NotImplementedError("Mul takes one type")
    return _run("Mul", [x, y], x)


def divide(x: ndarray, y: ndarray) -> ndarray:
    return _run("Div", [x, y], x)


@functools.cache
def _clip_step(element_type: int) -> bytes:
    """The body of a Scan that clips one element, as bytes, which can be a cache's key."""
    x, lo, hi, out = (
        helper.make_tensor_value_info(name, element_type, []) for name in ("x", "lo", "hi", "out")
    )
    clip = helper.make_node("Clip", ["x", "lo", "hi"], ["out"])
    return bytes(helper.make_graph([clip], "step", [x, lo, hi], [out]).SerializeToString())


def clamp(x: ndarray, lo: ndarray, hi: ndarray) -> ndarray:
    """Clip's bounds are scalars, so it runs for each pair of them, and in a Scan for rare pairs."""
    flat, lo, hi = x.ravel(), lo.ravel(), hi.ravel()
    _run("Clip", [flat[:0]], flat[:0])  # It declines a type that it lacks.
    codes = np.stack([lo, hi]).view(f"u{x.itemsize}")
    order = np.lexsort(codes)
    edges = np.flatnonzero(np.r_[True, np.diff(codes[:, order]).any(axis=0), True])
    result, is_left = np.empty_like(flat), np.ones(x.size, bool)
    for run in np.flatnonzero(np.diff(edges) >= SHORTEST_RUN):
        chosen = order[edges[run] : edges[run + 1]]
        part = flat[chosen]
        result[chosen] = _run("Clip", [part, lo[chosen[0], ...], hi[chosen[0], ...]], part)
        is_left[chosen] = False
    if is_left.any():
        rest = [array[is_left] for array in (flat, lo, hi)]
        body = _clip_step(_element_type(x.dtype))
        result[is_left] = _run("Scan", rest, rest[0], body=body, num_scan_inputs=len(rest))
    return result.reshape(x.shape)


def select(x: ndarray, y: ndarray, condition: ndarray) -> ndarray:
    return _run("Where", [condition, x, y], x)


def copy(x: ndarray) -> ndarray:
    return _run("Identity", [x], x)


def add_bias(x: ndarray, bias: ndarray) -> ndarray:
    return _run("Add", [x, bias.reshape(bias.shape + (1,) * (x.ndim - 2))], x)


def bias_grad(x: ndarray, out: ndarray) -> ndarray:
    axes = np.array([0, *range(2, x.ndim)], np.int64)
    return _run("ReduceSum", [x, axes], out, keepdims=0)


# Each function above takes contiguous operands only.
LIMITS = {"*": {"strides": False}}
