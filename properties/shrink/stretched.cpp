// The passes over a stretched case, which find the size at which it starts to fail.
#include <algorithm>
#include <bit>

#include "properties/shrink/passes.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/axes.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

// A case of up to this many elements is unfolded, so that the ordinary passes can work on it.
constexpr int64_t kLargestUnfolded = 1 << 13;

std::vector<Dimension> full_dimensions(const Case& program) {
  return dimensions_of(program.program.front(), program.tensors, stretched_placement);
}

/// The case with a dimension cut to `extent`, and its core to at most `period`.
Case resized(Case program, const Dimension& dimension, int64_t extent, int64_t period) {
  for (const auto& [name, view_axis] : dimension.axes) {
    const View& view = program.program.front().view(name);
    const int64_t axis = tensor_axis(view, view_axis);
    Tensor& tensor = program.tensors[view.tensor];
    if (tensor.stretched.empty()) continue;
    tensor.stretched[axis] = extent;
    Placement front{tensor.array.shape, row_major_strides(tensor.array.shape)};
    front.shape[axis] = std::min({front.shape[axis], extent, period});
    tensor.array = front.gather({&tensor.array, 1});
  }
  return program;
}

/// An element-wise case as one long vector, in which a threshold on the size can be found exactly.
Case flattened(Case program) {
  for (Tensor& tensor : program.tensors) {
    if (tensor.stretched.empty()) continue;
    tensor.stretched = {tensor.full_size()};
    tensor.array.shape = {tensor.array.size()};
  }
  for_each_operand(program.program, [](View& view) { view.transforms.clear(); });
  return program;
}

/// Thresholds are mostly powers of two, and a short try is a cheap one, so these go upward first.
/// Then they halve the gap, on a fixed grid so that earlier tries are not paid for again.
std::vector<int64_t> shorter_than(int64_t extent) {
  std::vector<int64_t> extents{1};
  for (int64_t power = 1; power + 1 < extent; power *= 2) extents.push_back(power + 1);
  const auto is_power = [](int64_t n) { return std::has_single_bit(static_cast<uint64_t>(n)); };
  if (is_power(extent) || is_power(extent - 1)) {
    extents.push_back(extent - 1);
  } else {
    for (int64_t grid = std::bit_floor(static_cast<uint64_t>(extent)); grid > 0; grid /= 2)
      extents.push_back((extent - 1) / grid * grid);
  }
  std::erase_if(extents, [&](int64_t shorter) { return shorter < 1 || shorter >= extent; });
  return extents;
}

}  // namespace

bool less_stretched(const FailingCase& failing, const Offer& offer) {
  const Case& program = failing.program;
  if (!is_stretched(program)) return false;
  const Step& step = program.program.front();
  Case core = program;
  for (Tensor& tensor : core.tensors) tensor.stretched.clear();
  if (offer(std::move(core))) return true;
  const int64_t size = element_count(principal_shape(step, program), limits::kStretchedElements);
  if (size <= kLargestUnfolded && offer(unfolded(program))) return true;
  if (definition_of(step.op).least_rank() == 0 && offer(flattened(program))) return true;

  // The short axes first, since cutting those makes every later try cheaper.
  std::vector<Dimension> dimensions = full_dimensions(program);
  std::ranges::reverse(dimensions);
  return std::ranges::any_of(dimensions, [&](const Dimension& dimension) {
    return std::ranges::any_of(shorter_than(dimension.extent), [&](int64_t extent) {
      return offer(resized(program, dimension, extent, extent));
    });
  });
}

bool smaller_core(const FailingCase& failing, const Offer& offer) {
  if (!is_stretched(failing.program)) return false;
  for (const Dimension& dimension : full_dimensions(failing.program)) {
    for (const int64_t period : {1, 3, 7, 31, 251, 4093}) {
      if (offer(resized(failing.program, dimension, dimension.extent, period))) return true;
    }
  }
  return false;
}

}  // namespace tilecheck::properties
