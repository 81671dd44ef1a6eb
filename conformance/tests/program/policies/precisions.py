"""The places where a precision rounds, each as a formula on fractions."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Callable

from .calls import blank, call, tensor

# Significant bits, and the exponents of the least normal and the largest binade.
FORMATS = {
    "f64": (53, -1022, 1023),
    "f32": (24, -126, 127),
    "f16": (11, -14, 15),
    "bf16": (8, -126, 127),
}


class Undefined(Exception):
    """The formula says nothing: a value overflows, or the precision names no float type."""


def rounded(value, type_name, to_integer=round):
    """Python's round takes ties to even."""
    bits, least, largest = FORMATS[type_name]
    binade = abs(value).numerator.bit_length() - value.denominator.bit_length()
    if abs(value) < Fraction(2) ** binade:
        binade -= 1
    spacing = Fraction(2) ** (max(binade, least) - bits + 1)
    result = to_integer(value / spacing) * spacing
    if abs(result) >= 2 ** (largest + 1):
        raise Undefined
    return result


def inverse_root(value):
    """Exact if the root is rational, and otherwise far closer than any rounding can tell."""
    scale = 2**200
    return Fraction(value.denominator * scale) / math.isqrt(
        value.numerator * value.denominator * scale**2
    )


@dataclass
class Rounder:
    precision: str
    output: str
    operand: str

    def __call__(self, value, specified="exact"):
        steps = specified if self.precision == "specified" else self.precision
        for step in steps.split(">"):
            type_name = {"output": self.output, "operand": self.operand}.get(step, step)
            if type_name in FORMATS:
                value = rounded(value, type_name)
            elif type_name != "exact":
                raise Undefined
        return value

    def scale(self, value):
        """At a tolerance of 1, selection takes the scales of every call with an f16 output."""
        return self(value, specified="f16" if self.output == "f16" else "exact")


# Each of these makes a call from the output's type, the operand's type and the input values.


def scaled_add(**keys):
    def make(out, operand, x, y, a, b):
        return call("scaled_add", x=tensor(out, x), y=tensor(operand, y), a=a, b=b, **keys)

    return make


def with_a(out, operand, x, y, a):
    return scaled_add(tolerance=1)(out, operand, x, y, a, 1)


def with_b(out, operand, x, y, b):
    return scaled_add(tolerance=1)(out, operand, x, y, 1, b)


def times_scalar(_out, operand, half, scalar):
    pair = [tensor("f16", half), tensor("f32", scalar)]
    x, y = pair if operand == "f32" else reversed(pair)
    return call("multiply", x=x, y=y, out=blank("f16"), tolerance=1)


def binary(op):
    return lambda out, _, x, y: call(op, x=tensor(out, x), y=tensor(out, y), out=blank(out))


def conversion(op):
    return lambda out, operand, x, e: call(op, x=tensor(operand, x), epsilon=e, out=blank(out))


def cast(out, operand, x):
    return call("cast", x=tensor(operand, x), out=blank(out))


def fill(out, _operand, value):
    return call("fill", out=blank(out), value=value)


def add_bias(out, _operand, x, bias):
    row = tensor(out, x, shape=[1, 1])
    return call("add_bias", x=row, bias=tensor(out, bias), out={"type": out, "shape": [1, 1]})


def bias_grad(out, _operand, *terms):
    return call("bias_grad", x=tensor(out, *terms, shape=[len(terms), 1]), out=blank(out))


@dataclass
class Site:
    make_call: Callable
    formula: Callable
    other_policies: dict = field(default_factory=dict)

    def result(self, precision, out, operand, *values):
        exact = self.formula(Rounder(precision, out, operand), *map(Fraction, values))
        if out not in FORMATS:
            return math.trunc(exact)
        truncates = self.other_policies.get("rounding") == "toward_zero"
        return math.copysign(rounded(exact, out, math.trunc if truncates else round), exact)


def via(make_call, formula):
    """A final rounding toward zero shows even a `via` that rounds to the output's own type."""
    return Site(make_call, lambda r, *values: r(formula(*values)), {"rounding": "toward_zero"})


def grouped(grouping, formula):
    return Site(scaled_add(tolerance=0, form="x_minus_ax_plus_by"), formula, {"grouping": grouping})


AX_PLUS_BY = scaled_add(tolerance=0)
INV_STD_DEV = conversion("variance_to_inv_std_dev")
VARIANCE = conversion("inv_std_dev_to_variance")

# In each formula, r rounds to the precision under test.
SITES = {
    "a in scaled_add": Site(with_a, lambda r, x, y, a: r.scale(a) * x + y),
    "b in scaled_add": Site(with_b, lambda r, x, y, b: x + r.scale(b) * y),
    "b in multiply": Site(times_scalar, lambda r, half, scalar: half * r.scale(scalar)),
    "b in variance_to_inv_std_dev": Site(INV_STD_DEV, lambda r, x, e: inverse_root(x + r(e))),
    "b in inv_std_dev_to_variance": Site(VARIANCE, lambda r, x, e: 1 / x**2 - r(e)),
    "y in scaled_add": Site(AX_PLUS_BY, lambda r, x, y, a, b: a * x + b * r(y, specified="f32")),
    "ax in scaled_add": Site(AX_PLUS_BY, lambda r, x, y, a, b: r(a * x) + b * y),
    "ax in x_minus_ax_plus_by": grouped("none", lambda r, x, y, a, b: x - r(a * x) + b * y),
    "by in scaled_add": Site(AX_PLUS_BY, lambda r, x, y, a, b: a * x + r(b * y)),
    "steps in variance_to_inv_std_dev": Site(INV_STD_DEV, lambda r, x, e: inverse_root(r(x + e))),
    "steps in inv_std_dev_to_variance": Site(VARIANCE, lambda r, x, e: r(1 / r(x * x)) - e),
    "steps in bias_grad": Site(bias_grad, lambda r, u, v, w, z: r(r(r(r(u) + v) + w) + z)),
    "steps in x_minus_ax_first": grouped(
        "x_minus_ax_first", lambda r, x, y, a, b: r(x - a * x, specified="output") + b * y
    ),
    "steps in products_first": grouped(
        "products_first", lambda r, x, y, a, b: x + r(b * y - a * x, specified="output")
    ),
    "steps in one_minus_a_first": grouped(
        "one_minus_a_first", lambda r, x, y, a, b: r(1 - a, specified="output") * x + b * y
    ),
    "via in cast": via(cast, lambda x: x),
    "via in cast to an integer": via(cast, lambda x: x),
    "via in fill": via(fill, lambda value: value),
    "via in scaled_add": via(AX_PLUS_BY, lambda x, y, a, b: a * x + b * y),
    "via in add": via(binary("add"), lambda x, y: x + y),
    "via in subtract": via(binary("subtract"), lambda x, y: x - y),
    "via in multiply": via(binary("multiply"), lambda x, y: x * y),
    "via in divide": via(binary("divide"), lambda x, y: x / y),
    "via in add_bias": via(add_bias, lambda x, bias: x + bias),
    "via in bias_grad": via(bias_grad, lambda *terms: sum(terms)),
    "via in variance_to_inv_std_dev": via(INV_STD_DEV, lambda x, e: inverse_root(x + e)),
    "via in inv_std_dev_to_variance": via(VARIANCE, lambda x, e: 1 / x**2 - e),
}
