#pragma once

#include "properties/generators/builder.h"

namespace tilecheck::properties {

using Types = std::vector<Type>;

/// What the fuzzer needs to know of an op.
struct OpGenerator {
  /// The types that its `typed` operands may have.
  std::vector<Types> combinations;
  /// A valid step in a cell, whose tensors are added to the builder's case.
  Step (*draw)(const Cell&, Builder&) = nullptr;
};

/// Empty for an op that computes no elements.
const OpGenerator& generator_of(Op op);

inline Step draw_step(const Cell& cell, Builder& builder) {
  return generator_of(cell.op).draw(cell, builder);
}

namespace steps {

#define TILECHECK_DECLARATION(name) OpGenerator name();
TILECHECK_ELEMENT_OPS(TILECHECK_DECLARATION)
#undef TILECHECK_DECLARATION

std::vector<Types> pairs(const Types& firsts, const Types& seconds);
/// Each type, as all of so many operands.
std::vector<Types> repeated(const Types& types, size_t times);
std::vector<Types> joined(std::vector<Types> first, const std::vector<Types>& second);

}  // namespace steps
}  // namespace tilecheck::properties
