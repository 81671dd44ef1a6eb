#include "properties/generators/views.h"

#include <algorithm>
#include <numeric>

#include "properties/generators/shapes.h"
#include "properties/generators/values.h"
#include "reference/programs/placement.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Kind = Transform::Kind;

// A view may lie in a tensor of up to this many elements more than it needs.
constexpr int64_t kSlack = 300000;

/// Works backwards from the shape wanted: each method gives a transform that ends in `shape_`,
/// and leaves there the shape that it starts from.
class ViewDrawer {
 public:
  ViewDrawer(Draw& draw, Case& within, const std::string& name, Encoding encoding, Shape shape,
             Slicing slicing)
      : draw_(draw),
        case_(within),
        name_(name),
        encoding_(encoding),
        shape_(std::move(shape)),
        stepped_(slicing.stepped),
        grain_(std::max<int64_t>(slicing.alignment / encoding.format().bytes(), 1)) {}

  View view(const std::vector<Kind>& kinds) && {
    std::vector<Transform> chain;
    for (const Kind kind : kinds) {
      if (auto transform = undo(kind)) chain.insert(chain.begin(), *std::move(transform));
    }
    return {add_tensor(case_, name_, noise(encoding_, shape_, draw_.bulk())).tensor,
            std::move(chain)};
  }

 private:
  std::optional<Transform> undo(Kind kind) {
    if (shape_.empty() && kind != Kind::reshape) kind = Kind::index;
    switch (kind) {
      case Kind::slice:
        return slice();
      case Kind::index:
        return shape_.size() < 6 ? std::optional(index()) : std::nullopt;
      case Kind::reshape:
      case Kind::flatten:
        return reshape();
      case Kind::permute:
        return permute();
      case Kind::reverse:
        return Transform{Kind::reverse, axis()};
      case Kind::concatenate:
        return concatenate();
      case Kind::broadcast:
        break;
    }
    return Transform{.kind = Kind::broadcast,
                     .dims = std::exchange(shape_, draw_broadcast_source(draw_, shape_))};
  }

  /// The innermost axis is where kernels differ most.
  int64_t axis() {
    return draw_.one_in(3) ? std::ssize(shape_) - 1 : draw_.between(0, std::ssize(shape_) - 1);
  }

  /// How many times the elements so far may be multiplied.
  int64_t room() const {
    int64_t spanned = 1;
    for (const int64_t extent : shape_) spanned *= std::max<int64_t>(extent, 1);
    return 1 + kSlack / spanned;
  }

  Transform slice() {
    // Padding on the first axis leaves the view contiguous, which is where kernels overrun.
    Transform t{Kind::slice, !stepped_ && draw_.one_in(2) ? 0 : axis()};
    const int64_t wide = std::min<int64_t>(room(), 70000);
    if (stepped_)
      t.step = draw_.one_in(wide > 2048 ? 3 : 8)
                   ? 1 + draw_.between(wide / 2, wide)
                   : draw_.between(2, draw_.one_in(2) ? 2 : std::clamp<int64_t>(room(), 2, 5));
    int64_t& extent = shape_[t.axis];
    const int64_t most_padding =
        std::clamp<int64_t>(extent * (wide - 1) / t.step, 1, draw_.one_in(6) ? 5000 : 9);
    t.begin = (draw_.between(0, most_padding) + grain_ - 1) / grain_ * grain_;
    t.end =
        t.begin +
        (extent == 0 ? 0 : (extent - 1) * t.step + draw_.between(1, std::min<int64_t>(t.step, 3)));
    extent = t.end + draw_.between(stepped_ ? 0 : 1, most_padding);
    return t;
  }

  Transform index() {
    const int64_t extent = draw_.between(1, std::min<int64_t>(room(), 4));
    Transform t{Kind::index, draw_.between(0, std::ssize(shape_)), draw_.between(0, extent - 1)};
    shape_.insert(shape_.begin() + t.axis, extent);
    return t;
  }

  Transform reshape() {
    const Shape wanted = std::exchange(shape_, draw_reshaping(draw_, shape_));
    if (wanted.size() == 1 && draw_.one_in(2)) return {Kind::flatten};
    return {.kind = Kind::reshape, .dims = wanted};
  }

