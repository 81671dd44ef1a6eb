#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_cast(const Operands& operands) {
  operands.require_same_shape("cast.shape", "out", "x");
}

Element bind_cast(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const Type to = call.out.type;
  if (is_float(to)) return [&](int64_t i) { return m.store(m.read(x, i), i); };
  if (to == Type::boolean) {
    return [&](int64_t i) -> Bits {
      return m.round(m.read(x, i), m.model().via, "value").is_zero() ? 0 : 1;
    };
  }
  if (is_float(x.type())) return [&](int64_t i) { return m.store_as_integer(m.read(x, i), i); };
  if (m.model().narrowing == Model::Narrowing::saturate) {
    return [&x, to](int64_t i) { return to_integer(x.value(i), to).bits; };
  }
  return [&x, to](int64_t i) { return wrap(x.value(i), to); };
}

}  // namespace

OpDefinition cast() {
  return {.name = "cast",
          .parameters = {{"x", Role::element}, {"out", Role::output}, overflow_parameter()},
          .typed = {"x", "out"},
          .policies = with_rounding_policies({"to_integer", "out_of_range", "narrowing",
                                              "no_such_value", "range_test", "via_overflow"}),
          .validate = validate_cast,
          .bind = bind_cast,
          .can_trap = true,
          .can_be_stochastic = true};
}

}  // namespace tilecheck::reference::ops
