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
void scaled_sum_to_odd(const Params& params, void* out, const void* x, const void* y, const void*,
                       size_t n) {
  const Doubles a = doubles(params.a);
  const Doubles b = doubles(params.b);
  const bool plus_x = params.bits != 0;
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

// A sum that is rounded to nearest in f64 rounds wrongly to f32 only from a midpoint, and those end
// in 28 zeros.
template <bool kPlusX>
HWY_FLATTEN void sum_through_f64(const Params& params, void* out, const void* x, const void* y,
                                 size_t n) {
  const Doubles a = doubles(params.a);
  const Doubles b = doubles(params.b);
  const size_t lanes = hn::Lanes(kDoubles);
  const auto exact = [&](size_t i) HWY_ATTR {
    return add_to_odd(scaled_x<kPlusX>(a, load_widened(x, i)), hn::Mul(b, load_widened(y, i)));
  };
  const auto nearest = [&](size_t i) HWY_ATTR {
    return hn::MulAdd(b, load_widened(y, i), scaled_x<kPlusX>(a, load_widened(x, i)));
  };
  const auto doubtful = [&](Doubles v) HWY_ATTR {
    return hn::Eq(hn::And(bits_of(v), longs((1 << 28) - 1)), longs(0));
  };
  for (size_t i = 0; i < n; i += 2 * lanes) {
    Doubles first = nearest(i);
    Doubles second = nearest(i + lanes);
    if (HWY_UNLIKELY(any(kLongs, hn::Or(doubtful(first), doubtful(second))))) {
      first = exact(i);
      second = exact(i + lanes);
    }
    store_at(kHalfFloats, out, i, demote(first));
    store_at(kHalfFloats, out, i + lanes, demote(second));
  }
}

void scaled_sum_f32(const Params& params, void* out, const void* x, const void* y, const void*,
                    size_t n) {
  (params.bits != 0 ? sum_through_f64<true> : sum_through_f64<false>)(params, out, x, y, n);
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

// In f64 only the last addition rounds, and rounding upward twice is rounding upward once.
template <class Element, bool kPlusX>
HWY_FLATTEN void sum_through_odd(const Params& params, void* out, const void* x, const void* y,
                                 size_t n) {
  const FloatMode mode(Direction::upward);
  const Doubles a = doubles(params.a);
  const Doubles b = doubles(params.b);
  transform(Element(), out, n, [&](size_t i, size_t k) HWY_ATTR {
    const Floats xs = Element::load(x, i, k);
    const Floats ys = Element::load(y, i, k);
    const Doubles low_x = scaled_x<kPlusX>(a, lower_doubles(xs));
    const Doubles high_x = scaled_x<kPlusX>(a, upper_doubles(xs));
    const Doubles low_y = lower_doubles(ys);
    const Doubles high_y = upper_doubles(ys);
    return odd_of(kFloats, demote(hn::MulAdd(b, low_y, low_x), hn::MulAdd(b, high_y, high_x)),
                  demote(hn::NegMulSub(b, low_y, low_x), hn::NegMulSub(b, high_y, high_x)));
  });
}

template <class Element>
void scaled_sum_narrow(const Params& params, void* out, const void* x, const void* y, const void*,
                       size_t n) {
  (params.bits != 0 ? sum_through_odd<Element, true> : sum_through_odd<Element, false>)(params, out,
                                                                                        x, y, n);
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
