#pragma once

#include <map>
#include <vector>

#include "properties/backend.h"
#include "reference/signatures/features.h"

namespace tilecheck::properties {

/// The combinations that the semantics allow, the likeliest to hold a fault first.
std::vector<reference::Cell> cells_of(reference::Op op);

/// How many times more often than the plainest cell this one deserves a visit.
int interest_of(const reference::Cell& cell);

/// For a valid case of one op: whether its result differs from that at tolerance 0. A backend
/// with no tolerance parameter declines such a case, and runs any other.
bool needs_tolerance(const reference::Case& single);

/// The cases of one cell that a backend takes.
struct CellSupport {
  reference::Features features;
  reference::Features needed;  // It takes no case without one of these.
  Limits limits;               // As declared and as learned.
  Limits declared;
  bool takes_strides = true;
};

using Support = std::map<reference::Cell, CellSupport>;

/// Every cell of the ops, with every feature.
Support full_support(const std::vector<reference::Op>& ops);

}  // namespace tilecheck::properties
