"""Examples of the policies that choose among named behaviours, worked out by hand.

In a result, a float is a value and an int is a code. Near 2048, f16 has only the even integers.
"""

from dataclasses import dataclass, field
from math import inf, nan

from .calls import Call, blank, call, tensor


@dataclass
class Open:
    """What a value that leaves results open must accept, and what it must still reject."""

    accepted: list
    rejected: list


@dataclass
class Example:
    policy: str
    call: Call
    results: dict
    other_policies: dict = field(default_factory=dict)


def two(power):
    return 2.0**power


def cast(source, target, *values, **keys):
    return call("cast", x=tensor(source, *values), out=blank(target, len(values)), **keys)


def fill(target, value, **keys):
    return call("fill", out=blank(target), value=value, **keys)


def conversions(target, value, **keys):
    return [cast("f64", target, value, **keys), fill(target, value, **keys)]


def binary(op, kind, x, y, **keys):
    return call(op, x=tensor(kind, x), y=tensor(kind, y), out=blank(kind), **keys)


def scaled_add(kind, x, y, **keys):
    return call("scaled_add", x=tensor(kind, x), y=tensor(kind, y), tolerance=0, **keys)


def bias_grad(kind, *terms, **keys):
    x = tensor(kind, *terms, shape=[len(terms), 1])
    return call("bias_grad", x=x, out=blank(kind), **keys)


def sums(kind, u, v, **keys):
    """u + v, by each op that can add."""
    row = tensor(kind, u, shape=[1, 1])
    return [
        binary("add", kind, u, v, **keys),
        binary("subtract", kind, u, -v, **keys),
        scaled_add(kind, u, v, b=1, **keys),
        call("add_bias", x=row, bias=tensor(kind, v), out={"type": kind, "shape": [1, 1]}, **keys),
        bias_grad(kind, u, v, **keys),
    ]


def inv_std_dev(source, target, x, epsilon=0):
    return call("variance_to_inv_std_dev", x=tensor(source, x), epsilon=epsilon, out=blank(target))


def variance(source, target, x, epsilon=0):
    return call("inv_std_dev_to_variance", x=tensor(source, x), epsilon=epsilon, out=blank(target))


def clamp(x, lo, hi, kind="f32"):
    operands = {"x": tensor(kind, *x), "lo": tensor(kind, *lo), "hi": tensor(kind, *hi)}
    return call("clamp", **operands, out=blank(kind, len(x)))


def histogram(kind, values, level):
    x, levels = tensor(kind, *values), tensor(kind, level)
    return call("histogram", x=x, levels=levels, out=blank("u32", 2))


def count(kind, length):
    """One bin, which `length` ones fall in."""
    ones = tensor(kind, 1, view=[{"broadcast": [length]}])
    return call("histogram", x=ones, levels=blank(kind, 0), out=blank("f32"))


def examples(policy, values, *rows, given=None):
    """Each row is a call or a list of them, and then its result under each of the values."""
    made = []
    for calls, *results in rows:
        assert len(results) == len(values.split()), (policy, results)
        lists = [result if isinstance(result, (list, Open)) else [result] for result in results]
        for one in calls if isinstance(calls, list) else [calls]:
            made.append(Example(policy, one, dict(zip(values.split(), lists)), given or {}))
    return made


F16_LEAST, F16_NORMAL = two(-24), two(-14)  # The least subnormal and the least normal number.
WIDE_SUBNORMAL, WIDE_NORMAL = two(-130), two(-126)  # Of f32 and bf16.
ACCURATE = call("check_accuracy", x=tensor("f32", WIDE_SUBNORMAL), out=blank("bool"), tolerance=2)

