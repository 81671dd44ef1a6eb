#pragma once

#include <array>
#include <optional>

#include "reference/formats/type.h"

namespace tilecheck::reference {

/// What a value is rounded to at a site. `specified` does what the semantics say there, which is
/// mostly nothing. Two-part names round twice.
// clang-format off
enum class Precision : uint8_t {
  specified, exact, f64, f32, f16, bf16, f64_f32, f32_f16, f32_bf16, output, operand, f32_operand
};
// clang-format on

/// The types that a precision passes through.
struct Route {
  std::optional<Type> first;  // Only if it rounds twice.
  std::optional<Type> last;   // Nothing if it does not round.
};

inline Route route_of(Precision precision, Type output, Type operand) {
  const std::array<Route, 12> routes{{{},
                                      {},
                                      {{}, Type::f64},
                                      {{}, Type::f32},
                                      {{}, Type::f16},
                                      {{}, Type::bf16},
                                      {Type::f64, Type::f32},
                                      {Type::f32, Type::f16},
                                      {Type::f32, Type::bf16},
                                      {{}, output},
                                      {{}, operand},
                                      {Type::f32, operand}}};
  return routes[static_cast<size_t>(precision)];
}

}  // namespace tilecheck::reference
