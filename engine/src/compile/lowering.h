// From a program's steps to the nodes that run them.
#pragma once

#include <string>
#include <vector>

#include "runtime/node.h"
#include "tilecheck/engine/graph.h"

namespace tilecheck::engine {

// What the profile needs to know of a compute set.
struct LoweredSet {
  struct Member {
    std::shared_ptr<const Op> op;
    int pass;
    std::vector<std::string> copied_operands;
  };

  std::string name;
  std::vector<Member> members;
};

struct Lowered {
  Nodes nodes;
  std::vector<LoweredSet> sets;
};

// Reserves the state's scratch. Throws BuildError.
Lowered lower(const Graph& graph, const Program& program, bool fuse, RunState& state);

}  // namespace tilecheck::engine
