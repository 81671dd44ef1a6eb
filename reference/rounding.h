#pragma once

#include <cstdint>

#include "reference/real.h"
#include "reference/type.h"

namespace tilecheck::reference {

enum class Rounding : uint8_t { nearest_even, nearest_away, toward_zero, up, down, stochastic };

/// The one rounding function: a finite value to a multiple of 2^quantum, which must leave it
/// under 64 bits. `random` is read by `stochastic` alone.
Real round_to_multiple(const Real& value, int quantum, Rounding mode, uint32_t random = 0);

/// The exponent of the gap between a float format's values in a binade. The format's exponents
/// have no upper end here.
inline int quantum_of(const Format& format, int binade) {
  return (format.has_zero ? std::max(binade, format.min_exponent()) : binade) -
         format.fraction_bits;
}

/// The random bits of one element under stochastic rounding.
uint32_t random_bits(uint64_t seed, uint64_t execution, uint64_t index);

}  // namespace tilecheck::reference
