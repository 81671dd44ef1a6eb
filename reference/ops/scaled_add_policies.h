// Where and how kernels depart from scaled_add. None of it is part of the semantics.
#pragma once

#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops::scaled_add {

/// Whether casting to f32 can alter a value of the type.
inline bool exceeds_f32(Type type) { return type != Type::f32 && format_of(type).bits >= 32; }

inline bool b_matters(Departure d, const Cell& cell) {
  return scalar_matters(d, cell) ||
         (d.precision() == Precision::operand && is_tiny_float(cell.operand_type()));
}

inline bool y_matters(Departure d, const Cell& cell) {
  using enum Precision;
  if (is_among(d, {f16, bf16})) return true;
  return exceeds_f32(cell.operand_type()) &&
         (is_among(d, {exact, f32_f16, f32_bf16}) ||
          (is_among(d, {f64, f64_f32}) && is_integer(cell.operand_type())));
}

// The product of two f32s is exact in f64.
inline bool ax_matters(Departure d, const Cell& /*cell*/) {
  return is_usual_rounding(d) && !is_among(d, {Precision::f64, Precision::f64_f32});
}

inline bool by_matters(Departure d, const Cell& cell) {
  return is_usual_rounding(d) || (is_among(d, {Precision::operand, Precision::f32_operand}) &&
                                  is_tiny_float(cell.operand_type()));
}

inline constexpr Policy kA{.name = "a",
                           .subject = "a",
                           .label = "scale a",
                           .matters = scalar_matters,
                           .phrase = scalar_phrase,
                           .needs = "a"};
inline constexpr Policy kB{
    .name = "b", .subject = "b", .label = "scale b", .matters = b_matters, .phrase = scalar_phrase};
inline constexpr Policy kY{
    .name = "y", .subject = "y", .matters = y_matters, .phrase = [](const Wording& wording) {
      return site_phrase(wording, "y", "not cast to f32");
    }};
inline constexpr Policy kAx{.name = "ax", .subject = "a*x", .matters = ax_matters, .needs = "a"};

inline std::string by_phrase(const Wording& wording) {
  if (wording.route().last && wording.departure.value == wording.base.value_of(kB))
    return "the product is rounded too";
  const bool names_both = wording.model.value_of(kAx) != wording.base.value_of(kAx);
  return site_phrase(wording, names_both ? "b*y" : "the product");
}

inline constexpr Policy kBy{
    .name = "by", .subject = "b*y", .matters = by_matters, .phrase = by_phrase};
inline constexpr Policy kFirstSum{.name = "steps",
                                  .subject = "the first sum",
                                  .label = "first sum",
                                  .matters = rounds_to_narrow_output,
                                  .needs = "a"};

inline constexpr auto kGroupings =
    std::to_array<PolicyValue>({{"none", "the three terms are added at once"},
                                {"x_minus_ax_first", "x - a*x is rounded before b*y is added"},
                                {"products_first", "b*y - a*x is rounded before x is added"},
                                {"one_minus_a_first", "1 - a is rounded first"}});
inline constexpr Policy kGrouping{
    .name = "grouping", .values = kGroupings, .needs = "a", .is_step = true};

inline constexpr auto kZeroScales = std::to_array<PolicyValue>(
    {{"multiplies", "multiplies by a zero scale"}, {"skips", "skips a term whose scale is zero"}});
inline constexpr Policy kZeroScale{.name = "zero_scale", .values = kZeroScales};

/// scale · value, at a site.
inline Real term(const Policy& site, const Real& scale, const Real& value, Arithmetic& m) {
  // -0 is the one term that changes no sum.
  if (m.does(kZeroScale["skips"]) && scale.is_zero()) return Real::zero(true);
  return m.at(site, scale * value);
}

/// x - a·x + b·y, from a kernel that adds two of the terms first.
[[gnu::noinline]] inline Real regrouped(const Real& x, const Real& a, const Real& by,
                                        Arithmetic& m) {
  // Unless it is told otherwise, the first sum is rounded as the result first is.
  const auto first = [&](const Real& sum) {
    const Route usual = m.type_at(kVia) ? m.route_at(kVia) : m.route_to_output();
    const bool is_told = m.precision_at(kFirstSum) != Precision::specified;
    return m.round_through(is_told ? m.route_at(kFirstSum) : usual, sum, kFirstSum.label);
  };
  if (m.does(kGrouping["x_minus_ax_first"])) return first(x + term(kAx, -a, x, m)) + by;
  if (m.does(kGrouping["products_first"])) return first(term(kAx, -a, x, m) + by) + x;
  return term(kAx, first(Real::of(1) - a), x, m) + by;
}

}  // namespace tilecheck::reference::ops::scaled_add
