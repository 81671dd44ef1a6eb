#include "graph/variable.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "formats.h"
#include "graph/storage.h"
#include "graph/view.h"
#include "refusal.h"

namespace tilecheck::engine {
namespace {

int64_t vector_elements(int element_size, const Target& target) {
  return std::max(1, target.vector_bytes / element_size);
}

// A scale must fit the six bits that set_metadata has for it.
constexpr int kLeastScale = -32;
constexpr int kGreatestScale = 31;

std::shared_ptr<Variable> declare(Format format, int64_t elements, const Target& target,
                                  const std::string& name) {
  if (is_scaled_float(format.type) ? format.scale < kLeastScale || format.scale > kGreatestScale
                                   : format.scale != 0) {
    refuse("graph.scale", "variable", name.empty() ? "format" : name,
           "a scale from -32 to 31 for an 8-bit float, and 0 for other types", describe(format));
  }
  const int size = size_of(format.type);
  return std::make_shared<Variable>(
      Variable{name, format, size, elements, nullptr, nullptr, linear_map(elements, size, target)});
}

Tensor tensor_of(const std::shared_ptr<Variable>& variable, AddressMap address_map) {
  return Tensor(std::make_shared<View>(View{variable->format, std::move(address_map), {variable}}));
}

}  // namespace

Tensor make_variable(Format format, const Shape& shape, const Target& target,
                     const VariableOptions& options) {
  require_shape("graph.shape", "variable", shape);
  constexpr int kGreatestAlignment = 4096;  // A page.
  if (options.alignment > kGreatestAlignment || !std::has_single_bit<unsigned>(options.alignment)) {
    refuse("graph.alignment", "variable", "alignment", "a power of two, up to 4096",
           describe(options.alignment));
  }
  const auto variable = declare(format, count_of(shape), target, options.name);
  variable->storage = allocate(variable->elements * variable->element_size,
                               std::max(options.alignment, variable->element_size));
  variable->data = variable->storage.get();
  return tensor_of(variable,
                   strided_address_map(variable.get(), shape, row_major_strides(shape), 0));
}

Tensor make_bound(const Array& array, const Target& target, const std::string& name) {
  const Shape& shape = array.shape;
  require_shape("graph.shape", "bind", shape);
  const Shape strides = array.strides.empty() ? row_major_strides(shape) : array.strides;
  if (strides.size() != shape.size()) {
    refuse("bind.strides", "bind", "strides", "one for each axis of " + describe(shape),
           describe(strides));
  }

  Int128 below = 0;
  Int128 span = count_of(shape) == 0 ? 0 : 1;
  for (size_t axis = 0; axis < shape.size() && span != 0; ++axis) {
    const Int128 reach = Int128{strides[axis]} * (shape[axis] - 1);
    below += std::max<Int128>(-reach, 0);
    span += reach < 0 ? -reach : reach;
    if (span > kMaxElements) {
      refuse("bind.strides", "bind", "strides", "a span of at most 2^56 elements",
             describe(strides));
    }
  }
  const int size = size_of(array.format.type);
  if (span != 0 && (array.data == nullptr || std::bit_cast<uintptr_t>(array.data) % size != 0)) {
    refuse("bind.address", "bind", "data", fmt::format("a multiple of {}, and not null", size),
           fmt::format("{}", array.data));
  }

  const auto first = static_cast<int64_t>(below);
  const auto variable = declare(array.format, static_cast<int64_t>(span), target, name);
  variable->data = static_cast<std::byte*>(array.data) - first * size;
  if (array.read_only) variable->lifetime = Lifetime::constant;
  return tensor_of(variable, strided_address_map(variable.get(), shape, strides, first));
}

TileMap linear_map(int64_t elements, int element_size, const Target& target,
                   const LinearMapping& mapping) {
  // A small tensor stays on a few tiles, since a vertex with less than this is mostly overhead.
  constexpr int kLeastBytesPerTile = 128;
  const SplitOptions options = {
      .grain = mapping.grain.value_or(vector_elements(element_size, target)),
      .min_elements = mapping.min_elements_per_tile.value_or(kLeastBytesPerTile / element_size)};
  return {EvenSplit(elements, target.tiles, options), target.tiles, mapping.first_tile};
}

RunOnTile run_on_one_tile(Cursor& cursor, int64_t position) {
  StridedRun run = cursor.run_at(position);
  const TileRun held = run.variable->tiles.run_at(run.offset);
  if (run.stride != 0) {
    const int64_t room = run.stride > 0 ? held.end - run.offset : run.offset - held.begin + 1;
    run.count = std::min(run.count, divide_up(room, std::abs(run.stride)));
  }
  return {run, held.tile};
}

EvenSplit split_among_workers(int64_t elements, int element_size, const Target& target) {
  // Short vertices let any number of threads take even shares of one tile.
  constexpr int64_t kLongestVertex = 1 << 14;
  const int64_t grain = vector_elements(element_size, target);
  return {elements,
          target.workers,
          {.grain = grain, .min_elements = 2 * grain, .max_elements = kLongestVertex}};
}

}  // namespace tilecheck::engine
