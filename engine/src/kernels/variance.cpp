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

// Each formula below has three ways to a result, from the most careful to the quickest. The
// comments derive their errors in u = 2^-24, which is the most that a rounding to f32 changes a
// value, relatively. A relative error of n u is under n last places. Terms that are thousands of
// times smaller than the margin that remains are left out.
//
// `estimate` works in f64 and is off by less than four last places. `side_of` tells exactly which
// side of a point the result lies on.
//
// `bound` works in f32 from a `seed`, with fused multiply-adds. In the lanes that it does not flag,
// the exact result lies strictly between `low` and `high` or, if kFine, rounds to an f32 from `low`
// to `high`. The fine bounds hold before their last rounding, and rounding keeps order.
//
// `rough` is for an x of 16 bits within `ordinary`. There it is at least `least_result`, and is off
// by less than kSlack + 1 last places.

struct ToInvStdDev {
  // inverse_root keeps its accuracy for sums from the inverse of this to this.
  static constexpr float kGreatestSum = 0x1p100;

  // The seed is off by under 5.5 u: 5 u from inverse_root, and half of the sum's u. Rounding a
  // bound adds u, which makes 6.5 u. The margin is 8 u.
  static constexpr double kCoarseMargin = 0x1p-21;

  // Let r be 1 - (x + epsilon) * seed², so |r| < 11 u. The exact result is
  // seed * (1 + (r + 3 r² / 4 + ...) / 2), and dropping 3 r² / 4 costs 91 u². The roundings of
  // `rest`, of the two steps of `residual` and of adding the margin cost 2, 13, 11 and 11 u².
  // That makes 128 u², and the margin is 512 u².
  static constexpr double kFineMargin = 0x1p-39;

  // The root halves the sum's rounding error, and it and the quotient add one each: 2.5 in all.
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
      // Another step of Newton's method. `rest` is what rounding took from the sum and the product.
      const Floats product = hn::Mul(sum, root);
      const Floats rest =
          hn::MulAdd(sum_error(x, epsilon, sum), root, hn::MulSub(sum, root, product));
      const Floats residual = hn::NegMulAdd(rest, root, hn::NegMulAdd(product, root, floats(1)));
      const Floats half_root = hn::Mul(root, floats(0.5));
      low = hn::MulAdd(hn::Sub(residual, floats(kFineMargin)), half_root, root);
      high = hn::MulAdd(hn::Add(residual, floats(kFineMargin)), half_root, root);
    } else {
      low = hn::Mul(root, floats(1 - kCoarseMargin));
      high = hn::Mul(root, floats(1 + kCoarseMargin));
    }
    return outside(sum, kGreatestSum);
  }
  // A point has at most 25 bits, so its square is exact.
  static int side_of(double point, double x, double epsilon) {
    return sign_of_one_minus_product(x, epsilon, point * point);
  }

  // The rough result is the seed, which is off by under 5.5 last places.
  [[maybe_unused]] static constexpr int32_t kSlack = 5;
  // The sum is then from kLeastSum to half of 1 / least_result².
  static Interval ordinary(double epsilon, double least_result) {
    constexpr double kLeastSum = 1 / kGreatestSum;
    return {epsilon >= kLeastSum ? 0 : 2 * (std::abs(epsilon) + kLeastSum),
            0.5 / (least_result * least_result) - 2 * std::abs(epsilon)};
  }
  static HWY_INLINE Floats rough(Floats x, Floats epsilon) { return seed(x, epsilon); }
};

struct ToVariance {
  // Margins are shares of `size`, which is 1 / x² + |epsilon|, as the difference may cancel.
  //
  // The square has the seed's u twice and a u of its own. The difference and the bound each round
  // by at most u of the size. That makes 5 u, and the margin is 6 u.
  static constexpr double kCoarseMargin = 0x1.8p-22;
  // A square that underflows is off by up to 2^-150 instead. With this added to the size, the
  // coarse margin is over 2^-142.
  static constexpr double kLeastSize = 0x1p-120;

