// Sums of scaled floats, rounded once.

#include <bit>
#include <cmath>

#include "float_mode.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scaled_add.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"
#include "kernels/odd_sum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

// Products of f32 values are exact in f64.
void scaled_sum_to_odd(const Params& params, Output out, const void* x, const void* y, const void*,
                       size_t n) {
  const auto& scales = std::get<FloatScales>(params);
  const Doubles a = doubles(scales.a);
  const Doubles b = doubles(scales.b);
  const bool plus_x = scales.plus_x;
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    const Doubles xs = load_at(kDoubles, x, i);
    const Doubles ax = hn::Mul(a, xs);
    const Doubles by = hn::Mul(b, load_at(kDoubles, y, i));
    store_at(kDoubles, out, i, plus_x ? add_to_odd(ax, by, xs) : add_to_odd(ax, by));
  }
}

// The terms in x, which the caller has made sure are exact together.
template <bool kPlusX>
HWY_INLINE Doubles scaled_x(Doubles a, Doubles x) {
  return kPlusX ? hn::MulAdd(a, x, x) : hn::Mul(a, x);
}

// A sum that is rounded to nearest in f64 rounds wrongly to f32 only from a midpoint. An f64 has
// 29 more bits than an f32, and at a midpoint all but the first of those are zero.
constexpr int64_t kBelowMidpointBit = (1 << 28) - 1;

template <bool kPlusX>
HWY_FLATTEN void sum_through_f64(const FloatScales& scales, Output out, const void* x,
                                 const void* y, size_t n) {
  const Doubles a = doubles(scales.a);
  const Doubles b = doubles(scales.b);
  const size_t lanes = hn::Lanes(kDoubles);
  const auto exact = [&](size_t i) TILECHECK_INLINED {
    return add_to_odd(scaled_x<kPlusX>(a, load_widened(x, i)), hn::Mul(b, load_widened(y, i)));
  };
  const auto nearest = [&](size_t i) TILECHECK_INLINED {
    return hn::MulAdd(b, load_widened(y, i), scaled_x<kPlusX>(a, load_widened(x, i)));
  };
  const auto doubtful = [&](Doubles v) TILECHECK_INLINED {
    return hn::Eq(hn::And(bits_of(v), longs(kBelowMidpointBit)), longs(0));
  };
  const auto body = [&](Output to, size_t start) TILECHECK_INLINED {
    for (size_t i = start; i < start + granule(); i += 2 * lanes) {
      Doubles first = nearest(i);
      Doubles second = nearest(i + lanes);
      if (HWY_UNLIKELY(any(kLongs, hn::Or(doubtful(first), doubtful(second))))) {
        first = exact(i);
        second = exact(i + lanes);
      }
      store_at(kHalfFloats, to.array, i, demote(first));
      store_at(kHalfFloats, to.array, i + lanes, demote(second));
    }
  };
  for_each_granule(out, n, body, Ahead<F32>{x}, Ahead<F32>{y});
}

void scaled_sum_f32(const Params& params, Output out, const void* x, const void* y, const void*,
                    size_t n) {
  const auto& scales = std::get<FloatScales>(params);
  (scales.plus_x ? sum_through_f64<true> : sum_through_f64<false>)(scales, out, x, y, n);
}

#if HWY_NATIVE_FMA

template <class Y>
HWY_FLATTEN void add_scaled_to_f32(const Params& params, Output out, const void* x, const void* y,
                                   const void*, size_t n) {
  const Floats b = floats(std::get<FloatScales>(params).b);
  out.far = out.far && out.fused;
  transform(
      F32(), out, n,
      [&](size_t i, size_t k)
          TILECHECK_INLINED { return hn::MulAdd(b, Y::load(y, i, k), F32::load(x, i, k)); },
      Ahead<F32>{x});
}

// While rounding upward.
HWY_INLINE Floats multiply_add_to_odd(Floats b, Floats y, Floats x) {
  return odd_of(kFloats, hn::MulAdd(b, y, x), negated_multiply_add(b, y, x));
}

template <class X, class Y>
HWY_FLATTEN void add_scaled_through_odd(const Params& params, Output out, const void* x,
                                        const void* y, const void*, size_t n) {
  const FloatMode mode(Direction::upward);
  const Floats b = floats(std::get<FloatScales>(params).b);
  transform(
      X(), out, n,
      [&](size_t i, size_t k)
          TILECHECK_INLINED { return multiply_add_to_odd(b, Y::load(y, i, k), X::load(x, i, k)); },
      Ahead<X>{x}, Ahead<Y>{y});
}

