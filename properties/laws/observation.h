#pragma once

#include <optional>
#include <vector>

#include "properties/backend.h"
#include "reference/programs/call.h"

namespace tilecheck::properties {

/// What a backend gave for one call.
struct Observation {
  Call call;
  Array actual;
};

/// Whether each element of the op depends only on the elements at its own index.
bool is_element_wise(Op op);

/// For an element-wise op, the call cut down to a vector of the chosen elements.
Call elements_of(const Call& call, const std::vector<int64_t>& indices);
Observation part_of(const Observation& whole, const std::vector<int64_t>& indices);

/// An element-wise call whose elements are laid out in another shape of as many.
Call reshaped(Call call, const Shape& shape);

/// A case that makes just this call, on contiguous tensors named after the parameters.
Case plain_case(const Call& call);

/// Runs `plain_case(call)`. Nothing comes back unless the backend ran it to the end.
/// An operand that the limits want as a scalar must have one value throughout.
std::optional<Observation> observe(Backend& backend, const Call& call, const Limits& limits = {});

/// An element's result before rounding, if the op has such a thing.
std::optional<Real> exact_result(const Call& call, int64_t index);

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
