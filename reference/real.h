#pragma once

#include <cstdint>
#include <utility>

#include "reference/natural.h"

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

Real operator-(Real x);
Real abs(Real x);
Real operator+(const Real& x, const Real& y);
Real operator-(const Real& x, const Real& y);
Real operator*(const Real& x, const Real& y);

/// False if either is NaN; the zeros are equal.
bool operator<(const Real& x, const Real& y);

// Quotients and roots may not be of this form. They come rounded to odd at more bits than any
// format has, so rounding them once more gives what rounding the true value would.
Real operator/(const Real& x, const Real& y);
Real square_root(const Real& x);
Real reciprocal_root(const Real& x);

/// Two values that the true one lies between. They are equal unless x is inexact.
std::pair<Real, Real> bounds_of(const Real& x);

}  // namespace tilecheck::reference
