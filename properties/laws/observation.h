#pragma once

#include <optional>
#include <vector>

#include "properties/laws/groups.h"

namespace tilecheck::properties {

/// A case that makes just this call, on contiguous tensors named after the parameters.
reference::Case plain_case(const reference::Call& call);

/// Runs `plain_case(call)`. Nothing comes back unless the backend ran it to the end.
/// An operand that the limits want as a scalar must have one value throughout.
std::optional<Observation> observe(Backend& backend, const reference::Call& call,
                                   const Limits& limits = {});

/// One wrong result, for plots.
struct ErrorPoint {
  double input =
      0;  // The magnitude of x there, or of the expected result if x has no such element.
  /// Actual minus exact, in units of the expected result's last place. Not finite if either is not.
  double ulps = 0;
  int64_t index = 0;
  int64_t length = 0;  // Of the output that it is in.
};

ErrorPoint error_at(const Observation& observation, int64_t index);

}  // namespace tilecheck::properties
