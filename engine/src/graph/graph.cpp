#include "tilecheck/engine/graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/view.h"
#include "ops/op.h"
#include "refusal.h"
#include "runtime/fork_join.h"
#include "tilecheck/engine/calls.h"

namespace tilecheck::engine {
namespace {

Variable& variable_of(const Tensor& whole) { return *whole.view().made_from.front(); }

void require_in_range(std::string_view op, std::string_view operand, int64_t value, int64_t least,
                      int64_t most) {
  if (value >= least && value <= most) return;
  refuse("mapping.range", op, operand, fmt::format("{} to {}", least, most), describe(value));
}

// Puts the elements at the row-major positions of `positions` on its tile.
void assign(Cursor& cursor, const TileRun& positions) {
  for (int64_t at = positions.begin; at < positions.end;) {
    const StridedRun run = cursor.run_at(at);
    const int64_t count = run.stride == 1 ? std::min(run.count, positions.end - at) : 1;
    run.variable->tiles.assign({run.offset, run.offset + count, positions.tile});
    at += count;
  }
}

// Maps a view by its row-major positions.
void apply_map(const Tensor& tensor, const TileMap& map) {
  const AddressMap& address_map = address_map_of(tensor);
  const int64_t elements = address_map.elements();
  if (elements != 0 && address_map.is_dense() &&
      address_map.boxes[0].variable->elements == elements) {
    address_map.boxes[0].variable->tiles = map;
    return;
  }
  Cursor cursor(address_map);
  for (int64_t at = 0; at < elements; at = map.run_at(at).end) assign(cursor, map.run_at(at));
}

}  // namespace

Target Target::host() { return {.tiles = hardware_threads()}; }

Graph::Graph(const Target& target) : target_(target) {
  // This is far above any real target, and keeps products of the three within 64 bits.
  constexpr int kMost = 1 << 20;
  require_in_range("graph", "tiles", target.tiles, 1, kMost);
  require_in_range("graph", "workers", target.workers, 1, kMost);
  require_in_range("graph", "vector_bytes", target.vector_bytes, 1, kMost);
}

Tensor Graph::adopt(Tensor tensor) {
  variable_of(tensor).position = static_cast<int64_t>(variables_.size());
  variables_.push_back(tensor.view().made_from.front());
  return tensor;
}

void Graph::require_own(const Tensor& tensor, std::string_view op, std::string_view operand) const {
  for (const auto& variable : tensor.view().made_from) {
    const int64_t position = variable->position;
    if (position < 0 || (position < std::ssize(variables_) && variables_[position] == variable)) {
      continue;
    }
    refuse("graph.foreign", op, operand, "a tensor of this graph", "one of another graph");
  }
}

Tensor Graph::add_variable(Format format, const Shape& shape, const VariableOptions& options) {
  return adopt(make_variable(format, shape, target_, options));
}

Tensor Graph::add_temporary(Format format, const Shape& shape, const VariableOptions& options) {
  Tensor tensor = add_variable(format, shape, options);
  variable_of(tensor).lifetime = Lifetime::temporary;
  return tensor;
}

Tensor Graph::add_constant(const Array& values, const VariableOptions& options) {
  const Tensor tensor = make_variable(values.format, values.shape, target_, options);
  copy(values, Array(values.format, variable_of(tensor).data, values.shape));
  variable_of(tensor).lifetime = Lifetime::constant;
  return adopt(tensor);
}

Tensor Graph::add_constant(Format format, Constant value, const VariableOptions& options) {
  uint64_t code = 0;
  const Array element(format, &code, {});
  fill(element, value);
  return add_constant(element, options);
}

Tensor Graph::add_bias_for(const Tensor& x, const VariableOptions& options) {
  require_own(x, "add_bias_for", "x");
  require_channels("add_bias_for", x);
  const int64_t channels = x.shape()[1];
  Tensor bias = add_variable(x.declared_format(), {channels}, options);
  if (x.elements() == 0) return bias;

  const int64_t channel_stride = row_major_strides(x.shape())[1];
  Cursor cursor(address_map_of(x));
  for (int64_t channel = 0; channel < channels; ++channel) {
    const StridedRun start = cursor.run_at(channel * channel_stride);
    variable_of(bias).tiles.assign(
        {channel, channel + 1, start.variable->tiles.run_at(start.offset).tile});
  }
  return bias;
}

Tensor Graph::bind(const Array& array, const std::string& name) {
  return adopt(make_bound(array, target_, name));
}

void Graph::map_linearly(const Tensor& tensor, const LinearMapping& mapping) {
  constexpr std::string_view kOp = "map_linearly";
  require_own(tensor, kOp, "tensor");
  require_in_range(kOp, "grain", mapping.grain.value_or(1), 1, kMaxElements);
  require_in_range(kOp, "min_elements_per_tile", mapping.min_elements_per_tile.value_or(0), 0,
                   kMaxElements);
  require_in_range(kOp, "first_tile", mapping.first_tile, 0, target_.tiles - 1);
  apply_map(tensor, linear_map(tensor.elements(), size_of(tensor.type()), target_, mapping));
}

void Graph::map_round_robin(const Tensor& tensor, int64_t grain) {
  require_own(tensor, "map_round_robin", "tensor");
  require_in_range("map_round_robin", "grain", grain, 1, kMaxElements);
  const EvenSplit grains(tensor.elements(), 1, {.grain = grain, .max_elements = grain});
  apply_map(tensor, TileMap(grains, target_.tiles));
}

void Graph::map_to_tile(const Tensor& tensor, int tile) {
  require_own(tensor, "map_to_tile", "tensor");
  require_in_range("map_to_tile", "tile", tile, 0, target_.tiles - 1);
  apply_map(tensor, TileMap(EvenSplit(tensor.elements(), 1, {}), target_.tiles, tile));
}

void Graph::set_tile_mapping(const Tensor& tensor, const TileMapping& mapping) {
  constexpr std::string_view kOp = "set_tile_mapping";
  require_own(tensor, kOp, "tensor");
  require_in_range(kOp, "tiles", std::ssize(mapping), 0, target_.tiles);
  std::vector<TileRun> runs;
  for (int tile = 0; tile < std::ssize(mapping); ++tile) {
    for (const auto& [begin, end] : mapping[tile]) {
      require_in_range(kOp, "end", end, 0, tensor.elements());
      require_in_range(kOp, "begin", begin, 0, end);
      runs.push_back({begin, end, tile});
    }
  }
  Cursor cursor(address_map_of(tensor));
  for (const TileRun& run : runs) assign(cursor, run);
}

TileMapping Graph::tile_mapping(const Tensor& tensor) const {
  require_own(tensor, "tile_mapping", "tensor");
  TileMapping mapping(target_.tiles);
  Cursor cursor(address_map_of(tensor));
  for (int64_t at = 0, end = tensor.elements(); at < end;) {
    const auto [run, tile] = run_on_one_tile(cursor, at);
    Regions& regions = mapping[tile];
    if (regions.empty() || regions.back().end != at) regions.push_back({at, at});
    regions.back().end = at += run.count;
  }
  return mapping;
}

}  // namespace tilecheck::engine
