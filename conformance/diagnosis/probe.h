#pragma once

#include <map>
#include <optional>
#include <string>

#include "conformance/runs/testbed.h"

namespace tilecheck::conformance {

struct Probed {
  reference::Contract contract;
  std::map<reference::Cell, std::string> causes;       // Of the cells that depart from exact.
  std::map<reference::Cell, std::string> unexplained;  // With what is known of each.
  int64_t cells = 0;
  int64_t cases = 0;
};

/// Diagnoses every supported cell, then fuzzes under the contract so far and diagnoses again
/// what fails, until a pass finds nothing new. The limits are those of each pass.
Probed probe_backend(Testbed& testbed, uint64_t seed, std::optional<int64_t> cases,
                     std::optional<double> seconds);

}  // namespace tilecheck::conformance
