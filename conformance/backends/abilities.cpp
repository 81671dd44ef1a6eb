#include "conformance/backends/abilities.h"

#include <algorithm>

#include "properties/support/cell.h"
#include "properties/support/support.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

bool has_parameter(Op op, std::string_view name) {
  return std::ranges::count(definition_of(op).parameters, name, &Parameter::name) > 0;
}

bool has_scaled_operand(const Case& single) {
  return std::ranges::any_of(single.program.front().arguments, [&](const auto& argument) {
    const View* view = std::get_if<View>(&argument.second);
    return view != nullptr && single.tensors[view->tensor].array.encoding.scale != 0;
  });
}

bool needs(const Case& single, Ability ability) {
  const Step& step = single.program.front();
  const OpDefinition& definition = definition_of(step.op);
  const std::string_view name = word_for(ability);
  switch (ability) {
    case Ability::a:
      return step.has(name);
    case Ability::tolerance:
      return has_parameter(step.op, name) && properties::needs_tolerance(single);
    case Ability::form:
    case Ability::overflow:
    case Ability::absolute:
    case Ability::accumulate:
      return step.has(name) &&
             step.arguments.find(name)->second != definition.parameter(name).fallback;
    case Ability::scale:
      return has_scaled_operand(single);
    case Ability::tensor_scalars:
      return has_tensor_scalar(step);
    case Ability::strides:
    case Ability::overlap:
    case Ability::mapping:
    case Ability::forward_strides:
      break;
  }
  return false;
}

bool widens_testing(Op op, Ability ability) {
  const std::vector<Parameter>& parameters = definition_of(op).parameters;
  switch (ability) {
    case Ability::a:
    case Ability::form:
    case Ability::tolerance:
    case Ability::overflow:
    case Ability::absolute:
    case Ability::accumulate:
      return has_parameter(op, word_for(ability));
    case Ability::scale:
      return std::ranges::any_of(properties::cells_of(op), [](const properties::Cell& cell) {
        return std::ranges::any_of(cell.types, is_scalable);
      });
    case Ability::tensor_scalars:
      return std::ranges::count(parameters, Role::scalar, &Parameter::role) > 0;
    case Ability::strides:
      return true;
    case Ability::overlap:
      return std::ranges::count_if(parameters, &Parameter::takes_tensor) > 1;
    case Ability::mapping:  // It changes no result, so a kernel that ignores it misses nothing.
    case Ability::forward_strides:
      break;
  }
  return false;
}

}  // namespace

bool has_tensor_scalar(const Step& step) {
  return std::ranges::any_of(definition_of(step.op).parameters, [&](const Parameter& parameter) {
    return parameter.role == Role::scalar && step.is_tensor(parameter.name);
  });
}

std::optional<Ability> missing_ability(const Case& single, Abilities declared) {
  for (size_t i = 0; i < kAbilityNames.size(); ++i) {
    const auto ability = static_cast<Ability>(i);
    if (!declared.has(ability) && needs(single, ability)) return ability;
  }
  return std::nullopt;
}

std::vector<std::string> undeclared_abilities(Op op, Abilities declared) {
  if (declared.has(Ability::forward_strides)) declared.add(Ability::strides);
  std::vector<std::string> names;
  for (size_t i = 0; i < kAbilityNames.size(); ++i) {
    const auto ability = static_cast<Ability>(i);
    if (!declared.has(ability) && widens_testing(op, ability))
      names.emplace_back(word_for(ability));
  }
  return names;
}

}  // namespace tilecheck::conformance
