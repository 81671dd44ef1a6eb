#pragma once

#include <optional>

#include "properties/laws/groups.h"
#include "reference/contracts/contract.h"

namespace tilecheck::properties {

/// The part of a contiguous call in which a cause that names a place excuses nothing.
struct Body {
  int64_t length = 0;
  /// How many of its results may still come from the other path, since each thread's share of a
  /// long call can have a tail of its own.
  int64_t leeway = 0;
  reference::Terms terms;

  /// Nothing if the terms name no place, or if each row of this shape may have a tail.
  static std::optional<Body> of(const reference::Terms& terms, const reference::Shape& shape);
};

/// As `rejected`, for a call whose operands the kernel was handed contiguous.
std::vector<int64_t> rejected_in_place(const Observation& seen, const reference::Terms& terms,
                                       std::vector<int64_t> suspects);

}  // namespace tilecheck::properties
