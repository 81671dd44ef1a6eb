#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

constexpr auto kNarrowings = std::to_array<PolicyValue>(
    {{"wrap", "integers wrap"}, {"saturate", "integers saturate instead of wrapping"}});
constexpr Policy kNarrowing{
    .name = "narrowing", .values = kNarrowings, .matters = [](Departure, const Cell& cell) {
      return !is_float(cell.types.front()) && is_integer(cell.result_type());
    }};

void validate_cast(const Operands& operands) {
  operands.require_same_shape("cast.shape", "out", "x");
}

Element bind_cast(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const Type to = call.out().type;
  if (to == Type::boolean)
    return [&](int64_t i) -> Bits { return m.at(kVia, m.read(x, i)).is_zero() ? 0 : 1; };
  if (is_float(to) || is_float(x.type())) return [&](int64_t i) { return m.read(x, i); };
  if (m.does(kNarrowing["saturate"]))
    return [&x, to](int64_t i) { return to_integer(x.value(i), to).bits; };
  return [&x, to](int64_t i) { return wrap(x.value(i), to); };
}

}  // namespace

Definitions define_cast() {
  return {{.name = "cast",
           .parameters = {{"x", Role::element}, {"out", Role::output}, overflow_parameter()},
           .typed = {"x", "out"},
           .combinations = pairs(types_where(), types_where()),
           .policies = with_storing(
               {&kRangeTest, &kViaOverflow, &kToInteger, &kOutOfRange, &kNarrowing, &kNoSuchValue}),
           .bind = bind_cast,
           .validate = validate_cast,
           .rules = {"cast.shape"},
           .testfloat = {"to", {"x"}},
           .converts = true,
           .can_trap = true,
           .can_be_stochastic = true,
           .is_monotone = true}};
}

}  // namespace tilecheck::reference::ops
