#pragma once

#include <vector>

#include "reference/oracle/arithmetic.h"

namespace tilecheck::reference {

/// The terms of one sum, in row-major order. In a stretched case they repeat to fill `full`.
struct Addends {
  std::vector<Real> terms;
  Shape core;
  Shape full;
};

/// The sum, as the model adds it. Where the model leaves the order open, this is the exact sum, and
/// the latitude says what other orders can give.
Real sum_of(const Addends& addends, Arithmetic& m);

}  // namespace tilecheck::reference
