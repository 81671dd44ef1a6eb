// The conversions between a variance and an inverse standard deviation.

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/exact_sign.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/variance.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"
#include "kernels/odd_sum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

// Flags the numbers whose magnitude is not from 1 / bound to bound.
[[maybe_unused]] HWY_INLINE Ints outside(Floats v, float bound) {
  return flags_of(hn::Or(hn::Lt(hn::Abs(v), floats(1 / bound)), hn::Gt(hn::Abs(v), floats(bound))));
}

struct Interval {
  double least;
  double greatest;
};

// Each has an estimate within four last places of f64, and the side of a point that the exact
// result lies on. `bound` needs fused multiply-adds. In the lanes that it does not flag, it gives
// two f32s: the exact result lies strictly between them or, if kFine, rounds to one between them.
//
// `rough` is for an x of 16 bits within `ordinary`, where it is at least `least_result` and off by
// less than kSlack + 1 last places.
struct ToInvStdDev {
  static HWY_INLINE Doubles estimate(Doubles x, Doubles epsilon) {
    // Adding zero makes a zero sum positive.
    return hn::Div(doubles(1), hn::Sqrt(hn::Add(hn::Add(x, epsilon), doubles(0))));
  }
  static HWY_INLINE Floats seed(Floats x, Floats epsilon) {
    return inverse_root(hn::Add(x, epsilon));
  }
  template <bool kFine>
  static HWY_INLINE Ints bound(Floats x, Floats epsilon, Floats root, Floats& low, Floats& high) {
    const Floats sum = hn::Add(x, epsilon);
    if constexpr (kFine) {
      // Another step of Newton's method, from 1 - (x + epsilon) * root² to 2^-44.
      const Floats product = hn::Mul(sum, root);
      const Floats rest =
          hn::MulAdd(sum_error(x, epsilon, sum), root, hn::MulSub(sum, root, product));
      const Floats residual = hn::NegMulAdd(rest, root, hn::NegMulAdd(product, root, floats(1)));
      const Floats half_root = hn::Mul(root, floats(0.5));
      low = hn::MulAdd(hn::Sub(residual, floats(0x1p-39)), half_root, root);
      high = hn::MulAdd(hn::Add(residual, floats(0x1p-39)), half_root, root);
    } else {
      low = hn::Mul(root, floats(1 - 0x1p-21));
      high = hn::Mul(root, floats(1 + 0x1p-21));
    }
    return outside(sum, 0x1p100);
  }
  static int side_of(double point, double x, double epsilon) {
    return sign_of_one_minus_product(x, epsilon, point * point);
  }

  [[maybe_unused]] static constexpr int32_t kSlack = 5;
  static Interval ordinary(double epsilon, double least_result) {
    return {epsilon >= 0x1p-100 ? 0 : 2 * std::abs(epsilon) + 0x1p-99,
            0.5 / (least_result * least_result) - 2 * std::abs(epsilon)};
  }
  static HWY_INLINE Floats rough(Floats x, Floats epsilon) { return seed(x, epsilon); }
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
  static HWY_INLINE Floats seed(Floats x, Floats /*epsilon*/) { return hn::Div(floats(1), x); }
  template <bool kFine>
  static HWY_INLINE Ints bound(Floats x, Floats epsilon, Floats inverse, Floats& low,
                               Floats& high) {
    const Floats square = hn::Mul(inverse, inverse);
    const Floats size = hn::Add(square, hn::Add(hn::Abs(epsilon), floats(0x1p-120)));
    const Floats result = hn::Sub(square, epsilon);
    if constexpr (kFine) {
      // What the division, the square and the difference each lost.
      const Floats lost = hn::MulAdd(hn::NegMulAdd(inverse, x, floats(1)), hn::Add(square, square),
                                     hn::Add(hn::MulSub(inverse, inverse, square),
                                             sum_error(square, hn::Neg(epsilon), result)));
      low = hn::Add(result, hn::NegMulAdd(size, floats(0x1p-42), lost));
      high = hn::Add(result, hn::MulAdd(size, floats(0x1p-42), lost));
      return outside(x, 0x1p40);
    } else {
      // A square that overflows stays infinite. If it underflows, `size` covers that.
      const Floats finite_size = at_most(size, floats(std::numeric_limits<float>::max()));
      low = hn::NegMulAdd(finite_size, floats(0x1.8p-22), result);
      high = hn::MulAdd(finite_size, floats(0x1.8p-22), result);
      return ints(0);
    }
  }
  static int side_of(double point, double x, double epsilon) {
    return std::isinf(x) ? 0 : sign_of_one_minus_product(point, epsilon, x * x);
  }

