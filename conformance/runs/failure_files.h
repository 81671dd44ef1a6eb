#pragma once

#include <filesystem>
#include <map>

#include "conformance/diagnosis/causes.h"
#include "conformance/runs/settings.h"
#include "conformance/system/console.h"

namespace tilecheck::conformance {

/// Saves a run's failing cases, and gives each the command that replays it.
class FailureFiles {
 public:
  /// Both must outlive it.
  FailureFiles(const Settings& settings, const Record& record)
      : settings_(settings), record_(record) {}

  /// Saves a failure as soon as it is found, in case the run is killed, and brings an incomplete
  /// report up to date. It replaces the last one of its cell and sort.
  void save_early(const properties::Sort& sort, const properties::KeptCase& kept);

  /// Saves the diagnosed failures in place of the early ones.
  std::vector<FailureRecord> save_finally(std::vector<Diagnosed> failures);

 private:
  FailureRecord save(Diagnosed diagnosed, std::string_view suffix) const;
  std::string replay_command(const std::string& target) const;

  const Settings& settings_;
  const Record& record_;
  std::map<std::pair<reference::Cell, properties::Sort>, FailureRecord> early_;
  std::optional<Stopwatch> since_report_;
};

}  // namespace tilecheck::conformance
