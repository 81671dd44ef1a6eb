#pragma once

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// Terms that add up exactly in every order, to a total in which one lost or repeated term shows.
/// Where the shape is stretched, half of the sums are exact only with the precision of f32.
/// Each index of `kept_axis` has a sum of its own. The shape is the core of `full`, or equal to it.
reference::Array countable_terms(reference::Encoding encoding, const reference::Shape& shape,
                                 const reference::Shape& full, size_t kept_axis, Prng& prng);

/// Puts a NaN in one sum and an infinity in the next: always if there are many sums, now and then
/// if there are few, and never in all of them.
void add_special_terms(reference::Array& terms, size_t kept_axis, Prng& prng);

}  // namespace tilecheck::properties
