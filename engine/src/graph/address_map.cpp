#include "graph/address_map.h"

#include <algorithm>
#include <optional>
#include <span>

#include "graph/variable.h"
#include "refusal.h"

namespace tilecheck::engine {
namespace {

Side make_side(int64_t origin, int64_t extent, int64_t stride) {
  return {origin, extent, extent == 1 ? 0 : stride};
}

// Sides over neighbouring axes as one side over the product of those axes, if they make one.
std::optional<Side> merge_sides(std::span<const Side> sides, std::span<const int64_t> shape) {
  Side merged = {0, 1, 0};
  int64_t inner = 1;
  for (size_t axis = sides.size(); axis-- > 0; inner *= shape[axis]) {
    const Side& side = sides[axis];
    merged.origin += side.origin * inner;
    if (side.extent == 1) continue;
    if (merged.extent != inner) return std::nullopt;
    if (inner == 1) merged.stride = side.stride;
    if (side.stride != merged.stride * inner) return std::nullopt;
    merged.extent *= side.extent;
  }
  return merged;
}

// The inverse of merge_sides. Fails if the side is no rectangle of `shape`.
bool split_side(Side side, std::span<const int64_t> shape, std::span<Side> sides) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t origin = side.origin % shape[axis];
    const bool whole = origin == 0 && side.extent % shape[axis] == 0;
    if (!whole && origin + side.extent > shape[axis]) return false;
    const int64_t extent = whole ? shape[axis] : side.extent;
    sides[axis] = make_side(origin, extent, side.stride);
    side = {side.origin / shape[axis], side.extent / extent, side.stride * extent};
  }
  return true;
}

// Works through the shortest groups of axes that have equal products in both shapes.
std::optional<Box> reshape_box(const Box& box, std::span<const int64_t> from,
                               std::span<const int64_t> to) {
  Box result = {std::vector<Side>(to.size(), {0, 1, 0}), box.offset, box.variable, box.nested};
  for (size_t i = 0, j = 0; i < from.size() && j < to.size();) {
    const size_t first_i = i;
    const size_t first_j = j;
    for (int64_t old_count = from[i++], new_count = to[j++]; old_count != new_count;) {
      if (old_count < new_count) {
        old_count *= from[i++];
      } else {
        new_count *= to[j++];
      }
    }
    const auto merged = merge_sides(std::span(box.sides).subspan(first_i, i - first_i),
                                    from.subspan(first_i, i - first_i));
    if (!merged || !split_side(*merged, to.subspan(first_j, j - first_j),
                               std::span(result.sides).subspan(first_j, j - first_j))) {
      return std::nullopt;
    }
  }
  return result;
}

bool contains(const Box& box, const Shape& index) {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    const Side& side = box.sides[axis];
    if (index[axis] < side.origin || index[axis] >= side.origin + side.extent) return false;
  }
  return true;
}

}  // namespace

void require_shape(std::string_view rule, std::string_view op, const Shape& shape) {
  int64_t product = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || extent > kMaxElements / product) {
      refuse(rule, op, "shape", "no negative extent, and at most 2^56 elements", describe(shape));
    }
    product *= std::max<int64_t>(extent, 1);
  }
}

int64_t count_of(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

AddressMap strided_address_map(Variable* variable, const Shape& shape, const Shape& strides,
                               int64_t offset) {
  AddressMap address_map = {shape, {}};
  if (address_map.elements() == 0) return address_map;
  Box& box = address_map.boxes.emplace_back(Box{{}, offset, variable, nullptr});
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    box.sides.push_back(make_side(0, shape[axis], strides[axis]));
  }
  return address_map;
}

bool AddressMap::is_strided() const {
  return std::ranges::none_of(boxes, [](const Box& box) { return box.nested != nullptr; });
}

bool AddressMap::is_row_major() const {
  if (boxes.size() != 1) return false;
  const auto merged = merge_sides(boxes[0].sides, shape);
  return merged && (merged->extent == 1 || merged->stride == 1);
}

const AddressMap* AddressMap::reshape_source() const {
  if (!is_row_major() || !boxes[0].nested) return nullptr;
  return boxes[0].nested->elements() == elements() ? boxes[0].nested.get() : nullptr;
}

std::byte* AddressMap::data() const {
  if (boxes.empty()) return nullptr;
  const StridedRun first = Cursor(*this).run_at(0);
  return first.variable->address(first.offset);
}

