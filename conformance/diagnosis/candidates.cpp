#include "conformance/diagnosis/candidates.h"

#include <algorithm>

#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

bool is_wide(Type type) {
  return is_float(type) && format_of(type).min_exponent() <= format_of(Type::f32).min_exponent();
}
bool is_narrow(Type type) { return is_float(type) && !is_wide(type); }
bool is_tiny_float(Type type) { return is_float(type) && format_of(type).bits <= 8; }

/// The precisions that end in a type, directly and through f32.
std::vector<Precision> routes_to(Type type) {
  if (type == Type::f16) return {Precision::f16, Precision::f32_f16};
  if (type == Type::bf16) return {Precision::bf16, Precision::f32_bf16};
  return is_tiny_float(type) ? std::vector{Precision::operand, Precision::f32_operand}
                             : std::vector<Precision>{};
}

bool can_matter(std::string_view name, Precision precision, const Cell& cell) {
  const Type out = output_type(cell);
  const Type operand = operand_type(cell);
  const bool of_scalar = name == "a" || name == "b";
  const bool wide_y = name == "y" && operand != Type::f32 && format_of(operand).bits >= 32;
  if (name == "steps" && cell.op == Op::scaled_add)
    return !routes_to(out).empty() && precision == routes_to(out)[0];
  if (name == "steps" && cell.op == Op::bias_grad && precision > Precision::f32)
    return !routes_to(out).empty() && precision == routes_to(out)[0];
  if (name == "counter") return precision >= Precision::f32 && precision <= Precision::bf16;
  switch (precision) {
    case Precision::specified:
    case Precision::output:
      return false;
    case Precision::exact:
      return wide_y || (of_scalar && std::ranges::count(features_of(cell), Feature::tolerance) > 0);
    case Precision::f64:
    case Precision::f64_f32:
      if (precision == Precision::f64_f32 && name == "via" && out == Type::f32) return false;
      return name == "via" ? out != Type::f64
             : name == "y" ? wide_y && is_integer(operand)
                           : !of_scalar && name != "ax";
    case Precision::f32:
      return !of_scalar && name != "y" && (name != "via" || out != Type::f32);
    case Precision::f16:
    case Precision::bf16:
      return name != "via" || routes_to(out).empty() || precision != routes_to(out)[0];
    case Precision::f32_f16:
    case Precision::f32_bf16:
      if (name == "via") return is_tiny_float(out) || out == Type::f64 || out == Type::f32;
      return !of_scalar && (name != "y" || wide_y);
    case Precision::operand:
    case Precision::f32_operand:
      break;
  }
  return cell.op == Op::scaled_add && is_tiny_float(operand) &&
         (name == "by" || (name == "b" && precision == Precision::operand));
}

bool can_matter(const Policy& policy, size_t value, const Cell& cell) {
  const std::string_view name = policy.name;
  const Type out = output_type(cell);
  const Type first = cell.types.front();
  if (name == "crossed_bounds") return true;
  if (name == "narrowing") return !is_float(first) && is_integer(out);
  if (name == "to_integer" || name == "out_of_range") return is_float(first) && is_integer(out);
  if (!is_float(first) && !is_float(out)) return false;
  if (policy.is_precision()) return can_matter(name, static_cast<Precision>(value), cell);
  if (name.starts_with("flush"))
    return static_cast<Flush>(value) == Flush::wide || std::ranges::any_of(cell.types, is_narrow);
  if (name == "via_overflow") return is_tiny_float(out);
  if (name == "overflow" || name == "range_test")
    return is_float(out) && format_of(out).bits < 32 && format_of(out).has_nan();
  if (name == "no_such_value" &&
      static_cast<Model::NoSuchValue>(value) == Model::NoSuchValue::negative_unspecified)
    return is_float(out) && !format_of(out).has_sign;
  if (name == "no_such_value")
    return is_float(out) && !(format_of(out).has_nan() && format_of(out).has_zero);
  return is_float(out) || (name != "rounding" && name != "zero_sign" && name != "tiny");
}

/// Whether it sets a policy that only qualifies another, without that other.
bool has_idle_policy(const Model& model) {
  return (model.tiny != Model::Tiny{} && model.flush_results == Flush::none) ||
         (model.via_overflow != Model::ViaOverflow{} && model.via <= Precision::exact);
}

