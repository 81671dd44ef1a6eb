// Compiling and running programs.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tilecheck/engine/graph.h"
#include "tilecheck/engine/profile.h"
#include "tilecheck/engine/program.h"

namespace tilecheck::engine {

// The sizes at which the engine changes method. They change speed and never results.
struct Thresholds {
  // The elements that go through all the kernels of a pass together.
  int64_t block_elements = 1024;
  // Shorter rows are packed together into blocks, even if an operand must then be gathered.
  int64_t short_row_elements = 256;
  // The least work that is worth a thread.
  int64_t bytes_per_thread = 192 << 10;
  // A pass that touches this much writes its outputs past the cache.
  int64_t streaming_bytes = 32 << 20;
  // The side of the squares in which a transposed operand is read.
  int64_t transpose_elements = 512;
  // Up to this many levels, a histogram compares each element with all of them.
  int64_t histogram_compared_levels = 24;
  // With more levels, it starts a search from a table of up to this size.
  int64_t histogram_buckets = 1 << 16;
  // The rows that bias_grad adds in f64 before it checks that nothing was rounded.
  int64_t summed_rows = 256;
};

// For setting thresholds by name. Each runs from 1 to its `most`.
struct ThresholdField {
  std::string_view name;
  int64_t Thresholds::*member;
  int64_t most = INT64_MAX;
};

inline constexpr ThresholdField kThresholdFields[] = {
    {"block_elements", &Thresholds::block_elements, 1 << 20},
    {"short_row_elements", &Thresholds::short_row_elements},
    {"bytes_per_thread", &Thresholds::bytes_per_thread},
    {"streaming_bytes", &Thresholds::streaming_bytes},
    {"transpose_elements", &Thresholds::transpose_elements, 1 << 12},
    {"histogram_compared_levels", &Thresholds::histogram_compared_levels},
    {"histogram_buckets", &Thresholds::histogram_buckets, 1 << 24},
    {"summed_rows", &Thresholds::summed_rows, 1 << 20},
};

struct CompileOptions {
  // The most threads to use. 0 means one for each hardware thread.
  int threads = 0;
  // One of instruction_sets(). Empty means the best.
  std::string instruction_set;
  // Whether neighbouring element-wise ops share one pass over memory.
  bool fuse = true;
  Thresholds thresholds;
};

// The Highway targets that this build holds and this CPU runs, best first.
std::vector<std::string> instruction_sets();

// A compiled program. It keeps its variables alive, so it may outlive the graph. Executables that
// write no variable of each other's may run at once; one executable runs once at a time.
class Executable {
 public:
  // Throws BuildError.
  Executable(const Graph& graph, const Program& program, const CompileOptions& options = {});
  Executable(Executable&&) noexcept;
  Executable& operator=(Executable&&) noexcept;
  ~Executable();

  // Allocates nothing, and neither depends on nor changes the caller's floating-point mode. Throws
  // RunError, after which it can run again.
  void run();

  // Reads the mappings as they are now.
  Profile profile() const;
  const std::string& instruction_set() const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace tilecheck::engine
