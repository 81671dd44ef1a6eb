#include "properties/support/support.h"

#include <algorithm>

#include "reference/programs/interpreter.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {
namespace {

bool takes(Op op, std::string_view name) {
  return std::ranges::count(definition_of(op).parameters, name, &Parameter::name) > 0;
}

}  // namespace

std::string_view ability_for(Feature feature) {
  constexpr auto kAbilities = std::to_array<std::string_view>(
      {"a", "form", "form", "tensor_scalars", "tolerance", "overflow", "overflow", "overflow",
       "scale", "absolute", "accumulate"});
  static_assert(kAbilities.size() == kFeatureNames.size());
  return kAbilities[static_cast<size_t>(feature)];
}

Features Features::replacing(Feature feature) const {
  Features result = *this;
  for (size_t i = 0; i < bits_.size(); ++i) {
    if (ability_for(static_cast<Feature>(i)) == ability_for(feature)) result.bits_.reset(i);
  }
  return result.add(feature);
}

std::vector<Feature> features_of(const Cell& cell) {
  std::vector<Feature> features;
  const auto add_if = [&](bool applies, std::initializer_list<Feature> some) {
    if (applies) features.insert(features.end(), some);
  };
  const Op op = cell.op;
  const Type out = op == Op::scaled_add ? cell.types.front() : cell.types.back();
  const bool mixed_multiply = op == Op::multiply && cell.types[0] != cell.types[1];
  const bool may_select =
      op == Op::scaled_add && (out == Type::f16 || cell.types == std::vector{Type::f32, Type::f16});
  add_if(op == Op::scaled_add, {Feature::a, Feature::subtract, Feature::x_minus_ax_plus_by});
  add_if(op == Op::scaled_add || takes(op, "epsilon"), {Feature::tensor_scalar});
  add_if(op == Op::check_accuracy || mixed_multiply || may_select, {Feature::tolerance});
  add_if(takes(op, "overflow") && (is_float(out) || mixed_multiply),
         {Feature::overflow_nan, Feature::overflow_saturate, Feature::overflow_saturate_all});
  add_if(std::ranges::any_of(cell.types, is_scalable), {Feature::scale});
  add_if(op == Op::histogram, {Feature::absolute, Feature::accumulate});
  return features;
}

bool needs_tolerance(const Case& single) {
  const Step& step = single.program.front();
  if (!takes(step.op, "tolerance") || step.constant("tolerance").is_zero()) return false;
  Call call = first_call(single);
  const Array as_given = exact_kernel(call);
  call.step.arguments["tolerance"] = Constant::of(0);
  return exact_kernel(call) != as_given;
}

Support full_support(const std::vector<Op>& ops) {
  Support support;
  for (const Op op : ops) {
    for (const Cell& cell : cells_of(op)) {
      Features& features = support[cell].features;
      for (const Feature feature : features_of(cell)) features.add(feature);
    }
  }
  return support;
}

}  // namespace tilecheck::properties
