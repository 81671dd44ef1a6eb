#pragma once

#include <vector>

#include "reference/oracle/arithmetic.h"
#include "reference/oracle/expected.h"

namespace tilecheck::reference {

/// The terms of one sum, in row-major order. In a stretched case they repeat to fill `full`.
struct Addends {
  std::vector<Real> terms;
  Shape core;
  Shape full;
};

/// The sum, as the model adds it. Where the model leaves the order open, this is the exact sum,
/// with what other orders can give.
Bounded sum_of(const Addends& addends, Arithmetic& m);

}  // namespace tilecheck::reference
