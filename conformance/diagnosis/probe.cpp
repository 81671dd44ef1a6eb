#include "conformance/diagnosis/probe.h"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/diagnosis/causes.h"
#include "conformance/diagnosis/investigation.h"
#include "conformance/system/console.h"
#include "properties/campaign/jobs.h"
#include "properties/laws/compare.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr int kMostPasses = 5;
constexpr int64_t kLargestUlpBound = 4;

/// Joins clauses that differ in one condition alone, until none do.
std::vector<Clause> joined(std::vector<Clause> clauses) {
  std::vector<std::string> keys;
  for (const Clause& clause : clauses) {
    for (const std::string_view typed : definition_of(clause.ops.front()).typed) {
      if (std::ranges::count(keys, typed) == 0) keys.emplace_back(typed);
    }
  }
  for (const std::string& key : keys) {
    std::vector<Clause> kept;
    for (Clause& clause : clauses) {
      const auto same_but_for_key = [&](Clause other) {
        if (!clause.when.contains(key) || !other.when.contains(key)) return false;
        other.when[key] = clause.when[key];
        return other == clause;
      };
      const auto twin = std::ranges::find_if(kept, same_but_for_key);
      if (twin == kept.end()) {
        kept.push_back(std::move(clause));
      } else {
        std::ranges::copy(clause.when[key], std::back_inserter(twin->when[key]));
      }
    }
    clauses = std::move(kept);
  }
  return clauses;
}

struct ProbedCell {
  CellSupport support;
  std::vector<Observation> known;
  Diagnosis diagnosis;
  std::optional<std::string> unexplained;
  std::optional<std::string> fault;  // One that no contract excuses, such as a crash.
};

/// The smallest bound in ULPs, beside the accounts, that covers the known results.
std::optional<int64_t> ulp_bound(const ProbedCell& probed) {
  const Contract partial{.clauses = probed.diagnosis.clauses()};
  for (int64_t ulps = 1; ulps <= kLargestUlpBound && !probed.known.empty(); ++ulps) {
    const auto covers = [&](const Observation& seen) {
      return rejected(seen, {partial.terms_for(seen.call).models, ulps}).empty();
    };
    if (std::ranges::all_of(probed.known, covers)) return ulps;
  }
  return std::nullopt;
}

class Prober {
 public:
  explicit Prober(Testbed& testbed) : testbed_(testbed) {
    for (const auto& [cell, support] : testbed.support()) cells_[cell].support = support;
  }

  Probed run(uint64_t seed, std::optional<int64_t> cases, std::optional<double> seconds) {
    std::vector<Cell> suspects;
    for (const auto& entry : cells_) suspects.push_back(entry.first);
    for (int pass = 0; pass < kMostPasses && !suspects.empty() && !is_interrupted(); ++pass) {
      diagnose_all(suspects);
      suspects = fuzz(seed + pass, cases, seconds);
    }
    for (const Cell& cell : suspects)
      cells_[cell].unexplained = "No model had settled when probing ended.";

    result_.contract = contract();
    result_.cells = std::ssize(cells_);
    for (auto& [cell, probed] : cells_) {
      if (probed.fault) probed.unexplained = probed.fault;
      if (!probed.unexplained) {
        if (!probed.diagnosis.is_exact()) result_.causes[cell] = probed.diagnosis.sentence();
        continue;
      }
      result_.unexplained[cell] = *probed.unexplained;
      if (const auto ulps = ulp_bound(probed); ulps && !probed.diagnosis.explained) {
        result_.contract.clauses.push_back({.note = "unexplained; a bound on the errors seen",
                                            .ops = {cell.op},
                                            .when = conditions_of(cell),
                                            .ulps = ulps,
                                            .layout_independent = false});
        result_.unexplained[cell] += fmt::format(" The contract allows {} ULPs here.", *ulps);
      }
    }
    return std::move(result_);
  }

 private:
  Contract contract() const {
    std::vector<Clause> clauses;
    for (const auto& entry : cells_)
      std::ranges::move(entry.second.diagnosis.clauses(), std::back_inserter(clauses));
    return {.clauses = joined(std::move(clauses))};
  }

  void diagnose_all(const std::vector<Cell>& cells) {
    std::atomic<int64_t> done = 0;
    const Progress progress(
        [&] { return fmt::format("finding causes: {} of {}", done.load(), cells.size()); });
    share_among(testbed_.backends(), std::ssize(cells), [&](Backend& backend, int64_t i) {
      ProbedCell& probed = cells_.at(cells[i]);
      probed.diagnosis = diagnose(backend, cells[i], probed.support, probed.known, true);
      if (probed.diagnosis.explained) probed.unexplained.reset();
      if (!probed.diagnosis.explained && !probed.unexplained)
        probed.unexplained = "No model fits its results on contiguous data.";
      ++done;
      return !is_interrupted();
    });
  }

  /// Gives the cells that were thought to be explained, and failed.
  std::vector<Cell> fuzz(uint64_t seed, std::optional<int64_t> cases,
                         std::optional<double> seconds) {
    const Contract so_far = contract();
    Campaign campaign(testbed_.backends(), so_far, {is_interrupted});
    const Stopwatch elapsed;
    const Progress progress(
        [&] { return fmt::format("testing the contract: {} cases", campaign.cases()); });
    // Each pass goes on through the schedule, to reach the forms and layouts that the last did not.
    Portion portion{.first = reached_,
                    .out_of_time = [&] { return seconds && elapsed.seconds() >= *seconds; }};
    if (cases) portion.count = reached_ + *cases;
    campaign.run(testbed_.generated(seed, false), portion);
    result_.cases += campaign.cases();

    std::vector<Cell> suspects;
    for (const auto& [cell, result] : campaign.results()) {
      reached_ += result.tally.cases + result.tally.unsupported;
      for (const auto& [sort, found] : result.failures) {
        ProbedCell& probed = cells_.at(cell);
        if (!sort.about_values) {
          probed.fault = "It " + found.kept.value().failing.verdict.finding().headline() + ".";
          continue;
        }
        if (!probed.unexplained) suspects.push_back(cell);
        probed.unexplained = error_summary(found);
        std::ranges::move(known_results(found), std::back_inserter(probed.known));
      }
    }
    return suspects;
  }

  Testbed& testbed_;
  std::map<Cell, ProbedCell> cells_;
  int64_t reached_ = 0;
  Probed result_;
};

}  // namespace

Probed probe_backend(Testbed& testbed, uint64_t seed, std::optional<int64_t> cases,
                     std::optional<double> seconds) {
  return Prober(testbed).run(seed, cases, seconds);
}

}  // namespace tilecheck::conformance
