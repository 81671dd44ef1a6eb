#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "conformance/report/record.h"
#include "properties/support/survey.h"

namespace tilecheck::conformance {

/// Keeps large cases from a backend that would take too long over them, and from a machine that
/// has too little memory. The verdict names what was left out. It may be used from several threads.
class Affordability {
 public:
  /// A verdict of `unjudged` with the reason, or nothing if the case can be run.
  std::optional<properties::Verdict> objection(const reference::Case& single,
                                               const properties::CellSupport& support,
                                               double most_seconds, properties::Backend& backend,
                                               const reference::Contract& contract);

  /// Hands over the timed calls that failed, by cell and size.
  std::vector<properties::FailedQuestion> take_failures();

 private:
  double seconds_for(const reference::Cell& cell, const properties::CellSupport& support,
                     int64_t size, properties::Backend& backend,
                     const reference::Contract& contract);

  std::mutex mutex_;
  std::map<std::pair<reference::Cell, int64_t>, double>
      seconds_;  // For a case of so many elements.
  std::map<std::pair<reference::Cell, int64_t>, properties::FailedQuestion> failed_;
};

}  // namespace tilecheck::conformance
