// An op's work falls into groups that do not depend on each other: its elements, if it is
// element-wise, or else the indices along the axis that its signature names. An op with neither is
// one group.
#pragma once

#include <vector>

#include "properties/backend.h"
#include "reference/programs/call.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

/// What a backend gave for the result that a call asks for.
struct Observation {
  reference::Call call;
  reference::Array actual;
};

/// The call cut down to the groups that hold some elements of its result, in their order and with
/// their repeats. An element-wise call becomes a vector.
reference::Call groups_holding(const reference::Call& call, const std::vector<int64_t>& indices);
Observation part_of(const Observation& whole, const std::vector<int64_t>& indices);

/// An element-wise call whose elements are laid out in another shape of as many.
reference::Call reshaped(reference::Call call, const reference::Shape& shape);

}  // namespace tilecheck::properties