// As above, but the rounding is settled in 16-bit lanes, for twice as many elements at once.
HWY_FLATTEN void add_scaled_bf16(const Params& params, Output out, const void* x, const void* y,
                                 const void*, size_t n) {
  const FloatMode mode(Direction::upward);
  const Floats b = floats(std::get<FloatScales>(params).b);
  const auto rounded = [&](size_t i, size_t k) TILECHECK_INLINED {
    const Floats x0 = AllBf16::load(x, i, k), x1 = AllBf16::load(x, i, k + 1);
    const Floats y0 = AllBf16::load(y, i, k), y1 = AllBf16::load(y, i, k + 1);
    const Ints up0 = bits_of(hn::MulAdd(b, y0, x0)), up1 = bits_of(hn::MulAdd(b, y1, x1));
    const Codes kept = upper_halves(up0, up1), rest = lower_halves(up0, up1);
    const Codes other_rest = lower_halves(bits_of(negated_multiply_add(b, y0, x0)),
                                          bits_of(negated_multiply_add(b, y1, x1)));
    // This passes a half if either neighbour does, or if both are a half and `kept` is odd. The
    // maximum covers the other neighbour's having wrapped to zero.
    const Codes greater = hn::Max(rest, average(hn::Or(rest, hn::And(kept, codes(1))), other_rest));
    return hn::Add(kept, hn::ShiftRight<15>(hn::SaturatedSub(greater, codes(1))));
  };
  const auto body = [&](Output to, size_t i) TILECHECK_INLINED {
    const Codes first = rounded(i, 0), second = rounded(i, 2);
    store_at(kCodes, to, i, first);
    store_at(kCodes, to, start_of(i, 2), second);
  };
  for_each_granule(out, n, body, Ahead<AllBf16>{x}, Ahead<AllBf16>{y});
}

// A scale in two parts of its sign, neither zero unless it is. The first has eight bits.
struct SplitScale {
  explicit SplitScale(double scale)
      : head(scale == 0
                 ? static_cast<float>(scale)
                 : std::bit_cast<float>((std::bit_cast<uint32_t>(static_cast<float>(scale)) - 1) &
                                        0xffff0000)),
        tail(std::copysign(static_cast<float>(scale - head), head)),
        whole(scale) {}

  float head;
  float tail;
  double whole;
};

// While rounding upward.
template <class ReaderWriter, bool kPlusX>
struct NarrowSum {
  // The sum and its negation, rounded upward at every step, bound the exact one. With scales such
  // as 0.9 a tenth of all sums lie within an f32's last place of a midpoint, so the bounds must be
  // neighbours. They mostly are, since the heads' sum is mostly exact.
  HWY_INLINE Floats seed(size_t i, size_t k) const { return ReaderWriter::load(x, i, k); }
  HWY_INLINE Floats estimate(size_t i, size_t k, Floats xs, Ints& doubt) const {
    const Floats ys = ReaderWriter::load(y, i, k);
    const auto bound = [&](float sign) TILECHECK_INLINED {
      const Floats b_head = floats(sign * b.head);
      const Floats rest = !kPlusX    ? hn::Mul(b_head, ys)
                          : sign > 0 ? hn::MulAdd(b_head, ys, xs)
                                     : hn::MulSub(b_head, ys, xs);
      return hn::Add(hn::MulAdd(floats(sign * a.head), xs, rest),
                     hn::MulAdd(floats(sign * a.tail), xs, hn::Mul(floats(sign * b.tail), ys)));
    };
    const Ints high = bits_of(bound(1));
    const Ints low = bits_of(hn::Sub(floats(0), bound(-1)));

    // Rounded to odd, the exact sum is from `least` to `most` in magnitude.
    const Ints inexact = hn::VecFromMask(kInts, hn::Gt(hn::Max(low, high), hn::Min(low, high)));
    const Ints least = hn::Or(hn::Min(low, high), hn::And(inexact, ints(1)));
    const Ints most = hn::Or(hn::Add(hn::Max(low, high), inexact), hn::And(inexact, ints(1)));
    if constexpr (std::is_same_v<ReaderWriter, AllBf16>) {
      // Odd values are no ties.
      doubt = hn::Or(doubt, hn::ShiftRight<16>(hn::Xor(hn::Add(least, ints(kHalfBf16Place)),
                                                       hn::Add(most, ints(kHalfBf16Place)))));
    } else {
      doubt = hn::Or(doubt, ReaderWriter::differ(as_floats(least), as_floats(most)));
    }
    return as_floats(least);
  }

