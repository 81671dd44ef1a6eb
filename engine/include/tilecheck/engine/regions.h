// Splitting runs of elements among tiles or workers.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace tilecheck::engine {

// The indices from begin up to, but not including, end.
struct Interval {
  int64_t begin;
  int64_t end;
  bool operator==(const Interval&) const = default;
};

using Regions = std::vector<Interval>;

struct SplitOptions {
  // Partitions hold whole grains, counted along the regions laid end to end.
  int64_t grain = 1;
  // The least and most elements for a partition. The minimum wins.
  int64_t min_elements = 0;
  int64_t max_elements = std::numeric_limits<int64_t>::max();
  // The longest region of a partition, rounded down to whole grains.
  int64_t max_region = std::numeric_limits<int64_t>::max();
};

// Deals the regions, in order, into even partitions: at most `partitions` of them, unless
// max_elements calls for more.
std::vector<Regions> split_regions(const Regions& regions, int64_t partitions,
                                   const SplitOptions& options = {});

}  // namespace tilecheck::engine
