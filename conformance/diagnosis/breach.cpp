#include "conformance/diagnosis/breach.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/diagnosis/sentence.h"
#include "properties/laws/compare.h"
#include "reference/contracts/policy.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr int kMostChanges = 4;

/// The model with at most `changes` of its policies from `first` on set as `found` has them, if
/// that gives the results.
std::optional<Model> changed_to_give(const Observation& seen, const std::vector<int64_t>& indices,
                                     const Model& model, const Model& found, size_t first,
                                     int changes) {
  if (changes == 0)
    return rejected(seen, {{model}}, indices).empty() ? std::optional(model) : std::nullopt;
  const std::vector<const Policy*>& policies = definition_of(seen.call.step.op).policies;
  for (size_t i = first; i < policies.size(); ++i) {
    const Model next = model.with({policies[i], found.value_of(*policies[i])});
    if (next == model) continue;
    if (auto result = changed_to_give(seen, indices, next, found, i + 1, changes - 1))
      return result;
  }
  return std::nullopt;
}

/// How the nearest allowed model must change to give one wrong result: the two models.
std::optional<std::pair<Model, Model>> least_change(const Observation& seen, int64_t index,
                                                    const Terms& terms) {
  for (int changes = 1; changes <= kMostChanges; ++changes) {
    for (const Model& found : terms.excused) {
      for (const Model& allowed : terms.models) {
        if (const auto model = changed_to_give(seen, {index}, allowed, found, 0, changes))
          return std::pair(allowed, *model);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Breach> breach_of(const Diagnosis& diagnosis, const Contract& contract,
                                const std::vector<Observation>& wrong) {
  if (contract.is_exact()) return std::nullopt;
  Contract with_findings = contract;
  with_findings.excuses = diagnosis.excuses();
  std::set<std::string> phrases;
  Departures departures;
  bool allows_something = false;
  for (const Observation& seen : wrong) {
    const Terms allowed = contract.terms_for(seen.call);
    const Terms terms = with_findings.terms_for(seen.call);
    allows_something |= !allowed.is_exact();
    const std::vector<int64_t> indices = rejected(seen, allowed);
    if (indices.empty()) continue;
    for (const int64_t index : {indices.front(), indices.back()}) {
      if (!rejected(seen, terms, {index}).empty()) continue;
      const auto change = least_change(seen, index, terms);
      if (!change) return std::nullopt;
      const auto& [from, to] = *change;
      for (std::string& phrase : departures_of(to, diagnosis.cell, from))
        phrases.insert(std::move(phrase));
      departures.merge(named_departures(to, diagnosis.cell, from));
    }
  }
  if (!allows_something) return std::nullopt;
  return Breach{fmt::format("{}", fmt::join(phrases, "; ")), std::move(departures)};
}

}  // namespace tilecheck::conformance
