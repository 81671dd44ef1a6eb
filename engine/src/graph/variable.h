// The memory behind tensors.
#pragma once

#include <memory>
#include <string>

#include "graph/address_map.h"
#include "graph/tile_map.h"
#include "tilecheck/engine/graph.h"

namespace tilecheck::engine {

enum class Lifetime : uint8_t { lasting, constant, temporary };

// A flat run of elements. For a bound array, it reaches from the lowest element to the highest.
struct Variable {
  std::byte* address(int64_t offset) const { return data + offset * element_size; }

  std::string name;
  Format format;  // As it is now.
  int element_size;
  int64_t elements;
  std::byte* data;
  std::shared_ptr<std::byte> storage;  // Empty if the caller owns the data.
  TileMap tiles;
  Lifetime lifetime = Lifetime::lasting;
  // Its place among its graph's variables. The engine's own temporaries are in no graph.
  int64_t position = -1;
};

// Row-major tensors that are in no graph yet. They check their arguments.
Tensor make_variable(Format format, const Shape& shape, const Target& target = {},
                     const VariableOptions& options = {});
Tensor make_bound(const Array& array, const Target& target = {}, const std::string& name = {});

TileMap linear_map(int64_t elements, int element_size, const Target& target,
                   const LinearMapping& mapping = {});

struct RunOnTile {
  StridedRun run;
  int tile;
};

// As much of the run at `position` as lies on one tile.
RunOnTile run_on_one_tile(Cursor& cursor, int64_t position);

// How a tile's elements are split among its workers.
EvenSplit split_among_workers(int64_t elements, int element_size, const Target& target);

}  // namespace tilecheck::engine
