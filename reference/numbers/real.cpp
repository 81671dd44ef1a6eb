#include "reference/numbers/real.h"

#include <algorithm>

namespace tilecheck::reference {
namespace {

constexpr int kInexactBits = 60;

/// `floor` * 2^exponent, plus half a unit if something was lost.
Real with_sticky_bit(const Natural& floor, bool inexact, int exponent, bool negative) {
  return {(floor << 1) + Natural(inexact ? 1 : 0), exponent - 1, negative, Real::Kind::finite,
          inexact};
}

[[gnu::noinline]] Real quotient(const Real& x, const Real& y, int bits) {
  const bool negative = x.negative != y.negative;
  if (x.is_nan() || y.is_nan()) return Real::nan();
  if (x.is_infinite()) return y.is_infinite() ? Real::nan() : Real::infinity(negative);
  if (y.is_zero()) return x.is_zero() ? Real::nan() : Real::infinity(negative);
  if (y.is_infinite() || x.is_zero()) return Real::zero(negative);

  const int shift = std::max(0, bits + y.significand.bit_length() - x.significand.bit_length());
  const Natural dividend = x.significand << shift;
  const Natural floor = dividend / y.significand;
  return with_sticky_bit(floor, floor * y.significand < dividend, x.exponent - y.exponent - shift,
                         negative);
}

}  // namespace

Real operator/(const Real& x, const Real& y) { return quotient(x, y, kInexactBits); }

[[gnu::noinline]] Real square_root(const Real& x) {
  if (x.is_zero()) return x;
  if (x.is_nan() || x.negative) return Real::nan();
  if (x.is_infinite()) return x;

  int shift = std::max(0, 2 * kInexactBits - x.significand.bit_length());
  shift += (x.exponent - shift) & 1;
  const Natural radicand = x.significand << shift;
  const Natural floor = radicand.root();
  return with_sticky_bit(floor, floor * floor < radicand, (x.exponent - shift) / 2, false);
}

// No square lies strictly between two neighbouring integers, so a quotient of twice the length
// has the same rounded-to-odd root as the true one.
Real reciprocal_root(const Real& x) {
  if (x.is_zero()) return Real::infinity();
  if (x.negative) return Real::nan();
  return square_root(quotient(Real::of(1), x, 2 * kInexactBits + 2));
}

std::pair<Real, Real> bounds_of(const Real& x) {
  if (!x.inexact) return {x, x};
  const Real unit = Real::power_of_two(x.exponent);
  return {x - unit, x + unit};
}

}  // namespace tilecheck::reference
