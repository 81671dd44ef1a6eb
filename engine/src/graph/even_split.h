// The arithmetic of split_regions, in closed form.
#pragma once

#include <cstdint>

#include "tilecheck/engine/regions.h"

namespace tilecheck::engine {

// For a numerator of at least 0 and a denominator of at least 1.
constexpr int64_t divide_up(int64_t numerator, int64_t denominator) {
  return numerator / denominator + (numerator % denominator == 0 ? 0 : 1);
}

constexpr int64_t round_up(int64_t count, int64_t unit) { return divide_up(count, unit) * unit; }

// The indices below `elements`, cut into partitions whose sizes differ by at most a grain.
class EvenSplit {
 public:
  EvenSplit(int64_t elements, int64_t partitions, const SplitOptions& options);

  int64_t size() const { return partitions_; }
  Interval operator[](int64_t partition) const;
  int64_t partition_of(int64_t index) const;

 private:
  int64_t elements_;
  int64_t grain_;
  int64_t grains_;
  int64_t partitions_ = 0;
};

}  // namespace tilecheck::engine
