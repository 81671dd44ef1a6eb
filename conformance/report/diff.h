#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/report/record.h"

namespace tilecheck::conformance {

/// A cell in two runs. A cause is there if the cell failed in that run.
struct Change {
  reference::Cell cell;
  std::optional<std::string> old_cause;
  std::optional<std::string> new_cause;
  bool was_run = false;  // In the old run.
  std::string replay;    // Of the new failure.
};

/// How a new run differs from an old one. Whether failures were marked as known plays no part.
struct Difference {
  std::vector<Change> added;
  std::vector<Change> changed;
  std::vector<Change> fixed;
  std::vector<Change> no_longer_tested;
  int64_t unchanged = 0;  // Failures.
  /// Reasons for which the two may not be comparable, a sentence each.
  std::vector<std::string> caveats;
  bool inconclusive = false;  // The new run is incomplete, or checked nothing.

  /// 1 for a failure that the old run did not have with that cause, 3 if inconclusive, else 0.
  int exit_status() const {
    if (!added.empty() || !changed.empty()) return 1;
    return inconclusive ? 3 : 0;
  }
};

Difference difference_of(const Record& old_record, const Record& new_record);

std::string difference_text(const Difference& difference);
std::string difference_json(const Difference& difference);

}  // namespace tilecheck::conformance
