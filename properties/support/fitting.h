// Holds cases to a kernel's limits: by changing them while they are generated, and by keeping any
// that break declared limits away from the kernel.
#pragma once

#include <memory>

#include "properties/backend.h"

namespace tilecheck::properties {

/// The nearest shape that the limits allow, with about as many elements. Nothing if there is none.
std::optional<reference::Shape> fitted(reference::Shape shape, const Limits& limits,
                                       int64_t least_rank);

/// Changes the values, alignment and scalar operands of a valid case of one op to meet the limits.
void fit(reference::Case& single, const Limits& limits);

/// A buffer that ends at a fence starts wherever its length puts it, unless its backend was told of
/// an alignment. For one that was only learned, this moves the fence to the start where it must.
void fence_to_keep_alignment(reference::Case& single, int64_t alignment);

/// Whether a valid case of one op meets the limits.
bool is_within(const reference::Case& single, const Limits& limits);

/// Implemented by a backend that fences its kernels' buffers.
class Fencing {
 public:
  /// From now on each buffer starts at a multiple of so many bytes, and is padded up to the next
  /// one, where a fence after it lies.
  virtual void keep_alignment(int64_t bytes) = 0;

 protected:
  ~Fencing() = default;
};

/// A backend that is never handed a case outside its own declared limits, or the ones given.
std::unique_ptr<Backend> limited(std::unique_ptr<Backend> backend, const Limits& given);

/// What a backend, `limited` or not, has declared for an op.
Limits declared_limits(const Backend& backend, reference::Op op);

}  // namespace tilecheck::properties
