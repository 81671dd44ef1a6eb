// What the benchmarks time.
#pragma once

#include <tilecheck/engine.h>

#include <functional>
#include <string>
#include <vector>

#include "oracle.h"

namespace tilecheck::engine::bench {

using oracle::Real;

inline constexpr float kA = 0.3F;
inline constexpr float kB = 0.7F;

enum class Values : uint8_t { normal, positive, levels, mask, minus_one, one };

struct Slot {
  Type type;
  Access access = Access::read;
  Values values = Values::normal;
  // A small operand has a shape of its own. The others have the workload's.
  std::optional<Shape> shape;
};

using Tensors = std::vector<Tensor>;
using Reals = std::vector<Real>;

// The last slot that is written is the result.
struct Workload {
  std::string name;
  std::vector<Slot> slots;
  // Runs take sign 1 and -1 in turn, which keeps data that is updated in place from settling.
  std::function<void(Graph&, Program&, const Tensors&, double sign)> append;
  // For sign 1, the result's element from each slot's, or for a reduction all of them from all of
  // the first two slots'.
  std::function<Real(const Reals&)> element;
  std::function<Reals(const Reals&, const Reals&)> reduction;

  int64_t inner = 0;        // The length of the last axis, if it matters.
  bool transposed = false;  // Whether the second slot is.
  bool fuse = true;
  bool stochastic = false;
  std::function<void(const std::vector<Array>&)> one_line;
};

// The rows that are compared with the peers, and then the chain, fused and unfused.
std::vector<Workload> table_workloads();
// Each op on common types.
std::vector<Workload> op_workloads();
// Each op on every type or pair of types.
std::vector<Workload> all_workloads();

}  // namespace tilecheck::engine::bench
