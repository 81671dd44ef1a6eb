#include "conformance/diagnosis/candidates.h"

#include <algorithm>

#include "reference/contracts/general_policies.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

constexpr int kCostOfADeparture = 10;
constexpr int kCostOfLooseness = 25;
constexpr size_t kMostStepwiseModels = 60000;

/// Among models that nothing tells apart, this prefers f32, one stage, and a knob's earlier values.
int unlikelihood_of(Departure departure) {
  using enum Precision;
  if (!departure.policy->is_site())
    return static_cast<int>(std::min<size_t>(departure.value - 1, 2));
  if (departure.precision() == f32) return 0;
  return is_among(departure, {exact, f64, f16, bf16}) ? 1 : 3;
}

/// Whether a kernel that computes in the cell's own types, f32 or f64 would round so.
bool is_natural(Departure departure, const Cell& cell) {
  using enum Precision;
  const auto has = [&](auto test) { return test(cell.result_type()) || test(cell.operand_type()); };
  return is_among(departure, {exact, f32, f64, f64_f32}) ||
         (is_among(departure, {f16, f32_f16}) && has([](Type t) { return t == Type::f16; })) ||
         (is_among(departure, {bf16, f32_bf16}) && has([](Type t) { return t == Type::bf16; })) ||
         (is_among(departure, {operand, f32_operand}) && has(is_tiny_float));
}

bool has_idle_policy(const Model& model) {
  return std::ranges::any_of(model.departures(), [&](Departure departure) {
    const Policy* qualified = departure.policy->qualifies;
    return qualified != nullptr && model.value_of(*qualified) == 0;
  });
}

std::vector<Model> by_cost(std::vector<Model> models) {
  std::vector<std::pair<int, size_t>> priced;
  priced.reserve(models.size());
  for (size_t i = 0; i < models.size(); ++i) {
    if (!has_idle_policy(models[i])) priced.emplace_back(cost_of(models[i]), i);
  }
  std::ranges::sort(priced);
  std::vector<Model> sorted;
  sorted.reserve(priced.size());
  for (const auto& entry : priced) sorted.push_back(std::move(models[entry.second]));
  return sorted;
}

/// Adds the model with every choice of up to `changes` departures, which are in runs by policy.
void extend(const Model& model, std::span<const Departure> departures, int changes,
            std::vector<Model>& models) {
  models.push_back(model);
  for (size_t i = 0; i < departures.size() && changes > 0; ++i) {
    if (model.has(departures[i])) continue;
    size_t rest = i;
    while (rest < departures.size() && departures[rest].policy == departures[i].policy) ++rest;
    extend(model.with(departures[i]), departures.subspan(rest), changes - 1, models);
  }
}

/// With a base, also the way back from each of its own departures.
std::vector<Departure> changes_in(const Cell& cell, const Model& base) {
  std::vector<Departure> departures;
  for (const Policy* policy : definition_of(cell.op).policies) {
    for (size_t value = 1; value < policy->values.size(); ++value) {
      if (can_matter({policy, value}, cell)) departures.push_back({policy, value});
    }
    if (base.value_of(*policy) != 0) departures.push_back({policy, 0});
  }
  return departures;
}

}  // namespace

std::vector<Departure> departures_in(const Cell& cell) { return changes_in(cell, {}); }

Model flushing(Model model, const std::vector<Departure>& departures) {
  for (const Departure flush : {kFlushInputs["wide"], kFlushResults["wide"]}) {
    if (std::ranges::count(departures, flush) > 0) model = model.with(flush);
  }
  return model;
}

int cost_of(const Model& model) {
  int cost = model.is_loose() ? kCostOfLooseness : 0;
  for (const Departure departure : model.departures())
    cost += kCostOfADeparture + unlikelihood_of(departure);
  return cost;
}

std::vector<Model> models_near(const Model& base, const Cell& cell, int changes) {
  std::vector<Model> models;
  extend(base, changes_in(cell, base), changes, models);
  return by_cost(std::move(models));
}

std::vector<Model> stepwise_models(const Cell& cell, const std::set<std::string_view>& given) {
  std::vector<Departure> steps;
  std::vector<Departure> others;
  for (const Departure departure : departures_in(cell)) {
    const Policy& policy = *departure.policy;
    if (!policy.needs.empty() && !given.contains(policy.needs)) continue;
    if (policy.is_site() ? is_natural(departure, cell) : policy.is_step) {
      steps.push_back(departure);
    } else if (!policy.is_site()) {
      others.push_back(departure);
    }
  }
  std::vector<Model> arithmetics;
  extend({}, steps, static_cast<int>(steps.size()), arithmetics);

  const size_t plain = arithmetics.size();
  for (size_t i = 0; i < plain; ++i) arithmetics.push_back(flushing(arithmetics[i], others));
  const int changes = arithmetics.size() * others.size() < kMostStepwiseModels ? 1 : 0;
  std::vector<Model> models;
  for (const Model& model : arithmetics) extend(model, others, changes, models);
  return by_cost(std::move(models));
}

}  // namespace tilecheck::conformance