std::vector<Model> by_cost(std::vector<Model> models) {
  std::vector<std::pair<int, Model>> priced;
  priced.reserve(models.size());
  for (const Model& model : models) {
    if (!has_idle_policy(model)) priced.emplace_back(cost_of(model), model);
  }
  std::ranges::stable_sort(priced, {}, &std::pair<int, Model>::first);
  models.clear();
  for (const auto& entry : priced) models.push_back(entry.second);
  return models;
}

void extend(const Model& model, std::span<const Departure> departures, int changes,
            std::vector<Model>& models) {
  models.push_back(model);
  for (size_t i = 0; i < departures.size() && changes > 0; ++i) {
    Model next = model;
    departures[i].policy->set(next, departures[i].value);
    if (next == model) continue;
    size_t rest = i;
    while (rest < departures.size() && departures[rest].policy == departures[i].policy) ++rest;
    extend(next, departures.subspan(rest), changes - 1, models);
  }
}

}  // namespace

Type output_type(const Cell& cell) {
  if (cell.op == Op::multiply && cell.types[0] != cell.types[1]) return Type::f16;
  return cell.op == Op::scaled_add ? cell.types.front() : cell.types.back();
}

Type operand_type(const Cell& cell) {
  return definition_of(cell.op).typed.back() == "y" ? cell.types.back() : cell.types.front();
}

std::vector<Departure> departures_in(const Cell& cell) {
  std::vector<Departure> departures;
  for (const Policy& policy : policies()) {
    if (std::ranges::count(definition_of(cell.op).policies, policy.name) == 0) continue;
    for (size_t value = 1; value < policy.values.size(); ++value) {
      if (can_matter(policy, value, cell)) departures.push_back({&policy, value});
    }
  }
  return departures;
}

Model flushing(Model model, const std::vector<Departure>& departures) {
  for (const auto& [policy, value] : departures) {
    if (policy->name.starts_with("flush") && static_cast<Flush>(value) == Flush::wide)
      policy->set(model, value);
  }
  return model;
}

int cost_of(const Model& model) {
  int cost = model.is_loose() ? 25 : 0;
  for (const Policy& policy : policies()) {
    const size_t value = policy.get(model);
    if (value == 0) continue;
    // Among models that nothing tells apart, prefer f32, one stage, and a policy's earlier values.
    const auto precision = static_cast<Precision>(value);
    cost += 10 + (!policy.is_precision()            ? (value > 1 ? 1 : 0) + (value > 2 ? 1 : 0)
                  : precision == Precision::f32     ? 0
                  : precision >= Precision::f64_f32 ? 3
                                                    : 1);
  }
  return cost;
}

std::vector<Model> models_near(const Model& base, const Cell& cell, int changes) {
  std::vector<Departure> departures = departures_in(cell);
  for (const Policy& policy : policies()) {
    if (policy.get(base) != 0) departures.push_back({&policy, 0});
  }
  std::ranges::stable_sort(departures, {}, &Departure::policy);
  std::vector<Model> models;
  extend(base, departures, changes, models);
  return by_cost(std::move(models));
}

std::vector<Model> stepwise_models(const Cell& cell, bool with_a) {
  std::vector<Precision> natural{Precision::exact, Precision::f32, Precision::f64,
                                 Precision::f64_f32};
  for (const Type type : {output_type(cell), operand_type(cell)})
    std::ranges::copy(routes_to(type), std::back_inserter(natural));

  std::vector<Departure> steps;
  std::vector<Departure> others;
  for (const Departure& d : departures_in(cell)) {
    const std::string_view name = d.policy->name;
    if (!with_a && cell.op == Op::scaled_add &&
        (name == "a" || name == "ax" || name == "steps" || name == "grouping"))
      continue;
    const bool is_step = d.policy->is_precision()
                             ? std::ranges::count(natural, static_cast<Precision>(d.value)) > 0
                             : name == "grouping" || name == "root";
    if (is_step) steps.push_back(d);
    if (!is_step && !d.policy->is_precision()) others.push_back(d);
  }
  std::vector<Model> arithmetics;
  extend({}, steps, static_cast<int>(steps.size()), arithmetics);

  const size_t plain = arithmetics.size();
  for (size_t i = 0; i < plain; ++i) arithmetics.push_back(flushing(arithmetics[i], others));
  constexpr size_t kMostModels = 60000;
  std::vector<Model> models;
  for (const Model& model : arithmetics)
    extend(model, others, arithmetics.size() * others.size() < kMostModels ? 1 : 0, models);
  return by_cost(std::move(models));
}

}  // namespace tilecheck::conformance
