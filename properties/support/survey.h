#pragma once

#include <span>

#include "properties/campaign/campaign.h"
#include "properties/support/support.h"

namespace tilecheck::properties {

/// A call that was made to learn something of a backend, and that broke a law. A kernel may be
/// wrong only on a first call, so these count even if they cannot be repeated.
struct FailedQuestion {
  Trial trial;
  Verdict verdict;
};

/// What asking a backend showed.
struct Survey {
  Support support;
  std::map<reference::Cell, std::string>
      declined;  // The kernel's reason, for each cell that it would not take.
  std::map<reference::Cell, reference::Case>
      taken;  // A case that it took, for each cell where it was asked.
  std::vector<FailedQuestion> failed;
};

/// Learns which cases a backend takes in each cell. A cell that declines an ordinary case is asked
/// in other shapes and forms, and one that declines an awkward case is asked what it minds. The
/// backends, instances of one implementation, are asked in parallel. Given a contract, it judges
/// each answer as that of any case.
Survey survey(std::span<Backend* const> backends, const std::vector<reference::Cell>& cells,
              const reference::Contract* contract = nullptr);

}  // namespace tilecheck::properties
