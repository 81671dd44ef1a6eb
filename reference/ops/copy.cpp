#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_copy(const Operands& operands) {
  operands.require_same_type("elementwise.type", {"x"}, "out");
  operands.require_broadcast({"x"});
}

Element bind_copy(const Call& call, Arithmetic& /*arithmetic*/) {
  return [&x = call.input("x")](int64_t i) { return x.get(i); };
}

}  // namespace

Definitions define_copy() {
  return {{.name = "copy",
           .parameters = {{"x", Role::element}, {"out", Role::output}},
           .typed = {"out"},
           .combinations = repeated(types_where()),
           .bind = bind_copy,
           .validate = validate_copy,
           .rules = {"elementwise.type", "elementwise.shape"},
           .share_metadata = {"x", "out"},
           .moves_bits = true}};
}

}  // namespace tilecheck::reference::ops
