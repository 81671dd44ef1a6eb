#pragma once

#include <filesystem>
#include <map>

#include "conformance/commands/options.h"
#include "conformance/console.h"
#include "conformance/diagnosis/causes.h"

namespace tilecheck::conformance {

/// Saves a run's failing cases, and gives each the command that replays it.
class FailureFiles {
 public:
  /// Both must outlive it.
  FailureFiles(const Options& options, const Record& record) : options_(options), record_(record) {}

  /// Saves a failure as soon as it is found, in case the run is killed, and brings an incomplete
  /// report up to date. It replaces the last one of its cell and sort.
  void save_early(const Sort& sort, const KeptFailure& kept);

  /// Saves the diagnosed failures in place of the early ones.
  std::vector<FailureRecord> save_finally(std::vector<Diagnosed> failures);

 private:
  FailureRecord save(Diagnosed diagnosed, std::string_view suffix) const;
  std::string replay_command(const std::string& target) const;

  const Options& options_;
  const Record& record_;
  std::map<std::pair<Cell, Sort>, FailureRecord> early_;
  std::optional<Stopwatch> since_report_;
};

}  // namespace tilecheck::conformance
