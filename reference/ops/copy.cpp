#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate(const Operands& operands) {
  operands.require_same_type("elementwise.type", {"x"}, "out");
  operands.require_broadcast({"x"});
}

Element bind(const Call& call, Arithmetic& /*arithmetic*/) {
  return [&x = call.input("x")](int64_t i) { return x.get(i); };
}

}  // namespace

OpDefinition copy() {
  return {.name = "copy",
          .parameters = {{"x", Role::element}, {"out", Role::output}},
          .typed = {"out"},
          .validate = validate,
          .bind = bind,
          .share_metadata = {"x", "out"},
          .moves_bits = true};
}

}  // namespace tilecheck::reference::ops
