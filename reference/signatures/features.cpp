#include "reference/signatures/features.h"

#include <algorithm>

namespace tilecheck::reference {

// The overflow modes' own names, such as "nan", would say too little.
std::string feature_name(const Parameter& parameter, std::string_view choice) {
  return (parameter.name == kOverflowName ? "overflow_" : "") + std::string(choice);
}

std::vector<Feature> features_of(const Cell& cell) {
  const OpDefinition& definition = definition_of(cell.op);
  std::vector<Feature> features;
  for (const Parameter& parameter : definition.parameters) {
    if (!parameter.optional || (parameter.matters_in != nullptr && !parameter.matters_in(cell)))
      continue;
    if (parameter.role != Role::choice) {
      features.push_back({std::string(parameter.name), parameter.name});
      continue;
    }
    for (const std::string_view choice : parameter.choices.subspan(1))
      features.push_back({feature_name(parameter, choice), parameter.name});
  }
  if (std::ranges::count(definition.parameters, Role::scalar, &Parameter::role) > 0)
    features.push_back({std::string(kTensorScalar), kTensorScalars});
  if (std::ranges::any_of(cell.types, is_scalable))
    features.push_back({std::string(kScale), kScale});
  return features;
}

std::vector<Feature> features_of(Op op) {
  std::vector<Feature> all;
  for (const Types& types : definition_of(op).combinations) {
    for (Feature& feature : features_of({op, types})) {
      if (std::ranges::count(all, feature.name, &Feature::name) == 0)
        all.push_back(std::move(feature));
    }
  }
  return all;
}

const std::vector<std::string_view>& feature_names() {
  static const Features all = [] {
    Features names;
    for (const Op op : all_ops()) names.merge(names_in(features_of(op)));
    return names;
  }();
  static const std::vector<std::string_view> views(all.begin(), all.end());
  return views;
}

Features names_in(const std::vector<Feature>& features) {
  Features names;
  for (const Feature& feature : features) names.insert(feature.name);
  return names;
}

bool has_tensor_scalar(const Step& step) {
  return std::ranges::any_of(definition_of(step.op).parameters, [&](const Parameter& parameter) {
    return parameter.role == Role::scalar && step.is_tensor(parameter.name);
  });
}

std::vector<const Parameter*> variations_of(Op op) {
  std::vector<const Parameter*> found;
  const auto add_where = [&](auto test) {
    for (const Parameter& parameter : definition_of(op).parameters) {
      if (test(parameter) && std::ranges::count(found, &parameter) == 0)
        found.push_back(&parameter);
    }
  };
  add_where([](const Parameter& p) { return p.role == Role::scalar && p.optional; });
  add_where([](const Parameter& p) { return p.role == Role::choice && p.name != kOverflowName; });
  add_where([](const Parameter& p) { return p.role == Role::scalar; });
  add_where([](const Parameter& p) { return p.role == Role::choice || p.role == Role::flag; });
  return found;
}

}  // namespace tilecheck::reference
