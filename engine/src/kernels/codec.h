// A narrow float format, its scale and an overflow mode, as the constants that kernels use.
#pragma once

#include <cstdint>

#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

struct Codec {
  int32_t dropped_bits = 0;  // Of an f32's fraction.
  int32_t sign_position = 0;
  // As the bits of an f32.
  int32_t least_normal = 0;
  int32_t overflow_limit = 0;

  // As codes. Those that can take a sign have none here.
  int32_t largest = 0;
  int32_t nan = 0;
  bool unsigned_zero = false;
  int32_t for_overflow = 0;
  int32_t for_infinity = 0;
  int32_t for_nan = 0;
  int32_t for_underflow = 0;  // These two are for a format without zero.
  int32_t for_zero = 0;
};

// Empty for a type that is not a float narrower than f32.
Codec codec_for(Format format, Overflow overflow);

}  // namespace tilecheck::engine
