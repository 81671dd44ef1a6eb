#include "conformance/backends/abilities.h"

#include <algorithm>

#include "properties/support/support.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

bool has_scaled_operand(const Case& single) {
  return std::ranges::any_of(single.program.front().arguments, [&](const auto& argument) {
    const View* view = std::get_if<View>(&argument.second);
    return view != nullptr && single.tensors[view->tensor].array.encoding.scale != 0;
  });
}

bool needs(const Case& single, const Parameter& optional) {
  const Step& step = single.program.front();
  if (optional.name == kToleranceName) return properties::needs_tolerance(single);
  // Giving a scalar can change the formula, even at its default value.
  return step.has(optional.name) &&
         (optional.role == Role::scalar ||
          step.arguments.find(optional.name)->second != optional.fallback);
}

void add_once(std::vector<std::string_view>& names, std::string_view name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

}  // namespace

const std::vector<std::string_view>& ability_names() {
  static const std::vector<std::string_view> all = [] {
    std::vector<std::string_view> names;
    for (const Op op : all_ops()) {
      for (const Feature& feature : features_of(op)) add_once(names, feature.ability);
    }
    names.insert(names.end(), {kStrides, kOverlap, kMapping, kForwardStrides});
    return names;
  }();
  return all;
}

std::optional<std::string_view> missing_ability(const Case& single, const Abilities& declared) {
  const Step& step = single.program.front();
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    if (parameter.optional && !declared.contains(parameter.name) && needs(single, parameter))
      return parameter.name;
  }
  if (!declared.contains(kScale) && has_scaled_operand(single)) return kScale;
  if (!declared.contains(kTensorScalars) && has_tensor_scalar(step)) return kTensorScalars;
  return std::nullopt;
}

// A mapping changes no result, so a kernel that ignores it misses nothing.
std::vector<std::string> undeclared_abilities(Op op, Abilities declared) {
  if (declared.contains(kForwardStrides)) declared.insert(kStrides);
  std::vector<std::string_view> names;
  for (const Feature& feature : features_of(op)) add_once(names, feature.ability);
  names.push_back(kStrides);
  if (std::ranges::count_if(definition_of(op).parameters, &Parameter::takes_tensor) > 1)
    names.push_back(kOverlap);
  std::erase_if(names, [&](std::string_view name) { return declared.contains(name); });
  return {names.begin(), names.end()};
}

}  // namespace tilecheck::conformance
