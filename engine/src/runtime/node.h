// The steps of a compiled program.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "graph/step.h"
#include "runtime/piece_walker.h"

namespace tilecheck::engine {

// What an executable's nodes share.
struct RunState {
  // Makes sure that `allocate_scratch` gives at least this much.
  void reserve(int shares, int streams, int64_t block_elements, int64_t square_bytes);
  void allocate_scratch();

  Setting setting;
  uint64_t executions = 0;
  std::vector<Scratch> scratch;  // By share.

  int reserved_streams = 0;
  int64_t reserved_block_bytes = 0;
  int64_t reserved_square_bytes = 0;
  std::shared_ptr<std::byte> storage;
};

class Node {
 public:
  virtual ~Node() = default;
  // Starts in the default floating-point mode.
  virtual void run(RunState& state) = 0;
};

using Nodes = std::vector<std::unique_ptr<Node>>;

inline void run_all(const Nodes& nodes, RunState& state) {
  for (const auto& node : nodes) node->run(state);
}

std::unique_ptr<Node> make_repeat(uint64_t times, Nodes body);
std::unique_ptr<Node> make_counted_loop(const CountedLoop& loop, Nodes body);

// An op whose operands are all whole.
struct Task {
  std::function<void()> run;
  int tile;
  std::vector<Tensor> tensors;  // Kept alive.
};

// Runs independent tasks, those of one tile on one thread.
std::unique_ptr<Node> make_tasks(std::vector<Task> tasks, int threads, bool is_execution);

// Copies between any view and a dense one of its shape, from a list of its runs. It is the last
// resort, since that list can be as long as the view.
std::unique_ptr<Node> make_gather(const Tensor& from, const Tensor& to);

}  // namespace tilecheck::engine
