#pragma once

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// Terms that add up exactly in every order, to a total in which one lost or repeated term shows.
/// Each index of `kept_axis` has a sum of its own. The shape is the core of `full`, or equal to it.
Array countable_terms(Encoding encoding, const Shape& shape, const Shape& full, size_t kept_axis,
                      Prng& prng);

}  // namespace tilecheck::properties
