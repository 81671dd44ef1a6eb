#include "reference/contracts/contract.h"

#include <algorithm>

#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

bool matches(const Clause& clause, Op op, const Traits& traits) {
  if (!clause.ops.empty() && std::ranges::count(clause.ops, op) == 0) return false;
  return std::ranges::all_of(clause.when, [&](const auto& condition) {
    const auto trait = traits.find(condition.first);
    if (trait == traits.end()) return false;
    return std::ranges::count(condition.second, trait->second) +
               std::ranges::count(condition.second, coarse_trait(trait->second)) >
           0;
  });
}

/// Each of the models, with each combination of the choices that can matter to the op.
std::vector<Model> varied(std::vector<Model> models, const Choices& choices, Op op) {
  const OpDefinition& definition = definition_of(op);
  const auto is_earlier = [&](const Model& x, const Model& y) {
    for (const Policy* policy : definition.policies) {
      if (x.value_of(*policy) != y.value_of(*policy))
        return x.value_of(*policy) < y.value_of(*policy);
    }
    return false;
  };
  for (const auto& [name, values] : choices) {
    const Policy* policy = definition.find_policy(name);
    if (policy == nullptr) continue;
    std::vector<Model> next;
    for (const Model& model : models) {
      for (const size_t value : values) next.push_back(model.with({policy, value}));
    }
    std::ranges::sort(next, is_earlier);
    next.erase(std::unique(next.begin(), next.end()), next.end());
    models = std::move(next);
  }
  return models;
}

}  // namespace

std::string coarse_trait(const std::string& trait) {
  return std::ranges::count(kFormats, trait, &Format::name) > 0 ? "tensor" : trait;
}

Traits traits_of(const Call& call) {
  const Step& step = call.step;
  Traits traits;
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    std::string& trait = traits[std::string(parameter.name)];
    if (step.is_tensor(parameter.name)) {
      trait = name_of(call.type_of(parameter.name));
    } else if (parameter.name == kOverflowName) {
      trait = kOverflowNames[static_cast<size_t>(call.behaviour.overflow)];
    } else if (parameter.role == Role::choice) {
      trait = step.choice(parameter.name);
    } else if (parameter.role == Role::flag) {
      trait = step.flag(parameter.name) ? "true" : "false";
    } else {
      trait = step.has(parameter.name) ? "constant" : "absent";
    }
  }
  traits["out"] = name_of(call.results.front().encoding.type);
  for (const Condition& condition : definition_of(step.op).conditions)
    traits[std::string(condition.name)] = condition.holds(step) ? "true" : "false";
  return traits;
}

Choices choices_of(const Model& model, Op op) {
  Choices choices;
  for (const Policy* policy : definition_of(op).policies) {
    if (const size_t value = model.value_of(*policy); value != 0)
      choices.emplace_back(policy->name, std::vector{value});
  }
  return choices;
}

const Policy& policy_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Op op : all_ops()) {
    for (const Policy* policy : definition_of(op).policies) {
      if (policy->name == name) return *policy;
      if (std::ranges::count(names, policy->name) == 0) names.push_back(policy->name);
    }
  }
  throw unknown_name("policy", name, names);
}

Terms Contract::terms_for(const Call& call) const {
  Terms terms;
  if (is_exact()) return terms;
  const Op op = call.step.op;
  const Traits traits = traits_of(call);
  for (const Clause& clause : clauses) {
    if (!matches(clause, op, traits)) continue;
    if (!clause.allow.empty()) terms.models.clear();
    for (const Choices& choices : clause.allow) {
      std::ranges::copy(varied({Model{}}, choices, op), std::back_inserter(terms.models));
    }
    terms.models = varied(std::move(terms.models), clause.vary, op);
    terms.ulps = clause.ulps.value_or(terms.ulps);
    terms.layout_independent = clause.layout_independent.value_or(terms.layout_independent);
  }
  for (const Clause& excuse : excuses) {
    if (!matches(excuse, op, traits)) continue;
    for (const Choices& choices : excuse.allow) {
      for (const Model& model : varied({Model{}}, choices, op)) {
        terms.excused.push_back(model);
        if (!excuse.tail) terms.excused_in_body.push_back(model);
      }
    }
    if (excuse.tail && terms.tail.value_or(Tail{}) == Tail{}) terms.tail = excuse.tail;
    terms.layout_independent &= excuse.layout_independent.value_or(true);
  }
  return terms;
}

}  // namespace tilecheck::reference
