// Which tile holds each element of a variable.
#pragma once

#include <cstdint>
#include <map>

#include "graph/even_split.h"

namespace tilecheck::engine {

// Neighbouring elements on one tile.
struct TileRun {
  int64_t begin;
  int64_t end;
  int tile;
};

// A formula that deals partitions to the tiles in turn, under any runs that were assigned one by
// one. So linear and round-robin mappings take constant space.
class TileMap {
 public:
  TileMap(const EvenSplit& partitions, int tiles, int first_tile = 0)
      : partitions_(partitions), tiles_(tiles), first_tile_(first_tile) {}

  TileRun run_at(int64_t index) const;
  void assign(const TileRun& run);

 private:
  // Makes sure that no assigned run straddles `index`.
  void cut_at(int64_t index);

  EvenSplit partitions_;
  int tiles_;
  int first_tile_;
  std::map<int64_t, TileRun> assigned_;  // By their ends.
};

}  // namespace tilecheck::engine
