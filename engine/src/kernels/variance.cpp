// The conversions between a variance and an inverse standard deviation.

#include <cmath>

#include "kernels/exact_sign.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/variance.cpp"
#include <hwy/foreach_target.h>

#include "kernels/elements-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

// Each has an estimate within four last places of f64, and the side of a point that the exact
// result lies on.
struct ToInvStdDev {
  static HWY_INLINE Doubles estimate(Doubles x, Doubles epsilon) {
    // Adding zero makes a zero sum positive.
    return hn::Div(doubles(1), hn::Sqrt(hn::Add(hn::Add(x, epsilon), doubles(0))));
  }
  static int side_of(double point, double x, double epsilon) {
    return sign_of_one_minus_product(x, epsilon, point * point);
  }
};

struct ToVariance {
  // As (1 - epsilon x²) / x², with x² in halves, so that the numerator cancels exactly.
  static HWY_INLINE Doubles estimate(Doubles x, Doubles epsilon) {
    const Doubles square = hn::Mul(x, x);
    const Doubles high = as_doubles(hn::AndNot(longs((1 << 28) - 1), bits_of(square)));
    const Doubles numerator = hn::Sub(hn::Sub(doubles(1), hn::Mul(epsilon, high)),
                                      hn::Mul(epsilon, hn::Sub(square, high)));
    return hn::IfThenElse(hn::IsInf(x), hn::Sub(doubles(0), epsilon), hn::Div(numerator, square));
  }
  static int side_of(double point, double x, double epsilon) {
    return std::isinf(x) ? 0 : sign_of_one_minus_product(point, epsilon, x * x);
  }
};

// Replaces each result that has a point by a value on the same side of that point as the exact one.
template <class Formula>
HWY_NOINLINE Doubles settle(Doubles results, Doubles points, Doubles x, double epsilon) {
  double lanes[3][kMaxGranule / 8];
  store_at(kDoubles, lanes[0], 0, results);
  store_at(kDoubles, lanes[1], 0, points);
  store_at(kDoubles, lanes[2], 0, x);
  for (size_t i = 0; i < hn::Lanes(kDoubles); ++i) {
    const double point = lanes[1][i];
    if (point == 0) continue;
    lanes[0][i] = point + Formula::side_of(point, lanes[2][i], epsilon) * std::abs(point) * 0x1p-50;
  }
  return load_at(kDoubles, lanes[0], 0);
}

template <class Formula>
void convert_variance(const Params& params, void* out, const void* x, const void*, const void*,
                      size_t n) {
  constexpr int64_t kSlack = 8;
  const Doubles epsilon = doubles(params.a);
  const Doubles least_normal = doubles(params.b);
  const int64_t half_gap = int64_t{1} << (51 - params.bits);
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    const Doubles v = load_at(kDoubles, x, i);
    Doubles result = Formula::estimate(v, epsilon);

    const Longs shifted = hn::Add(bits_of(result), longs(kSlack));
    const auto near_point = hn::Lt(hn::And(shifted, longs(half_gap - 1)), longs(2 * kSlack));
    // Among subnormals, any multiple of half a normal gap may be a midpoint.
    const auto midpoint = hn::Or(hn::TestBit(shifted, longs(half_gap)),
                                 hn::RebindMask(kLongs, hn::Lt(hn::Abs(result), least_normal)));
    const auto doubtful = hn::RebindMask(kDoubles, hn::And(near_point, midpoint));
    if (HWY_UNLIKELY(any(kDoubles, doubtful))) {
      const Doubles point = as_doubles(hn::AndNot(longs(half_gap - 1), shifted));
      const auto unsettled = hn::And(doubtful, hn::IsFinite(result));
      result = settle<Formula>(result, hn::IfThenElseZero(unsettled, point), v, params.a);
    }
    store_at(kDoubles, out, i, result);
  }
}

}  // namespace

void install_variance(Kernels& kernels) {
  kernels.to_inv_std_dev = convert_variance<ToInvStdDev>;
  kernels.to_variance = convert_variance<ToVariance>;
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
