#include "ops/exact_sum.h"

#include <bit>
#include <cmath>
#include <limits>

namespace tilecheck::engine {

void ExactSum::add(double value) {
  if (value == 0 || !std::isfinite(value)) {
    special_ += value;
    worst_term_ += std::abs(value);
    return;
  }
  special_ += 0.0;
  const auto bits = std::bit_cast<uint64_t>(value);
  // The value is a normal f64, so it is a whole significand times a power of two.
  constexpr int kFractionBits = 52;
  constexpr int kExponentMask = 0x7ff;
  constexpr int kBiasOfLastPlace = 1023 + kFractionBits;
  constexpr uint64_t kHiddenBit = uint64_t{1} << kFractionBits;
  const int position =
      static_cast<int>(bits >> kFractionBits & kExponentMask) - kBiasOfLastPlace - kLowestExponent;
  const Int128 magnitude = Int128{(bits & (kHiddenBit - 1)) | kHiddenBit} << position % 64;
  const Int128 term = value < 0 ? -magnitude : magnitude;
  limbs_[position / 64] += static_cast<uint64_t>(term);
  limbs_[position / 64 + 1] += term >> 64;
}

void ExactSum::add(const ExactSum& other) {
  for (size_t i = 0; i < limbs_.size(); ++i) limbs_[i] += other.limbs_[i];
  special_ += other.special_;
  worst_term_ += other.worst_term_;
}

double ExactSum::to_odd() const {
  if (special_ != 0) return special_;

  std::array<uint64_t, std::tuple_size_v<decltype(limbs_)>> words = {};
  const auto carry_through = [&](int sign) {
    Int128 carry = 0;
    for (size_t i = 0; i < words.size(); ++i, carry >>= 64) {
      words[i] = static_cast<uint64_t>(carry += sign * limbs_[i]);
    }
    return carry;
  };
  const int sign = carry_through(1) < 0 ? -1 : 1;
  if (sign < 0) carry_through(sign);

  // No f32 reaches down into the lowest word.
  int top = static_cast<int>(words.size()) - 1;
  while (top > 0 && words[top] == 0) --top;
  if (top == 0) return special_;

  const __uint128_t leading = __uint128_t{words[top]} << 64 | words[top - 1];
  const int dropped = 128 - std::countl_zero(words[top]) - std::numeric_limits<double>::digits;
  bool inexact = leading << (128 - dropped) != 0;
  for (int i = 0; i < top - 1; ++i) inexact |= words[i] != 0;
  const uint64_t significand = static_cast<uint64_t>(leading >> dropped) | (inexact ? 1 : 0);
  return sign *
         std::ldexp(static_cast<double>(significand), kLowestExponent + 64 * (top - 1) + dropped);
}

}  // namespace tilecheck::engine