  // Let r be 1 - seed * x, which is exact, and at most u. Then 1 / x² is
  // seed² * (1 + 2 r + 3 r² + ...). Dropping 3 r² costs 3 u², and multiplying 2 r by the rounded
  // square costs 2 u². The two roundings in `lost` and that of adding the margin cost 2, 4 and
  // 4 u². That makes 15 u², and the margin is 64 u².
  static constexpr double kFineMargin = 0x1p-42;
  // For x from the inverse of this to this, the square is at least 2^-80. Its rounding error is
  // then a multiple of 2^-126, and so is exact.
  static constexpr float kGreatestFineX = 0x1p40;

  // This is (1 - epsilon x²) / x². The square's 48 bits are cut into 25 and 23, so both products
  // with epsilon are exact, and so is the first difference whenever it cancels. The two
  // differences and the quotient round once each, which makes 3 last places.
  static HWY_INLINE Doubles estimate(Doubles x, Doubles epsilon) {
    constexpr int64_t kLowPart = (1 << 28) - 1;
    const Doubles square = hn::Mul(x, x);
    const Doubles high = as_doubles(hn::AndNot(longs(kLowPart), bits_of(square)));
    const Doubles numerator = hn::Sub(hn::Sub(doubles(1), hn::Mul(epsilon, high)),
                                      hn::Mul(epsilon, hn::Sub(square, high)));
    return hn::IfThenElse(hn::IsInf(x), hn::Sub(doubles(0), epsilon), hn::Div(numerator, square));
  }
  static HWY_INLINE Floats seed(Floats x, Floats /*epsilon*/) { return hn::Div(floats(1), x); }
  template <bool kFine>
  static HWY_INLINE Ints bound(Floats x, Floats epsilon, Floats inverse, Floats& low,
                               Floats& high) {
    const Floats square = hn::Mul(inverse, inverse);
    const Floats size = hn::Add(square, hn::Add(hn::Abs(epsilon), floats(kLeastSize)));
    const Floats result = hn::Sub(square, epsilon);
    if constexpr (kFine) {
      // What the division, the square and the difference each lost.
      const Floats lost = hn::MulAdd(hn::NegMulAdd(inverse, x, floats(1)), hn::Add(square, square),
                                     hn::Add(hn::MulSub(inverse, inverse, square),
                                             sum_error(square, hn::Neg(epsilon), result)));
      low = hn::Add(result, hn::NegMulAdd(size, floats(kFineMargin), lost));
      high = hn::Add(result, hn::MulAdd(size, floats(kFineMargin), lost));
      return outside(x, kGreatestFineX);
    } else {
      // A square that overflows must leave both bounds infinite, and neither of them NaN.
      const Floats finite_size = at_most(size, floats(std::numeric_limits<float>::max()));
      low = hn::NegMulAdd(finite_size, floats(kCoarseMargin), result);
      high = hn::MulAdd(finite_size, floats(kCoarseMargin), result);
      return ints(0);
    }
  }
  static int side_of(double point, double x, double epsilon) {
    return std::isinf(x) ? 0 : sign_of_one_minus_product(point, epsilon, x * x);
  }

  // The square is exact unless the result overflows. The numerator's u is under one last place,
  // and the quotient adds a half.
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
  // This is a few last places of f64: enough to survive the addition, and far less than an f32's.
  constexpr double kNudge = 0x1p-50;
  double lanes[3][kMaxGranule / sizeof(double)];
  store_at(kDoubles, lanes[0], 0, results);
  store_at(kDoubles, lanes[1], 0, points);
  store_at(kDoubles, lanes[2], 0, x);
  for (size_t i = 0; i < hn::Lanes(kDoubles); ++i) {
    const double point = lanes[1][i];
    if (point == 0) continue;
    lanes[0][i] = point + Formula::side_of(point, lanes[2][i], epsilon) * std::abs(point) * kNudge;
  }
  return load_at(kDoubles, lanes[0], 0);
}

