#pragma once

#include <cstdint>

#include "reference/formats/type.h"
#include "reference/numbers/real.h"

namespace tilecheck::reference {

enum class Rounding : uint8_t { nearest_even, nearest_away, toward_zero, up, down, stochastic };

/// The one rounding function: a finite value to a multiple of 2^quantum, which must leave it
/// under 64 bits. `random` is read by `stochastic` alone.
inline Real round_to_multiple(const Real& value, int quantum, Rounding mode, uint32_t random = 0) {
  if (value.is_zero()) return value;
  const int dropped = quantum - value.exponent;
  const uint64_t kept = value.significand.bits_from(dropped);
  // What is dropped, as a fraction of 2^quantum: its first 32 bits, and whether more follow.
  const auto fraction = static_cast<uint32_t>(value.significand.bits_from(dropped - 32));
  const bool sticky = value.significand.trailing_zeros() < dropped - 32;
  constexpr uint32_t kHalf = 1U << 31;

  bool away = false;
  switch (mode) {
    case Rounding::nearest_even:
      // Bitwise, since a branch on the data would be mispredicted half of the time.
      away = uint64_t{fraction} + (uint64_t{sticky} | (kept & 1)) > kHalf;
      break;
    case Rounding::nearest_away:
      away = fraction >= kHalf;
      break;
    case Rounding::toward_zero:
      break;
    case Rounding::up:
    case Rounding::down:
      away = (fraction != 0 || sticky) && value.negative == (mode == Rounding::down);
      break;
    case Rounding::stochastic:
      away = (uint64_t{fraction} + random) >> 32 != 0;
      break;
  }
  return {Natural::Small{kept} + (away ? 1 : 0), quantum, value.negative};
}

/// The exponent of the gap between a float format's values in a binade. The format's exponents
/// have no upper end here.
inline int quantum_of(const Format& format, int binade) {
  return (format.has_zero ? std::max(binade, format.min_exponent()) : binade) -
         format.fraction_bits;
}

/// The random bits of one element under stochastic rounding.
uint32_t random_bits(uint64_t seed, uint64_t execution, uint64_t index);

}  // namespace tilecheck::reference
