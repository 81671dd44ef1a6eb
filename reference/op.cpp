#include "reference/op.h"

#include <algorithm>

#include "reference/errors.h"
#include "reference/ops/definitions.h"

namespace tilecheck::reference {
namespace {

OpDefinition define(Op op) {
  // clang-format off
  switch (op) {
    case Op::cast: return ops::cast();
    case Op::check_accuracy: return ops::check_accuracy();
    case Op::scaled_add: return ops::scaled_add();
    case Op::histogram: return ops::histogram();
    case Op::add: return ops::add();
    case Op::subtract: return ops::subtract();
    case Op::multiply: return ops::multiply();
    case Op::divide: return ops::divide();
    case Op::clamp: return ops::clamp();
    case Op::select: return ops::select();
    case Op::fill: return ops::fill();
    case Op::copy: return ops::copy();
    case Op::variance_to_inv_std_dev: return ops::variance_to_inv_std_dev();
    case Op::inv_std_dev_to_variance: return ops::inv_std_dev_to_variance();
    case Op::add_bias: return ops::add_bias();
    case Op::bias_grad: return ops::bias_grad();
    case Op::set_metadata: return ops::set_metadata();
    case Op::repeat: return ops::repeat();
    case Op::counted_loop: return ops::counted_loop();
    case Op::behaviour: break;
  }
  // clang-format on
  return ops::behaviour();
}

}  // namespace

Parameter overflow_parameter() {
  return {"overflow", Role::choice, true, std::string("ieee"), kOverflowNames};
}

Parameter tolerance_parameter() {
  return {"tolerance", Role::constant, true, Constant::parse("1e-6")};
}

const Parameter& OpDefinition::parameter(std::string_view parameter_name) const {
  const auto found = std::ranges::find(parameters, parameter_name, &Parameter::name);
  if (found == parameters.end()) throw unknown_name("parameter", parameter_name, {});
  return *found;
}

std::string_view OpDefinition::written() const {
  const auto found = std::ranges::find_if(parameters, &Parameter::is_written);
  return found == parameters.end() ? "" : found->name;
}

std::vector<Op> all_ops() {
  std::vector<Op> ops;
  for (int i = 0; i <= static_cast<int>(Op::behaviour); ++i) ops.push_back(static_cast<Op>(i));
  return ops;
}

const OpDefinition& definition_of(Op op) {
  static const std::vector<OpDefinition> definitions = [] {
    std::vector<OpDefinition> all;
    std::ranges::transform(all_ops(), std::back_inserter(all), define);
    return all;
  }();
  return definitions[static_cast<size_t>(op)];
}

Op parse_op(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Op op : all_ops()) names.push_back(name_of(op));
  return static_cast<Op>(find_name("op", name, names));
}

}  // namespace tilecheck::reference
