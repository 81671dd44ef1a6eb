#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats.h"
#include "graph/view.h"
#include "refusal.h"

namespace tilecheck::engine {
namespace {

Tensor with_address_map(const Tensor& tensor, AddressMap address_map) {
  const View& view = tensor.view();
  return Tensor(
      std::make_shared<View>(View{view.declared_format, std::move(address_map), view.made_from}));
}

int64_t extent_of(const Tensor& tensor, int64_t axis, std::string_view op) {
  if (axis < 0 || axis >= tensor.rank()) {
    refuse("view.axis", op, "axis", "an axis of " + describe(tensor.shape()), describe(axis));
  }
  return tensor.shape()[axis];
}

Shape without_axis(Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

}  // namespace

bool broadcasts(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](int64_t extent, int64_t wanted) { return extent == wanted || extent == 1; });
}

Format current_format(const Tensor& tensor, std::string_view op, std::string_view operand) {
  const Format format = tensor.view().made_from.front()->format;
  for (const auto& variable : tensor.view().made_from) {
    if (variable->format == format) continue;
    refuse_run("operand.metadata", op, operand, "one format and scale in all its variables",
               fmt::format("{} and {}", describe(format), describe(variable->format)));
  }
  return format;
}

Format Tensor::declared_format() const { return view_->declared_format; }
Format Tensor::format() const { return current_format(*this, "format", "tensor"); }
const Shape& Tensor::shape() const { return view_->address_map.shape; }
int64_t Tensor::elements() const { return view_->address_map.elements(); }

Tensor Tensor::slice(int64_t axis, int64_t begin, int64_t end, int64_t step) const {
  const int64_t extent = extent_of(*this, axis, "slice");
  if (begin < 0 || end < begin || extent < end || step < 1) {
    refuse("view.range", "slice", "range",
           fmt::format("0 <= begin <= end <= {} and step >= 1", extent),
           fmt::format("begin {}, end {} and step {}", begin, end, step));
  }
  return with_address_map(*this, view_->address_map.slice(axis, begin, end, step));
}

Tensor Tensor::index(int64_t axis, int64_t at) const {
  const int64_t extent = extent_of(*this, axis, "index");
  if (at < 0 || at >= extent) {
    refuse("view.range", "index", "at", fmt::format("0 <= at < {}", extent), describe(at));
  }
  return slice(axis, at, at + 1).reshape(without_axis(shape(), axis));
}

Tensor Tensor::reshape(const Shape& shape) const {
  require_shape("view.reshape", "reshape", shape);
  if (count_of(shape) != elements()) {
    refuse("view.reshape", "reshape", "shape", fmt::format("{} elements", elements()),
           describe(shape));
  }
  return with_address_map(*this, view_->address_map.reshape(shape));
}

Tensor Tensor::permute(const std::vector<int64_t>& axes) const {
  std::vector<int64_t> each(rank());
  std::iota(each.begin(), each.end(), 0);
  if (!std::is_permutation(axes.begin(), axes.end(), each.begin(), each.end())) {
    refuse("view.permutation", "permute", "axes", "a permutation of " + describe(each),
           describe(axes));
  }
  return with_address_map(*this, view_->address_map.permute(axes));
}

Tensor Tensor::reverse(int64_t axis) const {
  extent_of(*this, axis, "reverse");
  return with_address_map(*this, view_->address_map.reverse(axis));
}

Tensor Tensor::broadcast(const Shape& shape) const {
  require_shape("view.broadcast", "broadcast", shape);
  if (!broadcasts(this->shape(), shape)) {
    refuse("view.broadcast", "broadcast", "shape",
           fmt::format("a shape that {} broadcasts to", describe(this->shape())), describe(shape));
  }
  return with_address_map(*this, view_->address_map.broadcast(shape));
}

Tensor concatenate(int64_t axis, const std::vector<Tensor>& parts) {
  if (parts.empty()) refuse("view.concatenate", "concatenate", "parts", "at least one", "none");
  const Tensor& first = parts.front();
  extent_of(first, axis, "concatenate");

  View view = first.view();
  for (size_t i = 1; i < parts.size(); ++i) {
    const Tensor& part = parts[i];
    if (part.declared_format() != view.declared_format || part.rank() != first.rank() ||
        without_axis(part.shape(), axis) != without_axis(first.shape(), axis)) {
      refuse("view.concatenate", "concatenate", fmt::format("part {}", i),
             fmt::format("{} {} apart from axis {}", describe(view.declared_format),
                         describe(first.shape()), axis),
             fmt::format("{} {}", describe(part.declared_format()), describe(part.shape())));
    }
    view.address_map.extend(axis, address_map_of(part));
    require_shape("view.concatenate", "concatenate", view.address_map.shape);
    const auto& more = part.view().made_from;
    view.made_from.insert(view.made_from.end(), more.begin(), more.end());
  }
  std::sort(view.made_from.begin(), view.made_from.end());
  view.made_from.erase(std::unique(view.made_from.begin(), view.made_from.end()),
                       view.made_from.end());
  return Tensor(std::make_shared<View>(std::move(view)));
}

}  // namespace tilecheck::engine