# fmt: off
EXAMPLES = [
    *examples(
        "rounding", "nearest_even nearest_away toward_zero up down",
        # 2049 and 2051 are ties, and 2048 and 2052 have the even significands.
        (sums("f16", 2048, 1) + conversions("f16", 2049), 2048., 2050., 2048., 2050., 2048.),
        (sums("f16", -2048, -3) + conversions("f16", -2051),
         -2052., -2052., -2050., -2050., -2052.),
        (conversions("f16", 2051), 2052., 2052., 2050., 2052., 2050.),
        (binary("multiply", "f16", 683, 3), 2048., 2050., 2048., 2050., 2048.),
        (variance("f32", "f16", 1, -2048), 2048., 2050., 2048., 2050., 2048.),
        # 1/3 is 1365.33 / 4096.
        ([binary("divide", "f16", 1, 3), inv_std_dev("f32", "f16", 9)],
         1365 / 4096, 1365 / 4096, 1365 / 4096, 1366 / 4096, 1365 / 4096)),
    *examples(
        "overflow", "requested ieee nan saturate saturate_all",
        (cast("f32", "f16", 1e5, -inf, overflow="saturate"),
         [65504., -inf], [inf, -inf], [nan, -inf], [65504., -inf], [65504., -65504.]),
        # Each result is 2^16, which is past f16's largest value, 65504.
        ([*sums("f16", 32768, 32768), fill("f16", 65536), binary("multiply", "f16", 256, 256),
          binary("divide", "f16", 256, two(-8)), inv_std_dev("f32", "f16", two(-32)),
          variance("f32", "f16", two(-8))],
         inf, inf, nan, 65504., 65504.)),
    *examples(
        "range_test", "after_rounding before_rounding",
        # 449 rounds to 448, the largest e4m3fn, but is above it. The type has NaN for infinity.
        (conversions("e4m3fn", 449), 0x7E, nan),
        (conversions("e4m3fn", 448), 0x7E, 0x7E),
        # 1.75 * 2^-128 rounds up to 2^-127, the least e8m0, but is below it.
        (conversions("e8m0", 1.75 * two(-128)), 0x00, nan)),
    *examples(
        "via_overflow", "ieee saturate",
        (conversions("f32", -1e5), -inf, -65504.),
        (conversions("f32", inf), inf, inf),
        given={"via": "f16"}),
    *examples(
        "flush_inputs", "none wide all",
        (sums("f16", F16_NORMAL, F16_LEAST),
         F16_NORMAL + F16_LEAST, F16_NORMAL + F16_LEAST, F16_NORMAL),
        (sums("bf16", WIDE_NORMAL, WIDE_SUBNORMAL), 17 * WIDE_SUBNORMAL, WIDE_NORMAL, WIDE_NORMAL),
        (cast("f16", "f32", -F16_LEAST), -F16_LEAST, -F16_LEAST, -0.),
        (cast("f64", "f64", two(-1030)), two(-1030), 0., 0.),
        ([binary("multiply", "f32", WIDE_SUBNORMAL, two(30)),
          binary("divide", "f32", WIDE_SUBNORMAL, two(-30)),
          scaled_add("f32", 0, two(30), b=WIDE_SUBNORMAL)], two(-100), 0., 0.),
        ([inv_std_dev("f32", "f32", WIDE_SUBNORMAL), inv_std_dev("f32", "f32", 0, WIDE_SUBNORMAL)],
         two(65), inf, inf),
        (variance("f16", "f32", F16_LEAST), two(48), two(48), inf),
        (clamp([WIDE_SUBNORMAL], [-1], [1]), WIDE_SUBNORMAL, 0., 0.),
        # Flushed, the value is -0, which is on the level and so goes up.
        (histogram("f32", [-WIDE_SUBNORMAL], 0), [1, 0], [0, 1], [0, 1]),
        # h(s) is 0, so the error is |s|, which is under 2|s|. Zero is never accurate.
        (ACCURATE, 1, 0, 0)),
    *examples(
        "flush_results", "none wide all",
        ([*sums("f16", F16_NORMAL + F16_LEAST, -F16_NORMAL), *conversions("f16", F16_LEAST),
          binary("multiply", "f16", two(-12), two(-12)), binary("divide", "f16", two(-12), two(12)),
          inv_std_dev("f32", "f16", two(48)), variance("f32", "f16", two(12))],
         F16_LEAST, F16_LEAST, 0.),
        (conversions("bf16", -WIDE_SUBNORMAL), -WIDE_SUBNORMAL, -0., -0.)),
    *examples(
        "flush_results", "none wide all",
        # The product is an inner result, and is subnormal though the sum is not.
        (scaled_add("f32", WIDE_NORMAL, two(-100), b=two(-30)),
         17 * WIDE_SUBNORMAL, WIDE_NORMAL, WIDE_NORMAL),
        given={"by": "f32"}),
    *examples(
        "tiny", "after_rounding before_rounding when_stored",
        # Just below 2^-14, eleven bits are spaced 2^-25 apart, and f16's subnormals 2^-24 apart.
        # So 2^-14 - 2^-27 rounds up to 2^-14 either way,
        ([*conversions("f16", F16_NORMAL - two(-27)),
          scaled_add("f16", F16_NORMAL, -1, b=two(-27)),
          variance("f32", "f16", two(7), two(-27))], F16_NORMAL, 0., F16_NORMAL),
        # while 2^-14 - 2^-25 has eleven bits, and rounds up only when it is stored, as a tie.
        ([*conversions("f16", F16_NORMAL - two(-25)),
          binary("multiply", "f16", 1 - two(-11), F16_NORMAL),
          binary("divide", "f16", 1 - two(-11), two(14)),
          inv_std_dev("f32", "f16", two(28) + two(18))], 0., 0., F16_NORMAL),
        given={"flush_results": "all"}),
    *examples(
        "zero_sign", "specified positive any",
        ([*sums("f16", -0., -0.), *conversions("f16", -0.), binary("multiply", "f16", -1, 0),
          binary("divide", "f16", 0, -1), clamp([-0.], [-1], [1], "f16"),
          variance("f32", "f16", inf, two(-30))],
         -0., 0., Open([0.], [F16_LEAST])),
        ([fill("f16", 0), inv_std_dev("f32", "f16", inf)], 0., 0., Open([-0.], [-F16_LEAST]))),
    *examples(
        "zero_scale", "multiplies skips",
        (scaled_add("f32", 3, inf, b=0), nan, 3.),
        (scaled_add("f32", nan, 3, a=0, b=2), nan, 6.)),
    *examples(
        "grouping", "none x_minus_ax_first products_first one_minus_a_first",
        # x = 1500, a·x = -1500 * 2^-11 = -0.73 and b·y = -1500, so the exact result is 1500 / 2048.
        # The first sum rounds to f16: 1500.73 to 1501, -1499.27 to -1499, and 1 + 2^-11 to 1.
        (scaled_add("f16", 1500, -1500, a=-two(-11), b=1, form="x_minus_ax_plus_by"),
         1500 / 2048, 1., 1., 0.),
        # 2048 + 1 is a tie that goes to 2048, and so is 2048 + 1 again; 1 + 1 is exact.
        (scaled_add("f16", 2048, 1, a=-two(-11), b=1, form="x_minus_ax_plus_by"),
         2050., 2048., 2050., 2048.)),
    *examples(
        "grouping", "none x_minus_ax_first products_first one_minus_a_first",
        # The first sum takes `via`. The exact result is 257 - 256, but bf16 rounds 256 + 1 to 256
        # and 1 + 2^-8 to 1. It holds 1 - 256.
        (scaled_add("f32", 256, -256, a=-two(-8), b=1, form="x_minus_ax_plus_by"), 1., 0., 1., 0.),
        given={"via": "bf16"}),
    *examples(
        "root", "reciprocal then_divide estimate",
        # The root of 1 + 2^-23 is just under 1 + 2^-24, so f32 rounds it to 1. Its reciprocal is
        # just over 1 - 2^-24, and 2^-22 is four of f32's steps there.
        (inv_std_dev("f32", "f32", 1 + two(-23)),
         1 - two(-24), 1., Open([1 - 4 * two(-24)], [1 - 6 * two(-24)]))),
    *examples(
        "root", "reciprocal then_divide",
        # In bf16 the root of 2 is 181/128, and f32 rounds 128/181 = 11864550.54 / 2^24 up.
        # The reciprocal root is 11863283.2 / 2^24.
        (inv_std_dev("f32", "f32", 2), 11863283 / two(24), 11864551 / two(24)),
        given={"steps": "bf16"}),
    *examples(
        "sum_order", "index any",
        # From the left, f32 loses each 1 beside 2^24; from the right it keeps both. No order of
        # three additions, each off by 2 at most, comes near 64.
        (bias_grad("f32", two(24), 1, 1, -two(24)), 0., Open([1.], [64.])),
        # Every partial sum is a small integer, so every order is exact.
        (bias_grad("f32", 1, 2, 3), 6., Open([6.], [6 + two(-21)])),
        given={"steps": "f32"}),
    *examples(
        "sum_order", "index any",
        # With no `steps`, index order is exact, and any order is judged as a sum in f32.
        (bias_grad("f32", two(24), 1, 1, -two(24)), 2., Open([0.], [64.]))),
    *examples(
        "to_integer", "truncate nearest_even",
        (cast("f32", "i8", 1.5, 2.5, 2.75, -1.5), [1, 2, 2, 0xFF], [2, 2, 3, 0xFE])),
    *examples(
        "out_of_range", "saturate wrap nan_unspecified unspecified",
        # 300 is 256 + 44. Only the last element is in range.
        (cast("f32", "u8", 300, nan, 5),
         [255, 0, 5], [44, 0, 5], Open([255, 9, 5], [9, 0, 5]), Open([9, 9, 5], [255, 0, 6]))),
    *examples(
        "narrowing", "wrap saturate",
        (cast("i32", "i8", 300, -200), [44, 56], [0x7F, 0x80])),
    *examples(
        "no_such_value", "specified negative_zero magnitude negative_unspecified unspecified",
        # In e2m1, code 7 is 6, code 8 is -0 and code 2 is 1.
        (cast("f32", "e2m1", nan, 1),
         [7, 2], [8, 2], [7, 2], Open([7, 2], [3, 2]), Open([3, 2], [7, 3])),
        # In e8m0, code 127 + n is 2^n.
        (cast("f32", "e8m0", -4, two(-127), two(-126)),
         [nan, 0, 1], [nan, 0, 1], [129, 0, 1], Open([9, 0, 1], [9, 9, 1]),
         Open([9, 9, 1], [9, 9, 9]))),
    *examples(
        "no_such_value", "specified negative_zero magnitude",
        (fill("e2m1", nan), 7, 8, 7),
        (fill("e8m0", -4), nan, nan, 129)),
    *examples("clamp_nan", "kept lo hi", (clamp([nan], [1], [2]), nan, 1., 2.)),
    *examples(
        "nan_bound", "ignored propagates",
        (clamp([5, 0], [nan, 1], [2, nan]), [2., 1.], [nan, nan])),
    *examples(
        "zero_tie", "keeps_x either",
        # Only the first element meets a zero of the other sign.
        (clamp([-0., -0.], [0., -1], [1, 1]), [-0., -0.], Open([0., -0.], [-0., 0.]))),
    *examples("crossed_bounds", "hi lo", (clamp([0, 9], [2, 2], [1, 1]), [1., 1.], [2., 2.])),
    *examples(
        "histogram_nan", "last first dropped",
        (histogram("f32", [nan], 0), [0, 1], [1, 0], [0, 0])),
    *examples("on_level", "up down", (histogram("f32", [1], 1), [0, 1], [1, 0])),
    *examples(
        "counter", "specified exact f64 f32 f16 bf16 output operand "
                   "f64>f32 f32>f16 f32>bf16 f32>operand",
        (count("f16", 3000),
         3000., 3000., 3000., 3000., 2048., 256., 3000., 2048., 3000., 2048., 256., 2048.),
        (count("bf16", 3000),
         3000., 3000., 3000., 3000., 2048., 256., 3000., 256., 3000., 2048., 256., 256.)),
    *examples(
        "counter", "f64 f32 output f64>f32",
        (count("f16", 2**24 + 2), two(24) + 2, two(24), two(24), two(24))),
]
# fmt: on