  Transform permute() {
    Transform t{.kind = Kind::permute, .dims = std::vector<int64_t>(shape_.size())};
    std::iota(t.dims.begin(), t.dims.end(), 0);
    // Sattolo's shuffle, which moves every axis; then sometimes a swap, for the other orders.
    for (int64_t i = std::ssize(shape_) - 1; i > 0; --i)
      std::swap(t.dims[i], t.dims[draw_.between(0, i - 1)]);
    if (shape_.size() > 2 && draw_.one_in(2)) std::swap(t.dims[0], t.dims[axis()]);
    const Shape wanted = shape_;
    for (size_t i = 0; i < wanted.size(); ++i) shape_[t.dims[i]] = wanted[i];
    return t;
  }

  Transform concatenate() {
    Transform t{Kind::concatenate, axis()};
    for (int64_t parts = draw_.pick({1, 1, 2, 3}); parts > 0; --parts) {
      Shape part = shape_;
      part[t.axis] = draw_.between(0, shape_[t.axis]);
      shape_[t.axis] -= part[t.axis];
      std::vector<Kind> kinds;
      if (stepped_ && draw_.one_in(2))
        kinds = {draw_.pick({Kind::slice, Kind::reverse, Kind::permute})};
      t.others.push_back(
          draw_view(draw_, case_, name_ + "_part", encoding_, part, kinds, {stepped_}));
    }
    return t;
  }

  Draw& draw_;
  Case& case_;
  const std::string& name_;
  Encoding encoding_;
  Shape shape_;
  bool stepped_;
  int64_t grain_;
};

}  // namespace

View add_tensor(Case& within, const std::string& name, Array array) {
  std::string unique = name;
  for (int copy = 2; std::ranges::count(within.tensors, unique, &Tensor::name) > 0; ++copy)
    unique = name + std::to_string(copy);
  within.tensors.push_back({unique, std::move(array)});
  return {within.tensors.size() - 1};
}

void write_through(const View& view, const Array& values, Case& within) {
  const Placement placement = Placement::of(view, within.tensors);
  std::vector<Array> memory;
  for (Tensor& tensor : within.tensors) memory.push_back(std::move(tensor.array));
  placement.scatter(values, memory);
  for (size_t t = 0; t < memory.size(); ++t) within.tensors[t].array = std::move(memory[t]);
}

View draw_view(Draw& draw, Case& within, const std::string& name, Encoding encoding,
               const Shape& shape, const std::vector<Kind>& kinds, Slicing slicing) {
  return ViewDrawer(draw, within, name, encoding, shape, slicing).view(kinds);
}

View channels_last_view(Case& within, const std::string& name, const Array& values) {
  const int64_t channels = values.shape.size() > 2 ? 1 : 0;
  Shape stored = values.shape;
  std::rotate(stored.begin() + channels, stored.begin() + channels + 1, stored.end());
  std::vector<int64_t> axes(stored.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + channels, axes.end() - 1, axes.end());
  View view = add_tensor(within, name, Array::zeros(values.encoding, stored));
  view.transforms.push_back({.kind = Kind::permute, .dims = axes});
  write_through(view, values, within);
  return view;
}

View interleaved_view(Draw& draw, Case& within, const std::string& name, const Array& values,
                      int64_t axis) {
  Shape stored = values.shape;
  stored.insert(stored.begin() + axis, 2);
  View view = add_tensor(within, name, noise(values.encoding, stored, draw.bulk()));
  view.transforms.push_back({Kind::index, axis, 0});
  write_through(view, values, within);
  return view;
}

Shape draw_broadcast_source(Draw& draw, Shape shape) {
  if (shape.empty() || draw.one_in(5)) return Shape(draw.between(0, std::ssize(shape)), 1);
  shape[draw.between(0, std::ssize(shape) - 1)] = 1;
  for (int64_t& extent : shape) extent = draw.one_in(4) ? 1 : extent;
  while (!shape.empty() && shape.front() == 1 && !draw.one_in(3)) shape.erase(shape.begin());
  return shape;
}

}  // namespace tilecheck::properties
