#include "conformance/diagnosis/probe.h"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/diagnosis/causes.h"
#include "conformance/diagnosis/investigation.h"
#include "conformance/system/console.h"
#include "properties/campaign/jobs.h"
#include "properties/laws/compare.h"

namespace tilecheck::conformance {
namespace {

constexpr int kMostPasses = 5;
constexpr int64_t kLargestUlpBound = 4;

/// Joins clauses that differ in one condition alone, until none do.
std::vector<Clause> joined(std::vector<Clause> clauses) {
  for (const char* key : {"x", "y", "out"}) {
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

struct Subject {
  CellSupport support;
  std::vector<Observation> known;
  Diagnosis diagnosis;
  std::optional<std::string> unexplained;
  std::optional<std::string> fault;  // One that no contract excuses, such as a crash.
};

/// The smallest bound in ULPs, beside the accounts, that covers the known results.
std::optional<int64_t> ulp_bound(const Subject& subject) {
  const Contract partial{.clauses = subject.diagnosis.clauses()};
  for (int64_t ulps = 1; ulps <= kLargestUlpBound && !subject.known.empty(); ++ulps) {
    const auto covers = [&](const Observation& seen) {
      return rejected(seen, {partial.terms_for(seen.call).models, ulps}).empty();
    };
    if (std::ranges::all_of(subject.known, covers)) return ulps;
  }
  return std::nullopt;
}

class Prober {
 public:
  explicit Prober(Testbed& testbed) : testbed_(testbed) {
    for (const auto& [cell, support] : testbed.support()) subjects_[cell].support = support;
  }

  Probed run(uint64_t seed, std::optional<int64_t> cases, std::optional<double> seconds) {
    std::vector<Cell> suspects;
    for (const auto& entry : subjects_) suspects.push_back(entry.first);
    for (int pass = 0; pass < kMostPasses && !suspects.empty() && !is_interrupted(); ++pass) {
      diagnose_all(suspects);
      suspects = fuzz(seed + pass, cases, seconds);
    }
    for (const Cell& cell : suspects)
      subjects_[cell].unexplained = "No model had settled when probing ended.";

    result_.contract = contract();
    result_.cells = std::ssize(subjects_);
    for (auto& [cell, subject] : subjects_) {
      if (subject.fault) subject.unexplained = subject.fault;
      if (!subject.unexplained) {
        if (!subject.diagnosis.is_exact()) result_.causes[cell] = subject.diagnosis.sentence();
        continue;
      }
      result_.unexplained[cell] = *subject.unexplained;
      if (const auto ulps = ulp_bound(subject); ulps && !subject.diagnosis.explained) {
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
    for (const auto& entry : subjects_)
      std::ranges::move(entry.second.diagnosis.clauses(), std::back_inserter(clauses));
    return {.clauses = joined(std::move(clauses))};
  }

  void diagnose_all(const std::vector<Cell>& cells) {
    std::atomic<int64_t> done = 0;
    const Progress progress(
        [&] { return fmt::format("finding causes: {} of {}", done.load(), cells.size()); });
    share_among(testbed_.backends(), std::ssize(cells), [&](Backend& backend, int64_t i) {
      Subject& subject = subjects_.at(cells[i]);
      subject.diagnosis = diagnose(backend, cells[i], subject.support, subject.known, true);
      if (subject.diagnosis.explained) subject.unexplained.reset();
      if (!subject.diagnosis.explained && !subject.unexplained)
        subject.unexplained = "No model fits its results on contiguous data.";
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
        Subject& subject = subjects_.at(cell);
        if (!sort.about_values) {
          subject.fault = "It " + found.kept.value().failing.verdict.finding().headline() + ".";
          continue;
        }
        if (!subject.unexplained) suspects.push_back(cell);
        subject.unexplained = error_summary(found);
        std::ranges::move(known_results(found), std::back_inserter(subject.known));
      }
    }
    return suspects;
  }

  Testbed& testbed_;
  std::map<Cell, Subject> subjects_;
  int64_t reached_ = 0;
  Probed result_;
};

}  // namespace

Probed probe_backend(Testbed& testbed, uint64_t seed, std::optional<int64_t> cases,
                     std::optional<double> seconds) {
  return Prober(testbed).run(seed, cases, seconds);
}

}  // namespace tilecheck::conformance