  // The square is exact unless the result overflows.
  [[maybe_unused]] static constexpr int32_t kSlack = 1;
  static Interval ordinary(double epsilon, double least_result) {
    return {0, 1 / std::sqrt(std::abs(epsilon) + 2 * least_result)};
  }
  static HWY_INLINE Floats rough(Floats x, Floats epsilon) {
    const Floats square = hn::Mul(x, x);
    return hn::Div(hn::NegMulAdd(epsilon, square, floats(1)), square);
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
HWY_INLINE Doubles converted(const Params& params, Doubles v) {
  constexpr int64_t kSlack = 8;
  const int64_t half_gap = int64_t{1} << (51 - params.bits);
  const Doubles result = Formula::estimate(v, doubles(params.a));

  const Longs shifted = hn::Add(bits_of(result), longs(kSlack));
  const auto near_point = hn::Lt(hn::And(shifted, longs(half_gap - 1)), longs(2 * kSlack));
  // Among subnormals, any multiple of half a normal gap may be a midpoint.
  const auto midpoint = hn::Or(hn::TestBit(shifted, longs(half_gap)),
                               hn::RebindMask(kLongs, hn::Lt(hn::Abs(result), doubles(params.b))));
  const auto doubtful = hn::RebindMask(kDoubles, hn::And(near_point, midpoint));
  if (HWY_LIKELY(!any(kDoubles, doubtful))) return result;
  const Doubles point = as_doubles(hn::AndNot(longs(half_gap - 1), shifted));
  const auto unsettled = hn::And(doubtful, hn::IsFinite(result));
  return settle<Formula>(result, hn::IfThenElseZero(unsettled, point), v, params.a);
}

template <class Formula>
void convert_in_f64(const Params& params, Output out, const void* x, const void*, const void*,
                    size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kDoubles, out, i, converted<Formula>(params, load_at(kDoubles, x, i)));
  }
}

#if HWY_NATIVE_FMA
template <class Formula, class From, class To>
struct Conversion {
  static constexpr bool kFine = std::is_same_v<To, F32>;

  HWY_INLINE Floats seed(size_t i, size_t k) const {
    return Formula::seed(From::load(x, i, k), floats(epsilon));
  }
  HWY_INLINE Floats estimate(size_t i, size_t k, Floats seed, Ints& doubt) const {
    Floats low = floats(0), high = low;
    const Ints unbounded =
        Formula::template bound<kFine>(From::load(x, i, k), floats(epsilon), seed, low, high);
    doubt = hn::Or(doubt, hn::Or(unbounded, To::differ(low, high)));
    return high;
  }
  HWY_INLINE Floats exact(size_t i, size_t k) const {
    const Doubles lower = converted<Formula>(*params, lower_doubles(From::load(x, i, k)));
    const Doubles upper = converted<Formula>(*params, upper_doubles(From::load(x, i, k)));
    return kFine ? demote(lower, upper) : demote_to_odd(lower, upper);
  }

  const Params* params;
  const void* x;
  float epsilon;
};

template <class Formula, class From, class To>
HWY_FLATTEN void convert_directly(const Params& params, Output out, const void* x, const void*,
                                  const void*, size_t n) {
  const Conversion<Formula, From, To> conversion = {&params, x, static_cast<float>(params.a)};
  transform_by_estimates<To>(out, n, conversion, Ahead<From>{x});
}

