#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

namespace tilecheck::reference {

/// A non-negative integer of any size. Values below 2^128, which are nearly all that occur, stay
/// in a machine word pair; the rest are Boost's `cpp_int`.
class Natural {
 public:
  __extension__ using Small = unsigned __int128;

  Natural(Small value = 0) : small_(value) {}

  bool is_zero() const { return !big_ && small_ == 0; }

  int bit_length() const {
    if (big_) return big_bit_length(*big_);
    return high() != 0 ? kSmallBits - std::countl_zero(high()) : 64 - std::countl_zero(low());
  }

  /// Requires a non-zero value.
  int trailing_zeros() const {
    if (big_) return big_trailing_zeros(*big_);
    return low() != 0 ? std::countr_zero(low()) : 64 + std::countr_zero(high());
  }

  /// The low 64 bits of floor(value / 2^position). The position may be negative.
  uint64_t bits_from(int position) const {
    if (big_) return big_bits_from(*big_, position);
    if (position >= kSmallBits || position <= -64) return 0;
    return static_cast<uint64_t>(position >= 0 ? small_ >> position : small_ << -position);
  }

  Natural operator<<(int shift) const {
    if (!big_ && bit_length() + shift < kSmallBits) return small_ << shift;
    return big_shift(*this, shift);
  }

  Natural operator+(const Natural& other) const {
    if (both_small(other) && small_ + other.small_ >= small_) return small_ + other.small_;
    return big_sum(*this, other);
  }

  /// Requires `other` to be no larger.
  Natural operator-(const Natural& other) const {
    return both_small(other) ? Natural(small_ - other.small_) : big_difference(*this, other);
  }

  Natural operator*(const Natural& other) const {
    if (both_small(other) && (high() | other.high()) == 0) return Small{low()} * other.low();
    return big_product(*this, other);
  }

  bool operator<(const Natural& other) const {
    return both_small(other) ? small_ < other.small_ : big_less(*this, other);
  }

  /// The quotient, rounded down. Requires a non-zero divisor.
  Natural operator/(const Natural& divisor) const;

  /// The square root, rounded down.
  Natural root() const;

 private:
  struct Big;
  static constexpr int kSmallBits = 128;

  uint64_t low() const { return static_cast<uint64_t>(small_); }
  uint64_t high() const { return static_cast<uint64_t>(small_ >> 64); }
  bool both_small(const Natural& other) const { return !big_ && !other.big_; }

  // These take copies, so that the callers' own values can stay in registers.
  static int big_bit_length(const Big& n);
  static int big_trailing_zeros(const Big& n);
  static uint64_t big_bits_from(const Big& n, int position);
  static Natural big_shift(Natural n, int shift);
  static Natural big_sum(Natural x, Natural y);
  static Natural big_difference(Natural x, Natural y);
  static Natural big_product(Natural x, Natural y);
  static bool big_less(Natural x, Natural y);

  Small small_;
  std::shared_ptr<const Big> big_;  // Set only for values of 2^128 and more.
};

}  // namespace tilecheck::reference
