#include "graph/even_split.h"

#include <algorithm>

#include "formats.h"
#include "refusal.h"

namespace tilecheck::engine {

EvenSplit::EvenSplit(int64_t elements, int64_t partitions, const SplitOptions& options)
    : elements_(elements), grain_(options.grain), grains_(divide_up(elements, options.grain)) {
  if (elements == 0) return;
  int64_t most_grains = std::min(divide_up(grains_, partitions), options.max_elements / grain_);
  if (options.min_elements > 0) {
    const int64_t most_partitions = grains_ / divide_up(options.min_elements, grain_);
    most_grains = std::max(most_grains, divide_up(grains_, std::max<int64_t>(1, most_partitions)));
  }
  partitions_ = divide_up(grains_, std::max<int64_t>(1, most_grains));
}

Interval EvenSplit::operator[](int64_t partition) const {
  const auto start = [&](Int128 at) {
    return static_cast<int64_t>(std::min<Int128>(elements_, at * grains_ / partitions_ * grain_));
  };
  return {start(partition), start(partition + 1)};
}

int64_t EvenSplit::partition_of(int64_t index) const {
  return static_cast<int64_t>((Int128{index / grain_ + 1} * partitions_ - 1) / grains_);
}

std::vector<Regions> split_regions(const Regions& regions, int64_t partitions,
                                   const SplitOptions& options) {
  if (partitions < 1 || options.grain < 1) {
    refuse("mapping.range", "split_regions", "partitions and grain", "at least 1",
           describe(Shape{partitions, options.grain}));
  }
  int64_t elements = 0;
  for (const auto& [begin, end] : regions) {
    if (begin < 0 || end < begin) {
      refuse("mapping.range", "split_regions", "regions", "0 <= begin <= end",
             describe(Shape{begin, end}));
    }
    elements += end - begin;
  }

  const int64_t longest = std::max<int64_t>(1, options.max_region / options.grain) * options.grain;
  const EvenSplit split(elements, partitions, options);
  std::vector<Regions> result(split.size());
  int64_t dealt = 0;
  for (auto [begin, end] : regions) {
    while (begin < end) {
      const int64_t partition = split.partition_of(dealt);
      const int64_t length = std::min({end - begin, split[partition].end - dealt, longest});
      result[partition].push_back({begin, begin + length});
      begin += length;
      dealt += length;
    }
  }
  return result;
}

}  // namespace tilecheck::engine
