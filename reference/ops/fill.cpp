#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_fill(const Operands& operands) {
  const Type type = operands.type("out");
  operands.require(is_float(type) || exact_integer(operands.step().constant("value"), type),
                   "fill.value", "value", "a whole number in the range of out's type");
}

Element bind_fill(const Call& call, Arithmetic& /*arithmetic*/) {
  const Real& value = call.step.constant("value");
  if (is_float(call.out().type)) return [&](int64_t /*i*/) { return value; };
  return [&](int64_t /*i*/) { return wrap(value, call.out().type); };
}

}  // namespace

Definitions define_fill() {
  return {{.name = "fill",
           .parameters = {{"out", Role::output}, {"value", Role::constant}, overflow_parameter()},
           .typed = {"out"},
           .combinations = repeated(types_where()),
           .policies = with_storing({&kRangeTest, &kViaOverflow, &kNoSuchValue}),
           .bind = bind_fill,
           .validate = validate_fill,
           .rules = {"fill.value"}}};
}

}  // namespace tilecheck::reference::ops
