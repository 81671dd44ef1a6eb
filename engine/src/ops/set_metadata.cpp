#include <array>

#include "graph/view.h"
#include "ops/op.h"

namespace tilecheck::engine {
namespace {

Format format_of(std::byte metadata) {
  constexpr std::array kTypes = {Type::e5m2fnuz, Type::e5m2, Type::e4m3fnuz, Type::e4m3fn};
  const int bits = std::to_integer<int>(metadata);
  // The scale is the low bits, in two's complement, and the bits above it choose the type.
  constexpr int kScaleBits = 6;
  constexpr int kScaleSign = 1 << (kScaleBits - 1);
  return {kTypes[bits >> kScaleBits], (bits & (kScaleSign - 1)) - (bits & kScaleSign)};
}

}  // namespace

void set_metadata(Program& program, const Tensor& x, const Tensor& metadata) {
  const Rule operands = {"set_metadata.operand", "set_metadata"};
  operands.type("x", x, is_scaled_float(x.type()), "an 8-bit float");
  operands.type("metadata", metadata, metadata.type() == Type::u8, "u8");
  operands.one_element("metadata", metadata);
  for (const auto& variable : x.view().made_from) {
    if (variable->lifetime != Lifetime::constant) continue;
    refuse("write.constant", operands.op, "x", "a view made from no constant", "one that is");
  }
  const auto task = [x](const Setting&, std::span<std::byte* const> data) {
    return [x, byte = data[0]] {
      for (const auto& variable : x.view().made_from) variable->format = format_of(*byte);
    };
  };
  append(program, {.name = "set_metadata",
                   .operands = {{"metadata", metadata, Access::read, true}},
                   .task = task});
}

}  // namespace tilecheck::engine
