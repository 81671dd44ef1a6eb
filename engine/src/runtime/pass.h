// Ops that go through memory together.
#pragma once

#include "runtime/node.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {

// Elements that one or more ops of a pass stream through.
struct Stream {
  AddressMap address_map;  // Strided.
  int element_size;
  // False for a temporary that nothing outside the pass uses.
  bool in_memory = true;
};

// The streams have one shape, and one that is written overlaps no other. No op reads a whole
// operand that an earlier one writes. An op that traps is alone, and a reduction is last.
std::unique_ptr<Node> make_pass(std::vector<PlacedOp> ops, std::vector<Stream> streams,
                                RunState& state);

}  // namespace tilecheck::engine
