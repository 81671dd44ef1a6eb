#pragma once

#include <span>

#include "properties/support/support.h"

namespace tilecheck::properties {

/// What asking a backend showed.
struct Survey {
  Support support;
  std::map<Cell, std::string>
      declined;                // The kernel's reason, for each cell that it would not take.
  std::map<Cell, Case> taken;  // A case that it took, for each cell where it was asked.
};

/// Learns which cases a backend takes in each cell. A cell that declines an ordinary case is asked
/// in other shapes and forms, and one that declines an awkward case is asked what it minds. The
/// backends, instances of one implementation, are asked in parallel.
Survey survey(std::span<Backend* const> backends, const std::vector<Cell>& cells);

}  // namespace tilecheck::properties
