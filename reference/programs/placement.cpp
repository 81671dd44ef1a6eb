#include "reference/programs/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "reference/programs/refusal.h"

namespace tilecheck::reference {
namespace {

Placement tabulated(std::vector<Address> table, const Shape& shape, size_t tensor) {
  return {shape, row_major_strides(shape), 0, tensor,
          std::make_shared<const std::vector<Address>>(std::move(table))};
}

/// Strides that walk the same elements in a new shape, if there are any.
std::optional<std::vector<int64_t>> restride(const Placement& from, const Shape& shape) {
  if (from.size() == 0) return row_major_strides(shape);
  std::vector<int64_t> strides(shape.size(), 1);
  auto old_axis = std::ssize(from.shape);
  int64_t left = 1;  // The extent of the run of old axes in hand that is not yet used up.
  int64_t stride = 1;
  for (auto axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    while (left % shape[axis] != 0) {
      --old_axis;
      if (from.shape[old_axis] == 1) continue;
      if (left == 1) stride = from.strides[old_axis];
      if (from.strides[old_axis] != stride * left) return std::nullopt;
      left *= from.shape[old_axis];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

class ViewResolver {
 public:
  ViewResolver(std::span<const Tensor> tensors, std::string_view operand)
      : tensors_(tensors), operand_(operand) {}

  Placement resolve(const View& view) const {
    const Shape& shape = tensors_[view.tensor].array.shape;
    Placement placement{shape, row_major_strides(shape), 0, view.tensor};
    for (const Transform& transform : view.transforms) apply(transform, placement);
    return placement;
  }

 private:
  void apply(const Transform& t, Placement& p) const {
    switch (t.kind) {
      case Transform::Kind::slice:
        return slice(t, p);
      case Transform::Kind::index:
        return index(t, p);
      case Transform::Kind::reshape:
        return reshape(t.dims, p);
      case Transform::Kind::flatten:
        return reshape({p.size()}, p);
      case Transform::Kind::permute:
        return permute(t.dims, p);
      case Transform::Kind::reverse:
        p.offset += std::max<int64_t>(extent(t, p) - 1, 0) * p.strides[t.axis];
        p.strides[t.axis] *= -1;
        return;
      case Transform::Kind::concatenate:
        return concatenate(t, p);
      case Transform::Kind::broadcast:
        return broadcast(t.dims, p);
    }
  }

  int64_t extent(const Transform& t, const Placement& p) const {
    if (t.axis < 0 || t.axis >= std::ssize(p.shape)) {
      throw Refusal("view.axis", operand_, "an axis of shape " + shape_text(p.shape),
                    fmt::format("axis {}", t.axis));
    }
    return p.shape[t.axis];
  }

  void slice(const Transform& t, Placement& p) const {
    const int64_t length = extent(t, p);
    if (t.begin < 0 || t.begin > t.end || t.end > length || t.step < 1) {
      throw Refusal("view.range", operand_,
                    fmt::format("0 <= begin <= end <= {} and step >= 1", length),
                    fmt::format("begin {}, end {}, step {}", t.begin, t.end, t.step));
    }
    p.offset += t.begin * p.strides[t.axis];
    p.shape[t.axis] = t.begin == t.end ? 0 : (t.end - t.begin - 1) / t.step + 1;
    if (p.shape[t.axis] > 1) p.strides[t.axis] *= t.step;
  }

  void index(const Transform& t, Placement& p) const {
    const int64_t length = extent(t, p);
    if (t.begin < 0 || t.begin >= length) {
      throw Refusal("view.range", operand_, fmt::format("0 <= at < {}", length),
                    std::to_string(t.begin));
    }
    p.offset += t.begin * p.strides[t.axis];
    p.shape.erase(p.shape.begin() + t.axis);
    p.strides.erase(p.strides.begin() + t.axis);
  }

  void reshape(const Shape& shape, Placement& p) const {
    if (element_count(shape) != p.size()) {
      throw Refusal("view.reshape", operand_, fmt::format("a shape of {} elements", p.size()),
                    shape_text(shape));
    }
    if (auto strides = restride(p, shape)) {
      p.shape = shape;
      p.strides = *std::move(strides);
    } else {
      p = tabulated(p.addresses(), shape, p.tensor);
    }
  }

  void permute(const std::vector<int64_t>& axes, Placement& p) const {
    std::vector<int64_t> identity(p.shape.size());
    std::iota(identity.begin(), identity.end(), 0);
    if (!std::ranges::is_permutation(axes, identity)) {
      throw Refusal("view.permutation", operand_, "a permutation of " + shape_text(identity),
                    shape_text(axes));
    }
    p.permute(axes);
  }

  void broadcast(const Shape& shape, Placement& p) const {
    element_count(shape);
    if (!broadcasts_to(p.shape, shape)) {
      throw Refusal("view.broadcast", operand_,
                    fmt::format("a shape that {} broadcasts to", shape_text(p.shape)),
                    shape_text(shape));
    }
    p = p.broadcast_to(shape);
  }

  std::string description(const Placement& p) const {
    const Encoding encoding = tensors_[p.tensor].array.encoding;
    return fmt::format("{} {}{}", name_of(encoding.type), shape_text(p.shape),
                       encoding.scale != 0 ? fmt::format(" at scale {}", encoding.scale) : "");
  }

  void concatenate(const Transform& t, Placement& p) const {
    std::vector<Placement> parts{p};
    for (const View& other : t.others) parts.push_back(resolve(other));
    Shape shape = p.shape;
    int64_t total = extent(t, p);
    for (const Placement& part : std::span(parts).subspan(1)) {
      if (part.shape.size() == shape.size()) shape[t.axis] = part.shape[t.axis];
      if (part.shape != shape ||
          tensors_[part.tensor].array.encoding != tensors_[p.tensor].array.encoding) {
        throw Refusal("view.concatenate", operand_,
                      fmt::format("parts like {} but for axis {}", description(p), t.axis),
                      description(part));
      }
      total += shape[t.axis];
    }
    shape[t.axis] = total;

    std::vector<Address> table(element_count(shape));
    const int64_t inner = row_major_strides(shape)[t.axis];
    int64_t start = 0;
    for (const Placement& part : parts) {
      const int64_t row = part.shape[t.axis] * inner;
      const std::vector<Address> addresses = part.addresses();
      for (int64_t outer = 0; outer * row < std::ssize(addresses) && row > 0; ++outer) {
        std::copy_n(addresses.begin() + outer * row, row,
                    table.begin() + outer * total * inner + start);
      }
      start += row;
    }
    p = tabulated(std::move(table), shape, p.tensor);
  }

  std::span<const Tensor> tensors_;
  std::string_view operand_;
};

/// Calls `visit(position, stride, length)` for each innermost row, in row-major order.
template <typename Visit>
void walk_rows(const Placement& p, size_t axis, int64_t position, const Visit& visit) {
  if (p.shape.empty()) return visit(position, 0, 1);
  if (axis + 1 == p.shape.size()) return visit(position, p.strides[axis], p.shape[axis]);
  for (int64_t i = 0; i < p.shape[axis]; ++i)
    walk_rows(p, axis + 1, position + i * p.strides[axis], visit);
}

/// Calls `visit(address)` for each element, in row-major order.
template <typename Visit>
void walk(const Placement& p, Visit visit) {
  const Address* table = p.table ? p.table->data() : nullptr;
  const auto tensor = static_cast<uint32_t>(p.tensor);
  walk_rows(p, 0, p.offset, [&](int64_t position, int64_t stride, int64_t length) {
    for (; length > 0; --length, position += stride)
      visit(table != nullptr ? table[position] : Address{tensor, static_cast<uint32_t>(position)});
  });
}

/// Calls `visit(i, address, width)` for each element i of the view, with the width a constant.
template <typename Visit>
void walk_elements(const Placement& p, int width, const Visit& visit) {
  const auto with = [&](auto constant) {
    walk(p, [&visit, constant, i = size_t{0}](Address address) mutable {
      visit(i++, address, constant);
    });
  };
  if (width == 1) return with(std::integral_constant<size_t, 1>());
  if (width == 2) return with(std::integral_constant<size_t, 2>());
  if (width == 4) return with(std::integral_constant<size_t, 4>());
  with(std::integral_constant<size_t, 8>());
}

}  // namespace

Placement Placement::of(const View& view, std::span<const Tensor> tensors,
                        std::string_view operand) {
  return ViewResolver(tensors, operand).resolve(view);
}

bool Placement::is_contiguous() const {
  if (table) return false;
  const std::vector<int64_t> dense = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return size() == 0;
  }
  return true;
}

void Placement::permute(const std::vector<int64_t>& axes) {
  const Placement old = *this;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    shape[axis] = old.shape[axes[axis]];
    strides[axis] = old.strides[axes[axis]];
  }
}

Placement Placement::broadcast_to(const Shape& target) const {
  Placement result{target, std::vector<int64_t>(target.size()), offset, tensor, table};
  for (size_t back = 1; back <= std::min(shape.size(), target.size()); ++back) {
    if (shape[shape.size() - back] == 1) continue;
    result.strides[target.size() - back] = strides[shape.size() - back];
  }
  return result;
}

std::vector<Address> Placement::addresses() const {
  std::vector<Address> result;
  result.reserve(size());
  if (size() > 0) walk(*this, [&](Address address) { result.push_back(address); });
  return result;
}

bool Placement::repeats_an_element() const {
  if (size() == 0) return false;
  if (!table) {
    // Only broadcasting makes a strided walk revisit an element.
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] > 1 && strides[axis] == 0) return true;
    }
    return false;
  }
  std::map<uint32_t, std::vector<bool>> seen;
  for (const Address address : addresses()) {
    std::vector<bool>& marks = seen[address.tensor];
    if (marks.size() <= address.index) marks.resize(2 * size_t{address.index} + 1);
    if (marks[address.index]) return true;
    marks[address.index] = true;
  }
  return false;
}

Array Placement::gather(std::span<const Array> memory) const {
  const Array& source = memory[tensor];
  if (size() == 0) return Array::zeros(source.encoding, shape);
  if (is_contiguous()) {
    const auto first = source.bytes.begin() + offset * source.width();
    return {source.encoding, shape, {first, first + size() * source.width()}};
  }
  Array values = Array::zeros(source.encoding, shape);
  walk_elements(
      *this, values.width(), [memory, to = values.bytes.data()](size_t i, Address a, auto width) {
        std::memcpy(to + i * width, memory[a.tensor].bytes.data() + a.index * width, width);
      });
  return values;
}

void Placement::scatter(const Array& values, std::span<Array> memory) const {
  if (size() == 0) return;
  if (is_contiguous()) {
    std::ranges::copy(values.bytes, memory[tensor].bytes.begin() + offset * values.width());
    return;
  }
  walk_elements(
      *this, values.width(), [memory, from = values.bytes.data()](size_t i, Address a, auto width) {
        std::memcpy(memory[a.tensor].bytes.data() + a.index * width, from + i * width, width);
      });
}

}  // namespace tilecheck::reference
