// Sums of scaled floats, rounded once.

#include "float_mode.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scaled_add.cpp"
#include <hwy/foreach_target.h>

#include "kernels/elements-inl.h"
#include "kernels/odd_sum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

// Products of f32 values are exact in f64.
HWY_INLINE Doubles sum_to_odd(Doubles a, Doubles x, Doubles b, Doubles y, bool plus_x) {
  const Doubles ax = hn::Mul(a, x);
  const Doubles by = hn::Mul(b, y);
  return plus_x ? add_to_odd(ax, by, x) : add_to_odd(ax, by);
}

void scaled_sum_to_odd(const Params& params, void* out, const void* x, const void* y, const void*,
                       size_t n) {
  const Doubles a = doubles(params.a);
  const Doubles b = doubles(params.b);
  const bool plus_x = params.bits != 0;
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kDoubles, out, i,
             sum_to_odd(a, load_at(kDoubles, x, i), b, load_at(kDoubles, y, i), plus_x));
  }
}

// A sum of two that is rounded to nearest in f64 rounds wrongly to f32 only from a midpoint, and
// those end in 28 zeros.
void scaled_sum_f32(const Params& params, void* out, const void* x, const void* y, const void*,
                    size_t n) {
  const Doubles a = doubles(params.a);
  const Doubles b = doubles(params.b);
  const bool plus_x = params.bits != 0;
  const size_t lanes = hn::Lanes(kDoubles);
  const auto exact = [&](size_t i) HWY_ATTR {
    return sum_to_odd(a, load_widened(x, i), b, load_widened(y, i), plus_x);
  };
  const auto nearest = [&](size_t i) HWY_ATTR {
    return hn::MulAdd(b, load_widened(y, i), hn::Mul(a, load_widened(x, i)));
  };
  const auto doubtful = [&](Doubles v)
                            HWY_ATTR { return hn::Eq(hn::ShiftLeft<36>(bits_of(v)), longs(0)); };
  for (size_t i = 0; i < n; i += 2 * lanes) {
    Doubles first = nearest(i);
    Doubles second = nearest(i + lanes);
    if (HWY_UNLIKELY(plus_x || any(kLongs, hn::Or(doubtful(first), doubtful(second))))) {
      first = exact(i);
      second = exact(i + lanes);
    }
    store_at(kHalfFloats, out, i, demote(first));
    store_at(kHalfFloats, out, i + lanes, demote(second));
  }
}

#if HWY_NATIVE_FMA

template <class Y>
HWY_FLATTEN void add_scaled_to_f32(const Params& params, void* out, const void* x, const void* y,
                                   const void*, size_t n) {
  const Floats b = floats(params.b);
  transform(F32(), out, n, [&](size_t i, size_t k) HWY_ATTR {
    return hn::MulAdd(b, Y::load(y, i, k), F32::load(x, i, k));
  });
}

// While rounding upward.
HWY_INLINE Floats multiply_add_to_odd(Floats b, Floats y, Floats x) {
  return odd_of(kFloats, hn::MulAdd(b, y, x), hn::NegMulSub(b, y, x));
}

template <class X, class Y>
HWY_FLATTEN void add_scaled_through_odd(const Params& params, void* out, const void* x,
                                        const void* y, const void*, size_t n) {
  const FloatMode mode(Direction::upward);
  const Floats b = floats(params.b);
  transform(X(), out, n, [&](size_t i, size_t k) HWY_ATTR {
    return multiply_add_to_odd(b, Y::load(y, i, k), X::load(x, i, k));
  });
}

