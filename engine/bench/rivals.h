// What the engine is timed beside. These are compiled for the benchmarking machine itself.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "instance.h"

namespace tilecheck::engine::bench {

struct Rival {
  std::string name;
  // Works on the rows from begin to end of a plain instance.
  std::function<void(const Instance&, int64_t begin, int64_t end)> run;
};

// Eigen and OpenBLAS, where they have the op.
std::vector<Rival> peers_for(const Workload& workload);
std::string peer_versions();

// Loops that move the workload's bytes and compute next to nothing. The fastest is the limit.
std::vector<Rival> limits_for(const Workload& workload);

}  // namespace tilecheck::engine::bench
