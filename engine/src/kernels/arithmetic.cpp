// Element-wise arithmetic, clamp and select.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

template <Arithmetic kOp, class V>
HWY_INLINE V apply(V x, V y) {
  if constexpr (kOp == Arithmetic::add) return hn::Add(x, y);
  if constexpr (kOp == Arithmetic::subtract) return hn::Sub(x, y);
  if constexpr (kOp == Arithmetic::multiply) return hn::Mul(x, y);
  if constexpr (kOp == Arithmetic::divide) return hn::Div(x, y);
}

// f32 has more than twice the bits of f16 and bf16, so rounding through it cannot show.
template <Arithmetic kOp, class ReaderWriter>
HWY_FLATTEN void through_f32(const Params&, Output out, const void* x, const void* y, const void*,
                             size_t n) {
  size_t in_y = 0;
  const auto body = [&](Output to, size_t at) TILECHECK_INLINED {
    if (to.far && (to.fused || !std::is_same_v<ReaderWriter, F32>)) {
      Ahead<ReaderWriter>{x}.fetch(at);
      Ahead<ReaderWriter>{y}.fetch(in_y);
    }
    store_granule(ReaderWriter(), to, at, [&](size_t i, size_t k) TILECHECK_INLINED {
      return apply<kOp>(ReaderWriter::load(x, i, k), ReaderWriter::load(y, in_y, k));
    });
    in_y = in_y + granule() == out.y_period ? 0 : in_y + granule();
  };
  for_each_granule(out, n, body);
}

template <Arithmetic kOp>
void in_f64(const Params&, Output out, const void* x, const void* y, const void*, size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kDoubles, out, i, apply<kOp>(load_at(kDoubles, x, i), load_at(kDoubles, y, i)));
  }
}

// Bytes have no multiply, and Highway's scalar one for 16 bits overflows an int.
template <class T>
using ProductTag =
    Tag<std::conditional_t<(sizeof(T) > 2), T,
                           std::conditional_t<HWY_TARGET == HWY_SCALAR, uint32_t, uint16_t>>>;

template <Arithmetic kOp, class T>
void wrapping(const Params&, Output out, const void* x, const void* y, const void*, size_t n) {
  const std::conditional_t<kOp == Arithmetic::multiply, ProductTag<T>, Tag<T>> d;
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    store_truncated<T>(d, out, i, apply<kOp>(load_extended<T>(d, x, i), load_extended<T>(d, y, i)));
  }
}

template <class T>
void scaled_sum_wrapping(const Params& params, Output out, const void* x, const void* y,
                         const void*, size_t n) {
  const ProductTag<T> d;
  const auto& scales = std::get<IntegerScales>(params);
  const auto a = hn::Set(d, static_cast<T>(scales.a));
  const auto b = hn::Set(d, static_cast<T>(scales.b));
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    store_truncated<T>(
        d, out, i,
        hn::Add(hn::Mul(a, load_extended<T>(d, x, i)), hn::Mul(b, load_extended<T>(d, y, i))));
  }
}

template <class T>
void clamp_integer(const Params&, Output out, const void* x, const void* lo, const void* hi,
                   size_t n) {
  const Tag<T> d;
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    store_at(d, out, i, hn::Min(hn::Max(load_at(d, x, i), load_at(d, lo, i)), load_at(d, hi, i)));
  }
}

HWY_FLATTEN void clamp_f32(const Params&, Output out, const void* x, const void* lo, const void* hi,
                           size_t n) {
  transform(
      F32(), out, n,
      [&](size_t i, size_t k) TILECHECK_INLINED {
        return at_most(at_least(F32::load(x, i, k), F32::load(lo, i, k)), F32::load(hi, i, k));
      },
      Ahead<F32>{x});
}

HWY_FLATTEN void clamp_f32_fixed(const Params& params, Output out, const void* x, const void*,
                                 const void*, size_t n) {
  const auto& bounds = std::get<ClampCodes>(params);
  const Floats lo = as_floats(ints(static_cast<int32_t>(bounds.lo)));
  const Floats hi = as_floats(ints(static_cast<int32_t>(bounds.hi)));
  transform(
      F32(), out, n,
      [&](size_t i, size_t k)
          TILECHECK_INLINED { return at_most(at_least(F32::load(x, i, k), lo), hi); },
      Ahead<F32>{x});
}

