// How a compiled program falls on the tiles. It is counted from the mappings, not timed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilecheck::engine {

// The vertices that one op adds to a compute set.
struct VertexProfile {
  // The op and its operand types, such as "cast<f32,f16>".
  std::string name;
  // A 1D vertex is a tile's one contiguous region, which its workers share. A 2D vertex is one
  // worker's list of regions.
  int64_t vertices_1d = 0;
  int64_t vertices_2d = 0;
  // Ops with the same number are fused, and go through memory together.
  int pass = 0;
};

// An op that was appended straight to a program is a compute set of its own.
struct ComputeSetProfile {
  std::string name;
  std::vector<VertexProfile> vertices;
  // Such as "y: f64 -> f32".
  std::vector<std::string> inserted_casts;
  // The operands that go through a temporary, for overlap or because strides cannot describe them.
  std::vector<std::string> inserted_copies;
  int tiles_used = 0;
  // Operand bytes that lie on another tile than the vertex that uses them.
  int64_t exchanged_bytes = 0;
  // The busiest tile's elements over the mean of all the target's tiles: 1 is even.
  double imbalance = 1;
};

struct Profile {
  std::string text() const;
  std::string json() const;

  // In program order, and once each, however often a loop runs them.
  std::vector<ComputeSetProfile> compute_sets;
  // Of the graph's variables.
  std::vector<int64_t> bytes_per_tile;
};

}  // namespace tilecheck::engine
