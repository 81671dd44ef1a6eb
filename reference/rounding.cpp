#include "reference/rounding.h"

namespace tilecheck::reference {
namespace {

uint32_t murmur_mix(uint32_t v) {
  v = (v ^ v >> 16) * 0x85ebca6bU;
  v = (v ^ v >> 13) * 0xc2b2ae35U;
  return v ^ v >> 16;
}

}  // namespace

Real round_to_multiple(const Real& value, int quantum, Rounding mode, uint32_t random) {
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

uint32_t random_bits(uint64_t seed, uint64_t execution, uint64_t index) {
  uint64_t key = seed + (execution + 1) * 0x9e3779b97f4a7c15U;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
  key = (key ^ key >> 27) * 0x94d049bb133111ebU;
  key ^= key >> 31;
  const auto low = [](uint64_t v) { return static_cast<uint32_t>(v); };
  return murmur_mix(murmur_mix(low(index) ^ low(key)) + low(key >> 32) + low(index >> 32));
}

}  // namespace tilecheck::reference
