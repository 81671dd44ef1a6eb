#include "reference/contracts/policy.h"

#include <type_traits>

#include "reference/errors.h"

namespace tilecheck::reference {
namespace {

template <auto Member>
Policy policy(std::string_view name, std::vector<std::string_view> values) {
  return {name, std::move(values),
          [](const Model& model) { return static_cast<size_t>(model.*Member); },
          [](Model& model, size_t value) {
            model.*Member = static_cast<std::remove_reference_t<decltype(model.*Member)>>(value);
          }};
}

// A cause lists its departures in this order, and known-failures files hold that text.
std::vector<Policy> all_policies() {
  const std::vector<std::string_view> precisions{"specified", "exact",  "f64",     "f32",
                                                 "f16",       "bf16",   "f64>f32", "f32>f16",
                                                 "f32>bf16",  "output", "operand", "f32>operand"};
  const std::vector<std::string_view> flushes{"none", "wide", "all"};
  return {
      policy<&Model::a>("a", precisions),
      policy<&Model::b>("b", precisions),
      policy<&Model::y>("y", precisions),
      policy<&Model::ax>("ax", precisions),
      policy<&Model::by>("by", precisions),
      policy<&Model::steps>("steps", precisions),
      policy<&Model::via>("via", precisions),
      policy<&Model::counter>("counter", precisions),
      policy<&Model::grouping>("grouping",
                               {"none", "x_minus_ax_first", "products_first", "one_minus_a_first"}),
      policy<&Model::root>("root", {"reciprocal", "then_divide", "estimate"}),
      policy<&Model::sum_order>("sum_order", {"index", "any"}),
      policy<&Model::rounding>("rounding",
                               {"nearest_even", "nearest_away", "toward_zero", "up", "down"}),
      policy<&Model::overflow>("overflow",
                               {"requested", "ieee", "nan", "saturate", "saturate_all"}),
      policy<&Model::range_test>("range_test", {"after_rounding", "before_rounding"}),
      policy<&Model::via_overflow>("via_overflow", {"ieee", "saturate"}),
      policy<&Model::flush_inputs>("flush_inputs", flushes),
      policy<&Model::flush_results>("flush_results", flushes),
      policy<&Model::tiny>("tiny", {"after_rounding", "before_rounding", "when_stored"}),
      policy<&Model::zero_sign>("zero_sign", {"specified", "positive", "any"}),
      policy<&Model::zero_tie>("zero_tie", {"keeps_x", "either"}),
      policy<&Model::zero_scale>("zero_scale", {"multiplies", "skips"}),
      policy<&Model::to_integer>("to_integer", {"truncate", "nearest_even"}),
      policy<&Model::out_of_range>("out_of_range",
                                   {"saturate", "wrap", "nan_unspecified", "unspecified"}),
      policy<&Model::narrowing>("narrowing", {"wrap", "saturate"}),
      policy<&Model::no_such_value>("no_such_value", {"specified", "negative_zero", "magnitude",
                                                      "negative_unspecified", "unspecified"}),
      policy<&Model::clamp_nan>("clamp_nan", {"kept", "lo", "hi"}),
      policy<&Model::nan_bound>("nan_bound", {"ignored", "propagates"}),
      policy<&Model::crossed_bounds>("crossed_bounds", {"hi", "lo"}),
      policy<&Model::histogram_nan>("histogram_nan", {"last", "first", "dropped"}),
      policy<&Model::on_level>("on_level", {"up", "down"}),
  };
}

}  // namespace

std::span<const Policy> policies() {
  static const std::vector<Policy> all = all_policies();
  return all;
}

const Policy& policy_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Policy& known : policies()) names.push_back(known.name);
  return policies()[find_name("policy", name, names)];
}

}  // namespace tilecheck::reference
