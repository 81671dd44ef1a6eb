// A workload with data, ready to run.
#pragma once

#include <memory>

#include "workloads.h"

namespace tilecheck::engine::bench {

// Views apply to the first slot of the workload's shape, and data to all of those.
// clang-format off
enum class Variation : uint8_t {
  none, prime_size, misaligned, strided, reversed, concatenated, broadcast, one_tile, many_tiles,
  ties, subnormals, nans, one_line,
};
inline constexpr const char* kVariationNames[] = {
  "plain", "prime size", "misaligned", "strided", "reversed", "concatenated", "broadcast", "1 tile",
  "1472 tiles", "ties", "subnormals", "NaNs", "one-line call",
};
// clang-format on

bool applies(Variation variation, const Workload& workload);

class Instance {
 public:
  Instance(const Workload& workload, int64_t elements, Variation variation);

  // Compiles the workload, and checks what one run gives. Returns what is wrong, or nothing.
  std::string prepare(CompileOptions options);
  void run();

  const Workload& workload() const { return workload_; }
  const Shape& shape() const { return shape_; }
  int64_t elements() const { return shape_[0] * shape_[1]; }
  // The slots' memory, before any view.
  const std::vector<Array>& arrays() const { return arrays_; }
  // Read and written, for each element.
  int64_t bytes_per_element() const;

 private:
  std::string check_run();

  const Workload& workload_;
  Variation variation_;
  Shape shape_;
  Graph graph_;
  std::vector<std::shared_ptr<void>> buffers_;
  std::vector<Array> arrays_;
  Tensors tensors_;
  std::vector<Executable> by_sign_;
  size_t turn_ = 0;
};

}  // namespace tilecheck::engine::bench
