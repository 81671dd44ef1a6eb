#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_select(const Operands& operands) {
  operands.require_same_type("elementwise.type", {"x", "y"}, "out");
  operands.require(operands.type("condition") == Type::boolean, "elementwise.type", "condition",
                   "bool");
  operands.require_broadcast({"x", "y", "condition"});
}

Element bind_select(const Call& call, Arithmetic& /*arithmetic*/) {
  return [&x = call.input("x"), &y = call.input("y"), &condition = call.input("condition")](
             int64_t i) { return condition.get(i) != 0 ? x.get(i) : y.get(i); };
}

}  // namespace

Definitions define_select() {
  const Parameter condition{.name = "condition", .role = Role::element, .type = [](const Cell&) {
                              return Type::boolean;
                            }};
  return {
      {.name = "select",
       .parameters = {{"x", Role::element}, {"y", Role::element}, condition, {"out", Role::output}},
       .typed = {"out"},
       .combinations = repeated(types_where()),
       .bind = bind_select,
       .validate = validate_select,
       .rules = {"elementwise.type", "elementwise.shape"},
       .share_metadata = {"x", "y", "out"},
       .moves_bits = true}};
}

}  // namespace tilecheck::reference::ops
