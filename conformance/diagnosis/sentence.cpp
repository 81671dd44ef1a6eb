#include "conformance/diagnosis/sentence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tilecheck::conformance {

using namespace reference;

std::vector<std::string> departures_of(const Model& model, const Cell& cell, const Model& base) {
  std::vector<std::string> clauses;
  for (const Policy* policy : definition_of(cell.op).policies) {
    if (model.value_of(*policy) == base.value_of(*policy)) continue;
    std::string clause = phrase_of({{policy, model.value_of(*policy)}, cell, model, base});
    if (!clause.empty()) clauses.push_back(std::move(clause));
  }
  return clauses;
}

Departures named_departures(const Model& model, const Cell& cell, const Model& base,
                            NamedDeparture context) {
  Departures departures;
  for (const Policy* policy : definition_of(cell.op).policies) {
    const size_t value = model.value_of(*policy);
    if (value == base.value_of(*policy)) continue;
    context.policy = policy->name;
    context.value = policy->values[value].name;
    if (policy->is_site()) {
      const auto [first, last] = Wording{{policy, value}, cell, model, base}.route();
      context.value = last ? name_of(*last) : "exact";
      if (first) context.value = fmt::format("{}>{}", name_of(*first), context.value);
    }
    departures.insert(context);
  }
  return departures;
}

std::string sentence_of(const Model& model, const Cell& cell) {
  return fmt::format("{}", fmt::join(departures_of(model, cell), "; "));
}

}  // namespace tilecheck::conformance
