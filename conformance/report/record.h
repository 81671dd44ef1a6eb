#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "conformance/report/cause.h"
#include "properties/campaign/coverage.h"
#include "properties/laws/finding.h"
#include "properties/laws/observation.h"
#include "properties/support/support.h"

namespace tilecheck::conformance {

/// How far the failures that no model explains reach. It is all that a known one excuses.
struct Footprint {
  std::set<std::string> symptoms;
  properties::Sizes sizes;                             // Of the failing cases, in elements.
  int64_t most_wrong = properties::Sizes::kUnbounded;  // Results in one case.

  bool covers(const Footprint& other) const {
    return std::ranges::includes(symptoms, other.symptoms) && sizes.includes(other.sizes) &&
           other.most_wrong <= most_wrong;
  }
};

/// The failure kept for one cause in one cell.
struct FailureRecord {
  properties::Finding finding;
  /// A clause about the backend: "rounds to f32 first, then to f16". Failures with the same
  /// cause form a group. If nothing fits it is just "unexplained", and `evidence` says more.
  std::string cause;
  std::string evidence;  // What the cause was confirmed on, or the error's size and position.
  /// Its place in the whole run, over all shards: the lowest is kept, see `outranks`.
  int64_t order = 0;
  std::string seed;       // For `replay`, if it was generated.
  std::string source;     // Else the file that it came from.
  std::string case_text;  // The shrunk case file; empty if that is too long to show.
  std::string file;       // Where that was saved.
  std::string replay;     // A shell command.
  std::vector<properties::ErrorPoint> errors;
  bool known = false;  // Listed in the known-failures file.
  /// Under a contract that allows some departures, `cause` names only the breach and this all.
  std::string full_cause;
  /// Other causes in the cell that have no case of their own, such as a lesser kind of overrun.
  std::set<std::string> also;
  std::optional<Footprint> footprint;  // Of a failure that no model explains.
  /// As data: the model that `cause` names, or else `also`; and the one that `full_cause` names.
  Departures departures;
  Departures full_departures;
};

inline constexpr std::string_view kUnexplained = "unexplained";
inline constexpr std::string_view kNotDiagnosed = "not diagnosed";

/// Which of two failures of a cell comes first: the graver law, then an unexplained one, then the
/// earlier.
inline bool outranks(const FailureRecord& x, const FailureRecord& y) {
  const auto rank = [](const FailureRecord& f) {
    const properties::Law law =
        f.finding.law <= properties::Law::counts_add_up ? properties::Law::agrees : f.finding.law;
    return std::tuple(law, f.cause == kUnexplained, -f.order);
  };
  return rank(x) > rank(y);
}

struct Shard {
  int64_t index = 0;  // From 0.
  int64_t count = 1;

  bool operator==(const Shard&) const = default;
};

/// All that one run found. Every report, in every form, is made from this.
struct Record {
  std::string command;  // fuzz, report, replay, sweep, verify or probe.
  std::string tilecheck_version;
  int generator_version = 0;
  std::string backend;
  std::map<std::string, std::string> backend_versions;
  std::vector<std::string> instruction_sets;
  std::string contract;
  std::string cpu;
  std::string started;  // ISO 8601, UTC.
  uint64_t seed = 0;
  /// What else fixes the cases and their verdicts (limits, the contract's digest, a sweep's
  /// types). Shards of one run agree on it.
  std::map<std::string, std::string> settings;
  std::vector<reference::Op> ops;  // Those asked for.
  Shard shard;
  bool complete = true;  // False if it was interrupted or gave up on some cases.
  double seconds = 0;

  /// What the backend said that it takes. Empty if it was not asked.
  properties::Support support;
  std::map<reference::Cell, properties::Tally> cells;
  std::vector<FailureRecord> failures;  // In the order of `sort_failures`.

  /// The ops that the user wrote or named, each of which the run has to check.
  std::vector<reference::Op> required;
  std::map<reference::Op, std::vector<std::string>> undeclared;  // Abilities, as in Declaration.
  std::map<reference::Op, properties::Reasons>
      declined_cells;  // Why the kernel took no case in some cells.
  /// Sentences on what should have been judged and was not. With any, the run cannot pass.
  std::vector<std::string> holes;

  /// Entries of the known-failures file, as text, whose cells were run and no longer fail so.
  std::vector<std::string> fixed;

  properties::Tally total() const {
    properties::Tally sum;
    for (const auto& [cell, tally] : cells) sum += tally;
    return sum;
  }

  /// Whether a case was judged in a cell that the backend takes. One from the corpus may get
  /// through where nothing else does.
  bool has_checked(const reference::Cell& cell) const {
    return cells.contains(cell) && cells.at(cell).cases > 0 &&
           (support.contains(cell) || (support.empty() && required.empty()));
  }

  /// The required ops of which no case was judged. A shard need not reach each supported one.
  std::vector<reference::Op> unchecked_ops() const {
    std::vector<reference::Op> left = required;
    for (const auto& entry : support) {
      if (shard.count > 1 || has_checked(entry.first)) std::erase(left, entry.first.op);
    }
    return left;
  }

  bool is_whole() const { return complete && holes.empty() && unchecked_ops().empty(); }

  /// By cell, and in a cell the new before the known and the graver first.
  void sort_failures() {
    std::ranges::stable_sort(failures, [](const FailureRecord& x, const FailureRecord& y) {
      const auto key = [](const FailureRecord& f) { return std::tie(f.finding.cell, f.known); };
      return key(x) != key(y) ? key(x) < key(y) : outranks(x, y);
    });
  }

  /// 1 for a failure that is not known, 3 if nothing was checked or the run is not whole, else 0.
  int exit_status() const {
    for (const FailureRecord& failure : failures) {
      if (!failure.known) return 1;
    }
    return total().cases == 0 || !is_whole() ? 3 : 0;
  }
};

}  // namespace tilecheck::conformance