template <class Formula>
HWY_INLINE Doubles converted(const VarianceConversion& params, Doubles v) {
  // An estimate within this many last places of a midpoint is in doubt. It is twice their error.
  constexpr int64_t kSlack = 8;
  const int64_t half_gap = int64_t{1} << (kF64FractionBits - 1 - params.output.fraction_bits);
  const Doubles result = Formula::estimate(v, doubles(params.epsilon));

  const Longs shifted = hn::Add(bits_of(result), longs(kSlack));
  const auto near_point = hn::Lt(hn::And(shifted, longs(half_gap - 1)), longs(2 * kSlack));
  // Among subnormals, any multiple of half a normal gap may be a midpoint.
  const auto midpoint =
      hn::Or(hn::TestBit(shifted, longs(half_gap)),
             hn::RebindMask(kLongs, hn::Lt(hn::Abs(result), doubles(params.output.least_normal))));
  const auto doubtful = hn::RebindMask(kDoubles, hn::And(near_point, midpoint));
  if (HWY_LIKELY(!any(kDoubles, doubtful))) return result;
  const Doubles point = as_doubles(hn::AndNot(longs(half_gap - 1), shifted));
  const auto unsettled = hn::And(doubtful, hn::IsFinite(result));
  return settle<Formula>(result, hn::IfThenElseZero(unsettled, point), v, params.epsilon);
}

template <class Formula>
void convert_in_f64(const Params& params, Output out, const void* x, const void*, const void*,
                    size_t n) {
  const auto& conversion = std::get<VarianceConversion>(params);
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kDoubles, out, i, converted<Formula>(conversion, load_at(kDoubles, x, i)));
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

  const VarianceConversion* params;
  const void* x;
  float epsilon;
};

template <class Formula, class From, class To>
HWY_FLATTEN void convert_directly(const Params& given, Output out, const void* x, const void*,
                                  const void*, size_t n) {
  const auto& params = std::get<VarianceConversion>(given);
  const Conversion<Formula, From, To> conversion = {&params, x, static_cast<float>(params.epsilon)};
  transform_by_estimates<To>(out, n, conversion, Ahead<From>{x});
}

// Results above this come from sums that inverse_root can take.
constexpr double kLeastRoughResult = 0x1p-50;

// kDroppedBits is how many more fraction bits an f32 has than the 16-bit type.
// Most 16-bit results are so far from a midpoint that a rough value settles them.
template <class Formula, class ReaderWriter, int kDroppedBits>
HWY_FLATTEN void convert_roughly(const Params& given, Output out, const void* x, const void*,
                                 const void*, size_t n) {
  const auto& params = std::get<VarianceConversion>(given);
  const Conversion<Formula, ReaderWriter, ReaderWriter> careful = {
      &params, x, static_cast<float>(params.epsilon)};
  const Floats epsilon = floats(params.epsilon);
  const auto code_of = [](double value) TILECHECK_INLINED {
    uint16_t rounded[kMaxGranule];
    const Floats v = floats(std::max(value, 0.0));
    ReaderWriter::store({rounded}, 0, v, v, v, v);
    return rounded[0];
  };
  const auto [least, greatest] =
      Formula::ordinary(params.epsilon, std::max(params.output.least_normal, kLeastRoughResult));
  const int first = least == 0 ? 0 : code_of(least) + 1;
  const int last = code_of(greatest) - 1;
  if (last < first)
    return convert_directly<Formula, ReaderWriter, ReaderWriter>(given, out, x, {}, {}, n);

  // Shifted so, what lies within the slack of a midpoint gives the least codes.
  constexpr int kShift = 16 - kDroppedBits;
  constexpr int32_t kMidpoint = 0x8000;
  const auto from_midpoint = [](Floats v0, Floats v1) TILECHECK_INLINED {
    return hn::Add(hn::ShiftLeft<kShift>(lower_halves(bits_of(v0), bits_of(v1))),
                   codes(kMidpoint + (Formula::kSlack << kShift)));
  };
  const Codes infinity = codes(code_of(std::numeric_limits<double>::infinity()));
  const auto without_nans = [&](Codes c) TILECHECK_INLINED {
    return hn::IfThenElse(hn::Gt(hn::And(c, codes(kShortMagnitudeMask)), infinity), codes(first),
                          c);
  };
  const auto rough = [&](size_t i, size_t k) TILECHECK_INLINED {
    return Formula::rough(ReaderWriter::load(x, i, k), epsilon);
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
      return store_doubtful_granule<ReaderWriter>(careful, to, i);
    ReaderWriter::template store</*kMayTie=*/false>(to, i, v0, v1, v2, v3);
  };
  for_each_granule_in_two_stages(out, n, rough, body, Ahead<ReaderWriter>{x});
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