AddressMap AddressMap::slice(size_t axis, int64_t begin, int64_t end, int64_t step) const {
  const auto taken_below = [&](int64_t index) {
    return divide_up(std::clamp(index, begin, end) - begin, step);
  };
  AddressMap result = {shape, {}};
  result.shape[axis] = taken_below(end);
  for (const Box& box : boxes) {
    const Side side = box.sides[axis];
    const int64_t first = taken_below(side.origin);
    const int64_t extent = taken_below(side.origin + side.extent) - first;
    if (extent == 0) continue;
    Box& kept = result.boxes.emplace_back(box);
    kept.offset += (begin + first * step - side.origin) * side.stride;
    kept.sides[axis] = {first, extent, extent == 1 ? 0 : side.stride * step};
  }
  return result;
}

AddressMap AddressMap::reshape(const Shape& to) const {
  if (const AddressMap* source = reshape_source()) return source->reshape(to);
  AddressMap result = {to, {}};
  for (const Box& box : boxes) {
    auto reshaped = reshape_box(box, shape, to);
    if (!reshaped) {
      result = strided_address_map(nullptr, to, row_major_strides(to), 0);
      result.boxes[0].nested = std::make_shared<AddressMap>(*this);
      break;
    }
    result.boxes.push_back(*std::move(reshaped));
  }
  return result;
}

AddressMap AddressMap::permute(const std::vector<int64_t>& axes) const {
  AddressMap result = *this;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    result.shape[axis] = shape[axes[axis]];
    for (size_t i = 0; i < boxes.size(); ++i) {
      result.boxes[i].sides[axis] = boxes[i].sides[axes[axis]];
    }
  }
  return result;
}

AddressMap AddressMap::reverse(size_t axis) const {
  AddressMap result = *this;
  for (Box& box : result.boxes) {
    Side& side = box.sides[axis];
    box.offset += (side.extent - 1) * side.stride;
    side = {shape[axis] - side.origin - side.extent, side.extent, -side.stride};
  }
  std::ranges::reverse(result.boxes);
  return result;
}

AddressMap AddressMap::broadcast(const Shape& to) const {
  if (count_of(to) == 0) return {to, {}};
  AddressMap result = {to, boxes};
  const size_t added = to.size() - shape.size();
  for (Box& box : result.boxes) {
    box.sides.insert(box.sides.begin(), added, Side{});
    for (size_t axis = 0; axis < to.size(); ++axis) {
      if (axis < added || shape[axis - added] != to[axis]) box.sides[axis] = {0, to[axis], 0};
    }
  }
  return result;
}

void AddressMap::extend(size_t axis, const AddressMap& more) {
  for (const Box& box : more.boxes) boxes.emplace_back(box).sides[axis].origin += shape[axis];
  shape[axis] += more.shape[axis];
}

StridedRun Cursor::run_at(int64_t position) {
  for (size_t axis = index_.size(); axis-- > 0; position /= address_map_.shape[axis]) {
    index_[axis] = position % address_map_.shape[axis];
  }
  while (!contains(address_map_.boxes[box_], index_)) box_ = (box_ + 1) % address_map_.boxes.size();

  const Box& box = address_map_.boxes[box_];
  StridedRun run = {box.variable, box.offset, 1, 1};
  int64_t done = 0;  // The elements of the run's axes that lie before the position.
  bool growing = true;
  for (size_t axis = index_.size(), inner = 1; axis-- > 0; inner *= address_map_.shape[axis]) {
    const Side& side = box.sides[axis];
    const int64_t along = index_[axis] - side.origin;
    run.offset += along * side.stride;
    if (side.extent == 1) continue;
    if (inner == 1) run.stride = side.stride;
    growing = growing && run.count == static_cast<int64_t>(inner) &&
              side.stride == run.stride * run.count;
    if (!growing) continue;
    done += along * run.count;
    run.count *= side.extent;
  }
  run.count -= done;
  if (!box.nested) return run;

  if (!nested_ || &nested_->address_map_ != box.nested.get()) {
    nested_ = std::make_unique<Cursor>(*box.nested);
  }
  StridedRun source = nested_->run_at(run.offset);
  source.count = run.stride == 1 ? std::min(source.count, run.count) : 1;
  return source;
}

}  // namespace tilecheck::engine
