// A large case is a small one, its core, whose tensors repeat along each axis to fill a larger
// shape: element [i, j] of a stretched tensor is element [i mod rows, j mod columns] of its array.
// The reference judges the core, and only the backend ever holds the whole.
#pragma once

#include <functional>
#include <span>

#include "reference/programs/placement.h"

namespace tilecheck::reference {

bool is_stretched(const Case& program);

/// A stretched case is one valid op, whose views only permute and index. An input that shares a
/// result's tensor is the same view of it. Throws InputError for any other.
void validate_stretching(const Case& program);

/// Where the elements of such a view lie in its stretched tensor.
Placement stretched_placement(const View& view, std::span<const Tensor> tensors,
                              std::string_view operand = "view");

/// Which axis of its tensor an axis of such a view runs along.
int64_t tensor_axis(const View& view, int64_t axis);

/// Writes the tensor's elements in full, row-major, at the speed of memory.
void unfold(const Tensor& tensor, std::span<uint8_t> bytes);

/// The same case with every tensor in full. Throws InputError past the limits on ordinary cases.
Case unfolded(Case program);

/// How many times the element of a core with this row-major index occurs in the full shape.
int64_t repeats_of(int64_t index, const Shape& core, const Shape& full);

/// Calls `visit(index, core index, code)` for each element of `bytes` that is not the core's, in
/// order, until it returns false. `visit` may change the core, to what it would rather see.
void for_each_departure(const Array& core, const Shape& full, std::span<const uint8_t> bytes,
                        const std::function<bool(int64_t, int64_t, Bits)>& visit);

}  // namespace tilecheck::reference
