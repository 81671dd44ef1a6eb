#pragma once

#include <functional>

#include "conformance/report/record.h"
#include "conformance/sweep/sweep_options.h"

namespace tilecheck::conformance {

/// The inputs of a sweep, as cases of one shape.
struct Domain {
  reference::Case pattern;  // One op on contiguous tensors.
  int64_t chunks = 1;
  /// Sets the inputs of a copy of `pattern` to those of a chunk.
  std::function<void(int64_t chunk, reference::Case& program)> load;
  /// If over 1, the exact result is monotone along each aligned block of this many elements.
  int64_t monotone_block = 1;
};

/// Throws InputError.
Domain domain_of(const SweepOptions& options);

/// The same inputs in chunks of a shape that the limits allow, as far as there is one. Chunks are
/// filled up with their last input, and under `finite` the largest value stands in for infinity and
/// NaN. With `may_add_axes` it takes a higher rank than it must, where that makes for fewer chunks.
Domain within(Domain domain, const properties::Limits& limits, bool may_add_axes);

}  // namespace tilecheck::conformance
