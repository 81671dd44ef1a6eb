// Faults of conversion: casts and fill.
#include "conformance/mutants/fault.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

using Code = std::optional<Bits>;

std::function<void(Scene&)> in_binade(int binade, std::string_view model) {
  return [=](Scene& s) {
    s.redo(model, 0, [&](int64_t i) {
      const Real x = s.input("x").value(i);
      return x.is_finite() && !x.is_zero() && x.binade() == binade;
    });
  };
}

/// Replaces the results of finite inputs other than zero.
std::function<void(Scene&)> of_numbers(Code (*spoil)(const Real& x, Bits result, Encoding out)) {
  return [spoil](Scene& s) {
    s.replace([&](int64_t i, const Real& x) {
      return x.is_finite() && !x.is_zero() ? spoil(x, s.out().get(i), s.call().out()) : Code();
    });
  };
}

std::function<void(Scene&)> of_code(Bits input, Bits result) {
  return [=](Scene& s) {
    s.replace([&](int64_t i, const Real& /*x*/) {
      return s.input("x").get(i) == input ? Code(result) : Code();
    });
  };
}

std::function<void(Scene&)> ignoring(Overflow mode) {
  return [mode](Scene& s) {
    if (s.call().behaviour.overflow == mode) s.redo("overflow=ieee");
  };
}

Code sticky_bit_lost(const Real& x, Bits /*result*/, Encoding out) {
  if (x.binade() - out.scale >= out.format().min_exponent()) return {};
  return to_float(round_to_multiple(x, x.binade() - 12, Rounding::toward_zero), out).bits;
}

Code carry_lost(const Real& x, Bits result, Encoding out) {
  const Real stored = decode(result, out);
  const bool carried = stored.is_finite() && !stored.is_zero() && stored.binade() > x.binade() &&
                       x.binade() - out.scale >= out.format().min_exponent();
  return carried ? Code(result - (Bits{1} << out.format().fraction_bits)) : Code();
}

// The shift count passes 31 and wraps round.
Code oversized_shift(const Real& x, Bits result, Encoding /*out*/) {
  return x.binade() == -34 || x.binade() == -35 ? Code(result | 1) : Code();
}

void scale_not_negated(Scene& s) {
  if (s.call().out().scale == kMinScale)
    s.redo_with([](Call& call) { call.result().encoding.scale = -kMinScale; });
}

// Adding and subtracting a magic number rounds early at the threshold.
Code early_overflow(const Real& x, Bits result, Encoding out) {
  const bool above = decode(out.format().largest_code(), out) < abs(x);
  return above && decode(result, out).is_finite() && x.binade() == 15 && abs(x) < Real::of(65520)
             ? Code(result + 1)
             : Code();
}

}  // namespace

std::vector<Fault> rounding_faults() {
  return {
      {"truncates", "cast f32 bf16", 1, under("rounding=toward_zero")},
      {"truncates-one-binade", "cast f64 f32", 1, in_binade(77, "rounding=toward_zero")},
      {"ties-away", "cast f32 f16", 1, under("rounding=nearest_away")},
      {"ties-away-one-binade", "cast f32 bf16", 1, in_binade(-101, "rounding=nearest_away")},
      {"ties-away-from-integers", "cast u32 f32", 1, under("rounding=nearest_away")},
      {"ties-away-six-bits", "cast f16 e3m2", 1, under("rounding=nearest_away")},
      {"twice-through-f32", "cast f64 f16", 1, under("via=f32")},
      {"twice-through-f32-integers", "cast i64 bf16", 1, under("via=f32")},
      {"twice-through-f64", "cast u64 f32", 1, under("via=f64")},
      {"twice-through-f16", "cast f32 e4m3fn", 1, in_binade(3, "via=f16")},
      {"integer-through-f32", "cast f64 i32", 1, under("via=f32")},
      {"sticky-bit-lost", "cast f32 f16", 1, of_numbers(sticky_bit_lost)},
      {"sticky-bit-lost-8-bits", "cast f32 e5m2fnuz", 1, of_numbers(sticky_bit_lost)},
      {"carry-lost", "cast f32 e5m2", 1, of_numbers(carry_lost)},
      {"carry-lost-f64", "cast f64 f32", 1, of_numbers(carry_lost)},
      {"oversized-shift", "cast f32 f16", 1, of_numbers(oversized_shift)},
      {"oversized-shift-f64", "cast f64 e4m3fn", 1, of_numbers(oversized_shift)},
      {"overflows-early", "cast f32 f16", 1, of_numbers(early_overflow)},
      {"flushes-results", "cast f32 f16", 1, under("flush_results=all")},
      {"flushes-inputs", "cast bf16 f64", 1, under("flush_inputs=wide")},
      {"flushes-before-bool", "cast f32 bool", 1, under("flush_inputs=wide")},
      {"negative-underflow-is-nan", "cast f32 e4m3fnuz", 1,
       of_numbers([](const Real& x, Bits result, Encoding /*out*/) {
         return x.negative && result == 0 ? Code(0x80) : Code();
       })},
      {"nan-decoded-as-480", "cast e4m3fn f32", 1, of_code(0x7f, 0x43f00000)},
      {"nan-decoded-as-zero", "cast e5m2fnuz f16", 1, of_code(0x80, 0x8000)},
      {"low-payload-nan-is-infinity", "cast f32 bf16", 1, of_code(0x7f800001, 0x7f80)},
      {"one-table-entry-wrong", "cast f16 e5m2", 1, of_code(0xb2c7, 0xb2)},
      {"lowest-integer-not-negated", "cast i64 f32", 1, of_code(Bits{1} << 63, 0x5f000000)},
      {"saturate-ignored", "cast f32 e4m3fn", 1, ignoring(Overflow::saturate)},
      {"saturate-all-ignored", "cast bf16 e5m2", 1, ignoring(Overflow::saturate_all)},
      {"nan-on-overflow-ignored", "scaled_add f16 f32", 1, ignoring(Overflow::nan)},
      {"scale-minus-32", "cast f16 e4m3fnuz", 1, scale_not_negated},
      {"negative-zero-lost", "cast f16 f32", 1, under("zero_sign=positive")},
      {"fill-through-f16", "fill e4m3fnuz", 1, under("via=f16")},
      {"fill-through-f32", "fill f16", 1, under("via=f32")},
      {"integer-rounded", "cast f16 i8", 1, under("to_integer=nearest_even")},
      {"integer-wraps", "cast f32 u16", 1, under("out_of_range=wrap")},
      {"two-to-the-31-wraps", "cast f32 i32", 1, of_code(0x4f000000, 0x80000000)},
      {"narrowing-saturates", "cast i32 u8", 1, under("narrowing=saturate")},
  };
}

}  // namespace tilecheck::conformance
