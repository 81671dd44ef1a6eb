#include "reference/signatures/op.h"

#include <algorithm>

#include "reference/contracts/general_policies.h"
#include "reference/errors.h"

namespace tilecheck::reference {

std::optional<int64_t> Parameter::axis(std::string_view axis_name) const {
  const auto found = std::ranges::find(axes, axis_name);
  return found == axes.end() ? std::nullopt : std::optional(found - axes.begin());
}

Parameter overflow_parameter() {
  Parameter overflow{kOverflowName, Role::choice, true, std::string("ieee"), kOverflowNames};
  overflow.matters_in = [](const Cell& cell) { return is_float(cell.result_type()); };
  return overflow;
}

Parameter tolerance_parameter(bool (*matters_in)(const Cell&)) {
  Parameter tolerance{kToleranceName, Role::constant, true, Constant::parse("1e-6")};
  tolerance.matters_in = matters_in;
  return tolerance;
}

const Parameter* OpDefinition::find(std::string_view parameter_name) const {
  const auto found = std::ranges::find(parameters, parameter_name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter& OpDefinition::parameter(std::string_view parameter_name) const {
  const Parameter* found = find(parameter_name);
  if (found == nullptr) throw unknown_name("parameter", parameter_name, {});
  return *found;
}

const Policy* OpDefinition::find_policy(std::string_view policy_name) const {
  const auto found = std::ranges::find(policies, policy_name, &Policy::name);
  return found == policies.end() ? nullptr : *found;
}

bool OpDefinition::is_element_wise() const {
  return bind != nullptr && std::ranges::count(parameters, Role::whole, &Parameter::role) == 0;
}

bool OpDefinition::reads_tensors() const {
  return std::ranges::any_of(
      parameters, [](const Parameter& p) { return p.takes_tensor() && p.role != Role::output; });
}

bool OpDefinition::sums() const { return std::ranges::count(policies, &kSumOrder) > 0; }

const Parameter& OpDefinition::principal() const {
  const Parameter& output = parameter(results.front());
  return output.has_fixed_rank() ? parameters.front() : output;
}

}  // namespace tilecheck::reference
