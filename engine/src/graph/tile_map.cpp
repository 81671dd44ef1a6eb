#include "graph/tile_map.h"

#include <algorithm>
#include <iterator>

namespace tilecheck::engine {

TileRun TileMap::run_at(int64_t index) const {
  const auto next = assigned_.upper_bound(index);
  if (next != assigned_.end() && next->second.begin <= index) return next->second;

  const int64_t partition = partitions_.partition_of(index);
  auto [begin, end] = partitions_[partition];
  if (next != assigned_.end()) end = std::min(end, next->second.begin);
  if (next != assigned_.begin()) begin = std::max(begin, std::prev(next)->first);
  return {begin, end, static_cast<int>((partition + first_tile_) % tiles_)};
}

void TileMap::cut_at(int64_t index) {
  const auto next = assigned_.upper_bound(index);
  if (next == assigned_.end() || next->second.begin >= index) return;
  assigned_[index] = {next->second.begin, index, next->second.tile};
  next->second.begin = index;
}

void TileMap::assign(const TileRun& run) {
  cut_at(run.begin);
  cut_at(run.end);
  assigned_.erase(assigned_.upper_bound(run.begin), assigned_.upper_bound(run.end));
  assigned_[run.end] = run;
}

}  // namespace tilecheck::engine
