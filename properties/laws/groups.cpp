#include "properties/laws/groups.h"

#include <cstring>

namespace tilecheck::properties {

using namespace reference;

namespace {

/// Picks some groups out of each operand of a call.
class Picker {
 public:
  Picker(const Call& call, std::vector<int64_t> indices)
      : op_(definition_of(call.step.op)),
        element_wise_(op_.is_element_wise()),
        groups_(std::move(indices)) {
    const std::optional<int64_t> axis = op_.parameter(call.result().name).axis(op_.group);
    const Shape& shape = call.written().shape;
    picks_ = element_wise_ || axis;
    if (!axis || element_wise_) return;
    for (int64_t& index : groups_) index = index / row_major_strides(shape)[*axis] % shape[*axis];
  }

  Shape shape_of(std::string_view name, Shape shape) const {
    if (!is_split(name)) return shape;
    if (element_wise_) return {std::ssize(groups_)};
    shape[axis_of(name)] = std::ssize(groups_);
    return shape;
  }

  Array array_of(std::string_view name, const Array& whole) const {
    if (!is_split(name)) return whole;
    Array part = Array::zeros(whole.encoding, shape_of(name, whole.shape));
    const int64_t axis = element_wise_ ? 0 : axis_of(name);
    const int64_t extent = element_wise_ ? whole.size() : whole.shape[axis];
    const int64_t run = row_major_strides(part.shape)[axis] * whole.width();
    for (int64_t to = 0, outer = 0; to < std::ssize(part.bytes); ++outer) {
      for (const int64_t group : groups_) {
        std::memcpy(&part.bytes[to], &whole.bytes[(outer * extent + group) * run], run);
        to += run;
      }
    }
    return part;
  }

 private:
  bool is_split(std::string_view name) const {
    const Parameter& parameter = op_.parameter(name);
    return picks_ && parameter.role != Role::scalar && (element_wise_ || parameter.axis(op_.group));
  }
  int64_t axis_of(std::string_view name) const {
    return op_.parameter(name).axis(op_.group).value();
  }

  const OpDefinition& op_;
  bool element_wise_;
  std::vector<int64_t> groups_;
  bool picks_;
};

Placement dense(const Shape& shape) { return {shape, row_major_strides(shape)}; }

}  // namespace

Call groups_holding(const Call& call, const std::vector<int64_t>& indices) {
  const Picker picker(call, indices);
  Call part{call.step, {}, {}, call.behaviour, call.execution, {}, call.asked};
  for (const auto& [name, array] : call.inputs) part.inputs[name] = picker.array_of(name, array);
  for (const auto& [name, encoding, placement] : call.results)
    part.results.push_back({name, encoding, dense(picker.shape_of(name, placement.shape))});
  // What is summed over stays stretched, since the result depends on that.
  for (const auto& [name, shape] : call.stretched) {
    if (definition_of(call.step.op).reduces()) part.stretched[name] = picker.shape_of(name, shape);
  }
  return part;
}

Observation part_of(const Observation& whole, const std::vector<int64_t>& indices) {
  return {groups_holding(whole.call, indices),
          Picker(whole.call, indices).array_of(whole.call.result().name, whole.actual)};
}

Call reshaped(Call call, const Shape& shape) {
  for (auto& [name, array] : call.inputs) {
    if (definition_of(call.step.op).parameter(name).role != Role::scalar) array.shape = shape;
  }
  for (Result& result : call.results) result.placement = dense(shape);
  return call;
}

}  // namespace tilecheck::properties
