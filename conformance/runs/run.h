#pragma once

#include <filesystem>
#include <optional>

#include "conformance/report/known.h"
#include "conformance/runs/failure_files.h"
#include "conformance/runs/testbed.h"
#include "conformance/system/console.h"

namespace tilecheck::conformance {

/// What the commands that give a verdict share: a campaign, then causes, saved cases, a report
/// and an exit status.
class Run {
 public:
  /// Reads the contract and the known failures and tries the folders, all before the backend is
  /// started. Failures are saved in `settings.out`, unless that is empty.
  Run(Settings settings, std::string command, const properties::BackendFactory& factory = {});

  Testbed& testbed() { return testbed_; }
  const reference::Contract& contract() const { return contract_; }
  properties::Campaign& campaign() { return campaign_; }
  Record& record() { return record_; }

  /// Checks this shard's share of the first `count` cases, for at most `seconds`.
  void check(const properties::TrialSource& source, std::optional<int64_t> count,
             std::optional<double> seconds = {}, bool one_at_a_time = false);

  /// The same, for the generated cases of a seed.
  void fuzz(uint64_t seed, std::optional<int64_t> count, std::optional<double> seconds);

  /// Diagnoses and saves the failures, and fills in the rest of the record.
  const Record& conclude();

  /// Concludes, writes and prints what the settings ask for, and gives the exit status.
  int finish();

 private:
  static Settings prepared(Settings settings);
  void look_for_relapses();

  Stopwatch stopwatch_;
  Settings settings_;
  reference::Contract contract_;
  KnownFailures known_;
  Record record_;
  FailureFiles files_;
  Testbed testbed_;
  properties::Campaign campaign_;
};

/// Prints and writes what the settings ask for, and gives the exit status.
int publish(const Record& record, const Settings& settings);

}  // namespace tilecheck::conformance
