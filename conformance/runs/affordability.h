#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "conformance/report/record.h"
#include "properties/laws/check.h"

namespace tilecheck::conformance {

/// Keeps large cases from a backend that would take too long over them, and from a machine that
/// has too little memory. The verdict names what was left out. It may be used from several threads.
class Affordability {
 public:
  /// A verdict of `unjudged` with the reason, or nothing if the case can be run.
  std::optional<Verdict> objection(const Case& single, const CellSupport& support,
                                   double most_seconds, Backend& backend);

 private:
  std::mutex mutex_;
  std::map<std::pair<Cell, int64_t>, double> seconds_;  // For a case of so many elements.
};

}  // namespace tilecheck::conformance
