"""One call of an op, as the examples write it and as a case file wants it."""

import math
import struct
from dataclasses import dataclass, field

STRUCT_CODES = {"f64": "d", "f32": "f", "f16": "e", "bf16": "f"}


def code_of(value, type_name):
    """An int is a code already. A float must be a value of the type, or NaN, which has many."""
    if isinstance(value, int):
        return value
    if math.isnan(value):
        return "nan"
    form = ">" + STRUCT_CODES[type_name]
    code = int.from_bytes(struct.pack(form, value), "big")
    assert struct.unpack(form, struct.pack(form, value))[0] == value, (value, type_name)
    if type_name != "bf16":
        return code
    assert code & 0xFFFF == 0, (value, type_name)
    return code >> 16


def text_of(number):
    return number.hex() if isinstance(number, float) else str(number)


def tensor(type_name, *values, **keys):
    return {"type": type_name, "shape": [len(values)], "values": [*map(text_of, values)], **keys}


def blank(type_name, length=1):
    return {"type": type_name, "shape": [length]}


@dataclass
class Call:
    op: str
    tensors: dict
    parameters: dict = field(default_factory=dict)

    @property
    def written(self):
        return "out" if "out" in self.tensors else "x"

    @property
    def output_type(self):
        return self.tensors[self.written]["type"]

    def tensors_and_step(self, prefix=""):
        tensors, step = {}, {"op": self.op, **self.parameters}
        for name, given in self.tensors.items():
            tensors[prefix + name] = {key: given[key] for key in given if key != "view"}
            step[name] = {"tensor": prefix + name, "view": given.get("view", [])}
        return tensors, step


def call(op, **operands):
    """Operands are tensors, numbers, which become constants, or the names of choices."""
    made = Call(op, {})
    for name, operand in operands.items():
        if isinstance(operand, dict):
            made.tensors[name] = operand
        else:
            is_choice = isinstance(operand, str)
            made.parameters[name] = operand if is_choice else {"value": text_of(operand)}
    return made