// Most 16-bit results are so far from a midpoint that a rough value settles them.
template <class Formula, class Element, int kDroppedBits>
HWY_FLATTEN void convert_roughly(const Params& params, Output out, const void* x, const void*,
                                 const void*, size_t n) {
  const Conversion<Formula, Element, Element> careful = {&params, x, static_cast<float>(params.a)};
  const Floats epsilon = floats(params.a);
  const auto code_of = [](double value) TILECHECK_INLINED {
    uint16_t rounded[kMaxGranule];
    const Floats v = floats(std::max(value, 0.0));
    Element::store({rounded}, 0, v, v, v, v);
    return rounded[0];
  };
  const auto [least, greatest] = Formula::ordinary(params.a, std::max(params.b, 0x1p-50));
  const int first = least == 0 ? 0 : code_of(least) + 1;
  const int last = code_of(greatest) - 1;
  if (last < first) return convert_directly<Formula, Element, Element>(params, out, x, {}, {}, n);

  // Shifted so, what lies within the slack of a midpoint gives the least codes.
  constexpr int kShift = 16 - kDroppedBits;
  const auto from_midpoint = [](Floats v0, Floats v1) TILECHECK_INLINED {
    return hn::Add(hn::ShiftLeft<kShift>(lower_halves(bits_of(v0), bits_of(v1))),
                   codes(0x8000 + (Formula::kSlack << kShift)));
  };
  const Codes infinity = codes(code_of(std::numeric_limits<double>::infinity()));
  const auto without_nans = [&](Codes c) TILECHECK_INLINED {
    return hn::IfThenElse(hn::Gt(hn::And(c, codes(0x7fff)), infinity), codes(first), c);
  };
  const auto rough = [&](size_t i, size_t k) TILECHECK_INLINED {
    return Formula::rough(Element::load(x, i, k), epsilon);
  };
  const auto body = [&](Output to, size_t i, Floats v0, Floats v1, Floats v2,
                        Floats v3) TILECHECK_INLINED {
    const Codes x0 = load_at(kCodes, x, i), x1 = load_at(kCodes, x, start_of(i, 2));
    const Codes close = hn::SaturatedSub(codes((2 * Formula::kSlack + 1) << kShift),
                                         hn::Min(from_midpoint(v0, v1), from_midpoint(v2, v3)));
    const auto in_doubt = [&](Codes c0, Codes c1) TILECHECK_INLINED {
      const Codes furthest = hn::Max(hn::Sub(c0, codes(first)), hn::Sub(c1, codes(first)));
      return any_bit(
          hn::BitCast(kInts, hn::Or(hn::SaturatedSub(furthest, codes(last - first)), close)));
    };
    if (HWY_UNLIKELY(in_doubt(x0, x1)) && in_doubt(without_nans(x0), without_nans(x1)))
      return store_doubtful_granule<Element>(careful, to, i);
    Element::template store</*kMayTie=*/false>(to, i, v0, v1, v2, v3);
  };
  for_each_granule_in_two_stages(out, n, rough, body, Ahead<Element>{x});
}
#endif

template <class Formula>
void install_conversion(VarianceKernels& kernels) {
  kernels.in_f64 = convert_in_f64<Formula>;
#if HWY_NATIVE_FMA
  kernels.direct[Type::f32][Type::f32] = convert_directly<Formula, F32, F32>;
  kernels.direct[Type::f32][Type::bf16] = convert_directly<Formula, F32, IeeeBf16>;
  kernels.direct[Type::bf16][Type::bf16] = convert_roughly<Formula, AllBf16, 16>;
#endif
#if TILECHECK_HARDWARE_F16
  kernels.direct[Type::f32][Type::f16] = convert_directly<Formula, F32, IeeeF16>;
  kernels.direct[Type::f16][Type::f16] = convert_roughly<Formula, IeeeF16, 13>;
#endif
}

}  // namespace

void install_variance(Kernels& kernels) {
  install_conversion<ToInvStdDev>(kernels.to_inv_std_dev);
  install_conversion<ToVariance>(kernels.to_variance);
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