  // In f64 only the last addition rounds, and rounding upward twice is rounding upward once.
  HWY_INLINE Floats exact(size_t i, size_t k) const {
    const Floats xs = ReaderWriter::load(x, i, k);
    const Floats ys = ReaderWriter::load(y, i, k);
    const Doubles low_x = scaled_x<kPlusX>(doubles(a.whole), lower_doubles(xs));
    const Doubles high_x = scaled_x<kPlusX>(doubles(a.whole), upper_doubles(xs));
    const Doubles low_y = lower_doubles(ys);
    const Doubles high_y = upper_doubles(ys);
    const Doubles bs = doubles(b.whole);
    return odd_of(
        kFloats, demote(hn::MulAdd(bs, low_y, low_x), hn::MulAdd(bs, high_y, high_x)),
        demote(negated_multiply_add(bs, low_y, low_x), negated_multiply_add(bs, high_y, high_x)));
  }

  SplitScale a;
  SplitScale b;
  const void* x;
  const void* y;
};

template <class ReaderWriter, bool kPlusX>
HWY_FLATTEN void sum_through_odd(const FloatScales& scales, Output out, const void* x,
                                 const void* y, size_t n) {
  const FloatMode mode(Direction::upward);
  const NarrowSum<ReaderWriter, kPlusX> sum = {SplitScale(scales.a), SplitScale(scales.b), x, y};
  transform_by_estimates<ReaderWriter>(out, n, sum, Ahead<ReaderWriter>{x}, Ahead<ReaderWriter>{y});
}

template <class ReaderWriter>
void scaled_sum_narrow(const Params& params, Output out, const void* x, const void* y, const void*,
                       size_t n) {
  const auto& scales = std::get<FloatScales>(params);
  (scales.plus_x ? sum_through_odd<ReaderWriter, true>
                 : sum_through_odd<ReaderWriter, false>)(scales, out, x, y, n);
}

#endif  // HWY_NATIVE_FMA

#if TILECHECK_HARDWARE_F16
HWY_FLATTEN void scale_f16(const Params& params, Output out, const void* x, const void*,
                           const void*, size_t n) {
  const FloatMode mode(Direction::upward);
  const Floats b = floats(std::get<FloatScales>(params).b);
  transform(
      IeeeF16(), out, n,
      [&](size_t i, size_t k) TILECHECK_INLINED {
        return multiply_add_to_odd(b, IeeeF16::load(x, i, k), floats(-0.0));
      },
      Ahead<IeeeF16>{x});
}
#endif

}  // namespace

void install_scaled_add(Kernels& kernels) {
  kernels.scaled_sum_to_odd = scaled_sum_to_odd;
  kernels.scaled_sum[Type::f32] = scaled_sum_f32;
#if HWY_NATIVE_FMA
  kernels.scaled_sum[Type::bf16] = scaled_sum_narrow<AllBf16>;
  kernels.add_scaled[Type::f32][Type::f32] = add_scaled_to_f32<F32>;
  kernels.add_scaled[Type::f32][Type::bf16] = add_scaled_to_f32<Bf16>;
  kernels.add_scaled[Type::bf16][Type::f32] = add_scaled_through_odd<IeeeBf16, F32>;
  kernels.add_scaled[Type::bf16][Type::bf16] = add_scaled_bf16;
  kernels.add_scaled_f32_to_odd = add_scaled_through_odd<F32, F32>;
#endif
#if TILECHECK_HARDWARE_F16
  kernels.scaled_sum[Type::f16] = scaled_sum_narrow<IeeeF16>;
  kernels.add_scaled[Type::f32][Type::f16] = add_scaled_to_f32<IeeeF16>;
  kernels.add_scaled[Type::f16][Type::f32] = add_scaled_through_odd<IeeeF16, F32>;
  kernels.add_scaled[Type::f16][Type::f16] = add_scaled_through_odd<IeeeF16, IeeeF16>;
  kernels.scale_f16 = scale_f16;
#endif
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
