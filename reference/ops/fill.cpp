#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_fill(const Operands& operands) {
  const Type type = operands.type("out");
  operands.require(is_float(type) || exact_integer(operands.step().constant("value"), type),
                   "fill.value", "value", "a whole number in the range of out's type");
}

Element bind_fill(const Call& call, Arithmetic& m) {
  const Real& value = call.step.constant("value");
  if (is_float(call.out.type)) return [&](int64_t i) { return m.store(value, i); };
  return [&](int64_t /*i*/) { return wrap(value, call.out.type); };
}

}  // namespace

OpDefinition fill() {
  return {.name = "fill",
          .parameters = {{"out", Role::output}, {"value", Role::constant}, overflow_parameter()},
          .typed = {"out"},
          .policies = with_rounding_policies({"no_such_value", "range_test", "via_overflow"}),
          .validate = validate_fill,
          .bind = bind_fill};
}

}  // namespace tilecheck::reference::ops
