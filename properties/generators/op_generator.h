// The build collects every ops/NAME.cpp, which defines `Generators generate_NAME()`. An op that no
// such file names is generated from its signature.
#pragma once

#include "properties/generators/builder.h"

namespace tilecheck::properties {

/// What the fuzzer knows of an op beyond its signature.
struct OpGenerator {
  std::string_view op;
  /// A valid step in a cell, whose tensors are added to the builder's case.
  reference::Step (*draw)(const reference::Cell&, Builder&) = nullptr;
  /// In place of `usual_interest`.
  int (*interest)(const reference::Cell&) = nullptr;
  /// For an op that computes no elements: puts some steps of it in a finished program.
  void (*insert)(Draw&, reference::Case&) = nullptr;
};

/// Its functions are null where the op has none of its own.
const OpGenerator& generator_of(reference::Op op);

reference::Step draw_step(const reference::Cell& cell, Builder& builder);

/// Hard values in every operand, and each form of the op in turn.
reference::Step draw_from_signature(const reference::Cell& cell, Builder& b);

/// How many times more often than the plainest cell one of an ordinary op deserves a visit.
int usual_interest(const reference::Cell& cell);

namespace steps {

using Generators = std::vector<OpGenerator>;
Generators from_every_file();

}  // namespace steps
}  // namespace tilecheck::properties
