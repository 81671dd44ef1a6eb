#include "reference/contracts/policy.h"

#include <fmt/format.h>

#include <algorithm>

namespace tilecheck::reference {

Route Wording::route() const {
  return route_of(departure.precision(), cell.result_type(), cell.operand_type());
}

std::string Wording::route_text() const {
  const auto [first, last] = route();
  const std::string_view end = last ? name_of(*last) : "";
  return first ? fmt::format("{}, then to {}", name_of(*first), end) : std::string(end);
}

bool is_among(Departure departure, std::initializer_list<Precision> precisions) {
  return std::ranges::count(precisions, departure.precision()) > 0;
}

bool is_usual_rounding(Departure departure) {
  using enum Precision;
  return is_among(departure, {f64, f32, f16, bf16, f64_f32, f32_f16, f32_bf16});
}

bool rounds_to_narrow_output(Departure departure, const Cell& cell) {
  return (departure.precision() == Precision::f16 && cell.result_type() == Type::f16) ||
         (departure.precision() == Precision::bf16 && cell.result_type() == Type::bf16);
}

bool can_matter(Departure departure, const Cell& cell) {
  const Policy& policy = *departure.policy;
  const bool has_floats = is_float(cell.types.front()) || is_float(cell.result_type());
  if (policy.matters == nullptr)
    return has_floats && (!policy.is_site() || is_usual_rounding(departure));
  return (has_floats || !policy.is_site()) && policy.matters(departure, cell);
}

std::string site_phrase(const Wording& wording, std::string_view subject,
                        std::string_view unrounded) {
  return wording.route().last ? fmt::format("{} is rounded to {}", subject, wording.route_text())
                              : fmt::format("{} is {}", subject, unrounded);
}

std::string phrase_of(const Wording& wording) {
  const Policy& policy = *wording.departure.policy;
  if (policy.phrase != nullptr) return policy.phrase(wording);
  return policy.is_site() ? site_phrase(wording, policy.subject)
                          : std::string(policy.values[wording.departure.value].phrase);
}

}  // namespace tilecheck::reference
