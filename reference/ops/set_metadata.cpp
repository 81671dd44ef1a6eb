#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

Encoding encoding_from_metadata(Bits metadata) {
  constexpr std::array kByTopBits{Type::e5m2fnuz, Type::e5m2, Type::e4m3fnuz, Type::e4m3fn};
  const int scale = static_cast<int>(metadata & 0x3f);
  return {kByTopBits[metadata >> 6], scale > kMaxScale ? scale - 64 : scale};
}

void validate_set_metadata(const Operands& operands) {
  operands.require(is_scalable(operands.type("x")), "set_metadata.operand", "x", "an 8-bit float");
  operands.require(operands.type("metadata") == Type::u8 && operands.size("metadata") == 1,
                   "set_metadata.operand", "metadata", "one u8");
}

}  // namespace

Definitions define_set_metadata() {
  return {{.name = "set_metadata",
           .parameters = {{"x", Role::output}, {"metadata", Role::whole}},
           .validate = validate_set_metadata,
           .rules = {"set_metadata.operand"},
           .retag = encoding_from_metadata}};
}

}  // namespace tilecheck::reference::ops
