#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "reference/numbers/natural.h"

namespace tilecheck::reference {

/// An exact ±significand * 2^exponent, or an infinity, or NaN. Zero has a sign. Arithmetic has
/// IEEE 754's special cases and never uses the host's floating point.
struct Real {
  enum class Kind : uint8_t { finite, infinite, nan };

  Natural significand;
  int exponent = 0;
  bool negative = false;
  Kind kind = Kind::finite;
  /// Marks a quotient or root that had to be rounded to odd. Sums and products drop the mark.
  bool inexact = false;

  static Real zero(bool negative = false) { return {.negative = negative}; }
  static Real infinity(bool negative = false) {
    return {.negative = negative, .kind = Kind::infinite};
  }
  static Real nan() { return {.kind = Kind::nan}; }
  static Real power_of_two(int exponent) { return {.significand = 1, .exponent = exponent}; }
  static Real of(int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    return {.significand = value < 0 ? 0 - bits : bits, .negative = value < 0};
  }

  bool is_finite() const { return kind == Kind::finite; }
  bool is_infinite() const { return kind == Kind::infinite; }
  bool is_nan() const { return kind == Kind::nan; }
  bool is_zero() const { return is_finite() && significand.is_zero(); }
  bool is_whole() const {
    return is_zero() || (is_finite() && exponent + significand.trailing_zeros() >= 0);
  }

  /// floor(log2 |value|), for a finite value other than zero.
  int binade() const { return exponent + significand.bit_length() - 1; }
};

// What every element goes through is inline, so that an op's small values stay in registers.
namespace detail {

inline Natural significand_at(const Real& x, int exponent) {
  return x.significand << (x.exponent - exponent);
}

inline bool magnitude_less(const Real& x, const Real& y) {
  if (x.is_infinite() || y.is_zero()) return false;
  if (y.is_infinite() || x.is_zero()) return true;
  if (x.binade() != y.binade()) return x.binade() < y.binade();
  const int exponent = std::min(x.exponent, y.exponent);
  return significand_at(x, exponent) < significand_at(y, exponent);
}

}  // namespace detail

inline Real operator-(Real x) {
  x.negative = !x.negative;
  return x;
}

inline Real abs(Real x) {
  x.negative = false;
  return x;
}

inline Real operator+(const Real& x, const Real& y) {
  if (x.is_nan() || y.is_nan()) return Real::nan();
  if (x.is_infinite()) return y.is_infinite() && x.negative != y.negative ? Real::nan() : x;
  if (y.is_infinite()) return y;
  if (x.is_zero()) return y.is_zero() ? Real::zero(x.negative && y.negative) : y;
  if (y.is_zero()) return x;

  const int exponent = std::min(x.exponent, y.exponent);
  const Natural left = detail::significand_at(x, exponent);
  const Natural right = detail::significand_at(y, exponent);
  if (x.negative == y.negative) return {left + right, exponent, x.negative};
  if (left < right) return {right - left, exponent, y.negative};
  if (right < left) return {left - right, exponent, x.negative};
  return Real::zero();
}

inline Real operator-(const Real& x, const Real& y) { return x + -y; }

inline Real operator*(const Real& x, const Real& y) {
  const bool negative = x.negative != y.negative;
  if (x.is_finite() && y.is_finite()) {
    return {x.significand * y.significand, x.exponent + y.exponent, negative};
  }
  if (x.is_nan() || y.is_nan() || x.is_zero() || y.is_zero()) return Real::nan();
  return Real::infinity(negative);
}

/// False if either is NaN; the zeros are equal.
inline bool operator<(const Real& x, const Real& y) {
  if (x.is_nan() || y.is_nan() || (x.is_zero() && y.is_zero())) return false;
  if (x.negative != y.negative) return x.negative;
  return x.negative ? detail::magnitude_less(y, x) : detail::magnitude_less(x, y);
}

// Quotients and roots may not be of this form. They come rounded to odd at more bits than any
// format has, so rounding them once more gives what rounding the true value would.
Real operator/(const Real& x, const Real& y);
Real square_root(const Real& x);
Real reciprocal_root(const Real& x);

/// Two values that the true one lies between. They are equal unless x is inexact.
std::pair<Real, Real> bounds_of(const Real& x);

}  // namespace tilecheck::reference
