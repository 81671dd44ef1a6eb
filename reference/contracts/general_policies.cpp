#include "reference/contracts/general_policies.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference/contracts/model.h"

namespace tilecheck::reference {
namespace general {

bool gives_floats(Departure /*departure*/, const Cell& cell) {
  return is_float(cell.result_type());
}

bool can_overflow(Departure /*departure*/, const Cell& cell) {
  const Type out = cell.result_type();
  return is_float(out) && format_of(out).bits < 32 && format_of(out).has_nan();
}

bool gives_tiny_floats(Departure /*departure*/, const Cell& cell) {
  return is_tiny_float(cell.result_type());
}

bool makes_integers(Departure /*departure*/, const Cell& cell) {
  return is_float(cell.types.front()) && is_integer(cell.result_type());
}

bool lacks_values(Departure departure, const Cell& cell) {
  const Format& format = format_of(cell.result_type());
  if (!is_float(cell.result_type())) return false;
  if (departure == kNoSuchValue["negative_unspecified"]) return !format.has_sign;
  return !format.has_nan() || !format.has_zero;
}

bool flush_matters(Departure departure, const Cell& cell) {
  if (!is_float(cell.types.front()) && !is_float(cell.result_type())) return false;
  return static_cast<Flush>(departure.value) == Flush::wide ||
         std::ranges::any_of(cell.types, [](Type t) { return is_float(t) && !is_wide_float(t); });
}

bool via_matters(Departure departure, const Cell& cell) {
  const Type out = cell.result_type();
  if (!is_usual_rounding(departure)) return false;
  const Route route = route_of(departure.precision(), out, out);
  if (route.first == Type::f32) return is_tiny_float(out) || out == Type::f64 || out == Type::f32;
  return route.first != out && route.last != out;
}

bool accumulator_matters(Departure departure, const Cell& cell) {
  return is_among(departure, {Precision::f64, Precision::f32}) ||
         rounds_to_narrow_output(departure, cell);
}

std::string flush_phrase(const Wording& wording) {
  const auto alike = [](const Model& model) {
    return model.value_of(kFlushInputs) == model.value_of(kFlushResults);
  };
  const bool inputs = wording.departure.policy == &kFlushInputs;
  const bool both = alike(wording.model) && alike(wording.base);
  if (both && !inputs) return "";
  const std::string_view what = both     ? "subnormals"
                                : inputs ? "subnormal inputs"
                                         : "subnormal results";
  const auto flush = static_cast<Flush>(wording.departure.value);
  if (flush == Flush::none) return fmt::format("keeps {}", what);
  return fmt::format("flushes {} to zero{}", what,
                     flush == Flush::all ? ", in narrow formats too" : "");
}

std::string via_phrase(const Wording& wording) {
  const std::optional<Type> last = wording.route().last;
  if (!last) return "rounds once";
  const Type out = wording.cell.result_type();
  if (is_float(out) && format_of(out).bits >= 32 && format_of(*last).bits < format_of(out).bits)
    return "the result is rounded to " + wording.route_text();
  return fmt::format("rounds to {} first, then to {}", wording.route_text(), name_of(out));
}

}  // namespace general

std::vector<const Policy*> with_storing(std::vector<const Policy*> own) {
  constexpr std::array kStoring{&kRounding,    &kOverflow,     &kRangeTest, &kViaOverflow,
                                &kFlushInputs, &kFlushResults, &kTiny,      &kZeroSign};
  own.insert(own.end(),
             {&kVia, &kRounding, &kOverflow, &kFlushInputs, &kFlushResults, &kTiny, &kZeroSign});
  std::ranges::stable_sort(own, {}, [&](const Policy* policy) {
    const bool in_formula = policy->is_site() || policy->is_step || policy == &kSumOrder;
    return std::tuple(!policy->is_site(), !in_formula,
                      std::ranges::find(kStoring, policy) - kStoring.begin());
  });
  return own;
}

}  // namespace tilecheck::reference
