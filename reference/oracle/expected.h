#pragma once

#include <optional>
#include <utility>

#include "reference/formats/encoding.h"

namespace tilecheck::reference {

/// What a model allows beside the one code that it prefers for an element.
struct Latitude {
  bool anything = false;
  bool either_zero = false;
  bool nan = false;
  bool is_settled = false;  // Every way of computing it gives this, so no bound in ULPs applies.
  std::optional<std::pair<Real, Real>> interval;  // Whatever is stored for a value in here.
};

/// A result before it is stored, from an op whose models may leave it open.
struct Bounded {
  Real value;
  Latitude allowed;
};

/// What is acceptable for one element of a result.
struct Expected {
  Bits code = 0;
  std::optional<Real> exact;  // The value before it was stored, if the op has such a thing.
  Latitude allowed;
};

}  // namespace tilecheck::reference
