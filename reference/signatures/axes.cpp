#include "reference/signatures/axes.h"

#include <algorithm>

#include "reference/programs/stretch.h"

namespace tilecheck::reference {

std::vector<Dimension> dimensions_of(const Step& step, std::span<const Tensor> tensors,
                                     decltype(&Placement::of) resolve) {
  std::map<std::pair<std::string_view, int64_t>, Dimension> by_name;
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    if (!step.is_tensor(parameter.name)) continue;
    const Shape shape = resolve(step.view(parameter.name), tensors, parameter.name).shape;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      const std::string_view name =
          axis < parameter.least_rank() ? parameter.axes[axis] : kMoreAxes;
      if (name == kMoreAxes && shape[axis] == 1) continue;
      Dimension& dimension = by_name[{name, name == kMoreAxes ? axis - std::ssize(shape) : 0}];
      dimension.extent =
          dimension.axes.empty() ? shape[axis] : std::min(dimension.extent, shape[axis]);
      dimension.axes.emplace_back(parameter.name, axis);
    }
  }
  std::vector<Dimension> dimensions;
  for (auto& [name, dimension] : by_name) dimensions.push_back(std::move(dimension));
  std::ranges::stable_sort(dimensions, std::greater(), &Dimension::extent);
  return dimensions;
}

Shape principal_shape(const Step& step, const Case& within) {
  const View& view = step.view(definition_of(step.op).principal().name);
  return (is_stretched(within) ? stretched_placement : Placement::of)(view, within.tensors, "view")
      .shape;
}

}  // namespace tilecheck::reference