// The slow way for one vector, called while rounding upward.
HWY_NOINLINE Floats sum_to_odd_f32(const Params& params, Floats x, Floats y) {
  float xs[kMaxGranule / 4];
  float ys[kMaxGranule / 4];
  double sums[kMaxGranule / 4];
  store_at(kFloats, xs, 0, x);
  store_at(kFloats, ys, 0, y);
  // Lets the arrays escape, so that the fences of FloatMode hold the arithmetic in place.
  asm volatile("" : : "r"(xs), "r"(ys), "r"(sums) : "memory");
  {
    const FloatMode mode(Direction::nearest);
    for (size_t i = 0; i < hn::Lanes(kFloats); i += hn::Lanes(kDoubles)) {
      store_at(kDoubles, sums, i,
               sum_to_odd(doubles(params.a), load_widened(xs, i), doubles(params.b),
                          load_widened(ys, i), params.bits != 0));
    }
  }
  for (size_t i = 0; i < hn::Lanes(kFloats); i += hn::Lanes(kDoubles)) {
    store_at(kHalfFloats, xs, i, demote_to_odd(load_at(kDoubles, sums, i)));
  }
  return load_at(kFloats, xs, 0);
}

// Bounds the sum from both sides in f32. Nearly always, both bounds round to the same element.
template <class Element, bool kPlusX>
HWY_FLATTEN void bounded_sum(const Params& params, void* out, const void* x, const void* y,
                             size_t n) {
  const FloatMode mode(Direction::upward);
  const Floats a = floats(params.a);
  const Floats b = floats(params.b);
  const Floats minus_a = hn::Neg(a);
  const auto upper = [&](size_t i, size_t k) HWY_ATTR {
    const Floats v = Element::load(x, i, k);
    return hn::MulAdd(b, Element::load(y, i, k), kPlusX ? hn::MulAdd(a, v, v) : hn::Mul(a, v));
  };
  const auto difference = [&](size_t i, size_t k) HWY_ATTR {
    const Floats v = Element::load(x, i, k);
    const Floats negated = hn::NegMulAdd(b, Element::load(y, i, k),
                                         kPlusX ? hn::NegMulSub(a, v, v) : hn::Mul(minus_a, v));
    // Unlike negation, this keeps an exact zero positive.
    const Floats lower = hn::Sub(floats(0), negated);
    return hn::Xor(Element::round(upper(i, k)), Element::round(lower));
  };
  const auto differs = [](auto bits) HWY_ATTR {
    const hn::DFromV<decltype(bits)> d;
    return !hn::AllTrue(d, hn::Eq(bits, hn::Zero(d)));
  };
  const auto settled = [&](size_t i, size_t k) HWY_ATTR {
    if (!differs(difference(i, k))) return upper(i, k);
    return sum_to_odd_f32(params, Element::load(x, i, k), Element::load(y, i, k));
  };
  for (size_t i = 0; i < n; i += granule()) {
    if (HWY_UNLIKELY(differs(hn::Or(hn::Or(difference(i, 0), difference(i, 1)),
                                    hn::Or(difference(i, 2), difference(i, 3)))))) {
      Element::store(out, i, settled(i, 0), settled(i, 1), settled(i, 2), settled(i, 3));
    } else {
      Element::store(out, i, upper(i, 0), upper(i, 1), upper(i, 2), upper(i, 3));
    }
  }
}

template <class Element>
void scaled_sum_narrow(const Params& params, void* out, const void* x, const void* y, const void*,
                       size_t n) {
  (params.bits != 0 ? bounded_sum<Element, true> : bounded_sum<Element, false>)(params, out, x, y,
                                                                                n);
}

#endif  // HWY_NATIVE_FMA

#if TILECHECK_HARDWARE_F16
HWY_FLATTEN void scale_f16(const Params& params, void* out, const void* x, const void*, const void*,
                           size_t n) {
  const FloatMode mode(Direction::upward);
  const Floats b = floats(params.b);
  transform(IeeeF16(), out, n, [&](size_t i, size_t k) HWY_ATTR {
    return multiply_add_to_odd(b, IeeeF16::load(x, i, k), floats(-0.0));
  });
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
  kernels.add_scaled[Type::bf16][Type::bf16] = add_scaled_through_odd<AllBf16, AllBf16>;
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
