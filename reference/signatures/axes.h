#pragma once

#include <string>
#include <utility>
#include <vector>

#include "reference/programs/placement.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {

/// Axes of a step's operands that keep their lengths in step.
struct Dimension {
  int64_t extent = 0;                                 // The least of them.
  std::vector<std::pair<std::string, int64_t>> axes;  // An operand's name, and its axis.
};

/// Lines up the operands of a step with valid views, as its op's signature says. An axis that is
/// there only to be broadcast is left out. The longest come first.
std::vector<Dimension> dimensions_of(const Step& step, std::span<const Tensor> tensors,
                                     decltype(&Placement::of) resolve = Placement::of);

/// The true shape of the principal operand of a valid step.
Shape principal_shape(const Step& step, const Case& within);

}  // namespace tilecheck::reference