// Compares the codes themselves, so that a NaN keeps its bits.
template <int16_t kInfinity, bool kFixed>
HWY_FLATTEN void clamp_16_bit_float(const Params& params, Output out, const void* x, const void* lo,
                                    const void* hi, size_t n) {
  const Tag<int16_t> d;
  using Codes = hn::Vec<Tag<int16_t>>;
  const auto magnitude = [&](Codes v) TILECHECK_INLINED {
    return hn::And(v, hn::Set(d, kShortMagnitudeMask));
  };
  const auto key = [&](Codes v) TILECHECK_INLINED {
    const Codes sign = hn::BroadcastSignBit(v);
    return hn::Sub(hn::Xor(magnitude(v), sign), sign);
  };
  const auto less = [&](Codes a, Codes b) TILECHECK_INLINED {
    const auto unordered = hn::Gt(hn::Max(magnitude(a), magnitude(b)), hn::Set(d, kInfinity));
    return hn::AndNot(unordered, hn::Lt(key(a), key(b)));
  };
  const ClampCodes bounds = kFixed ? std::get<ClampCodes>(params) : ClampCodes{};
  const Codes fixed_low = hn::Set(d, static_cast<int16_t>(bounds.lo));
  const Codes fixed_high = hn::Set(d, static_cast<int16_t>(bounds.hi));
  const auto body = [&](Output to, size_t start) TILECHECK_INLINED {
    for (size_t i = start; i < start + granule(); i += hn::Lanes(d)) {
      const Codes v = load_at(d, x, i);
      const Codes low = kFixed ? fixed_low : load_at(d, lo, i);
      const Codes high = kFixed ? fixed_high : load_at(d, hi, i);
      store_at(d, to, i,
               hn::IfThenElse(less(v, low), hn::IfThenElse(less(high, low), high, low),
                              hn::IfThenElse(less(high, v), high, v)));
    }
  };
  for_each_granule(out, n, body, Ahead<Bf16>{x});
}

template <class T>
void select(const Params&, Output out, const void* x, const void* y, const void* condition,
            size_t n) {
  const Tag<T> d;
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    const auto is_false = hn::Eq(load_extended<uint8_t>(d, condition, i), hn::Zero(d));
    store_at(d, out, i, hn::IfThenElse(is_false, load_at(d, y, i), load_at(d, x, i)));
  }
}

template <Arithmetic kOp>
void install_float_op(Kernels& kernels) {
  auto& table = kernels.arithmetic[static_cast<size_t>(kOp)];
  table[Type::f64] = in_f64<kOp>;
  table[Type::f32] = through_f32<kOp, F32>;
  table[Type::bf16] = through_f32<kOp, AllBf16>;
#if TILECHECK_HARDWARE_F16
  table[Type::f16] = through_f32<kOp, IeeeF16>;
#endif
}

template <class T, Arithmetic... kOps>
void install_wrapping(Kernels& kernels) {
  for (const Type type : {type_of<T>(), type_of<hwy::MakeSigned<T>>()}) {
    ((kernels.arithmetic[static_cast<size_t>(kOps)][type] = wrapping<kOps, T>), ...);
  }
}

template <class T>
void install_width(Kernels& kernels) {
  using Signed = hwy::MakeSigned<T>;
  install_wrapping<T, Arithmetic::add, Arithmetic::subtract, Arithmetic::multiply>(kernels);
  kernels.scaled_sum_wrapping[sizeof(T)] = scaled_sum_wrapping<T>;
  kernels.clamp[type_of<T>()] = clamp_integer<T>;
  kernels.clamp[type_of<Signed>()] = clamp_integer<Signed>;
  kernels.select[sizeof(T)] = select<T>;
}

}  // namespace

void install_arithmetic(Kernels& kernels) {
  install_float_op<Arithmetic::add>(kernels);
  install_float_op<Arithmetic::subtract>(kernels);
  install_float_op<Arithmetic::multiply>(kernels);
  install_float_op<Arithmetic::divide>(kernels);
  install_width<uint8_t>(kernels);
  install_width<uint16_t>(kernels);
  install_width<uint32_t>(kernels);
  install_width<uint64_t>(kernels);
  kernels.clamp[Type::f32] = clamp_f32;
  kernels.clamp[Type::f16] = clamp_16_bit_float<kF16Infinity, false>;
  kernels.clamp[Type::bf16] = clamp_16_bit_float<kBf16Infinity, false>;
  kernels.clamp_fixed[Type::f32] = clamp_f32_fixed;
  kernels.clamp_fixed[Type::f16] = clamp_16_bit_float<kF16Infinity, true>;
  kernels.clamp_fixed[Type::bf16] = clamp_16_bit_float<kBf16Infinity, true>;
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
