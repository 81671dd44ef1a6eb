// Lane types, and the few operations that Highway 1.0 lacks or defines differently by target. Raw
// intrinsics stay in this file. It is included once for each target.
#if defined(TILECHECK_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILECHECK_LANES_INL_H
#undef TILECHECK_LANES_INL_H
#else
#define TILECHECK_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/kernels.h"

// For lambdas, which GCC would otherwise call from inside a loop.
#undef TILECHECK_INLINED
#define TILECHECK_INLINED __attribute__((always_inline)) HWY_ATTR

// Whether f16 converts in hardware, to nearest whatever the rounding mode.
#undef TILECHECK_HARDWARE_F16
#define TILECHECK_HARDWARE_F16 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors are capped at 512 bits, which bounds the granule.
template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;

inline constexpr int kF64FractionBits = 52;
inline constexpr int64_t kF64ExponentMask = int64_t{0x7ff} << kF64FractionBits;

inline constexpr Tag<float> kFloats;
inline constexpr Tag<int32_t> kInts;
inline constexpr Tag<double> kDoubles;
inline constexpr Tag<int64_t> kLongs;
// As many floats as kDoubles has lanes.
inline constexpr hn::Rebind<float, Tag<double>> kHalfFloats;

using Floats = hn::Vec<Tag<float>>;
using Ints = hn::Vec<Tag<int32_t>>;
using Doubles = hn::Vec<Tag<double>>;
using Longs = hn::Vec<Tag<int64_t>>;

HWY_INLINE Ints bits_of(Floats v) { return hn::BitCast(kInts, v); }
HWY_INLINE Longs bits_of(Doubles v) { return hn::BitCast(kLongs, v); }
HWY_INLINE Floats as_floats(Ints v) { return hn::BitCast(kFloats, v); }
HWY_INLINE Doubles as_doubles(Longs v) { return hn::BitCast(kDoubles, v); }
HWY_INLINE Ints ints(int32_t value) { return hn::Set(kInts, value); }
HWY_INLINE Longs longs(int64_t value) { return hn::Set(kLongs, value); }
template <class T>
HWY_INLINE Floats floats(T value) {
  return hn::Set(kFloats, static_cast<float>(value));
}
HWY_INLINE Doubles doubles(double value) { return hn::Set(kDoubles, value); }

template <class D, class M>
HWY_INLINE bool any(D d, M mask) {
  return !hn::AllFalse(d, mask);
}

HWY_INLINE bool any_bit(Ints v) {
#if HWY_TARGET == HWY_AVX2
  return _mm256_testz_si256(v.raw, v.raw) == 0;
#else
  return any(kInts, hn::Ne(v, ints(0)));
#endif
}

// All ones where a comparison of floats holds.
template <class M>
HWY_INLINE Ints flags_of(M mask) {
  return bits_of(hn::VecFromMask(kFloats, mask));
}

template <class D>
HWY_INLINE auto load_at(D d, const void* array, size_t i) {
  return hn::LoadU(d, static_cast<const hn::TFromD<D>*>(array) + i);
}

template <class D>
HWY_INLINE void store_at(D d, void* array, size_t i, hn::Vec<D> v) {
  hn::StoreU(v, d, static_cast<hn::TFromD<D>*>(array) + i);
}

template <class D>
HWY_INLINE void store_at(D d, Output out, size_t i, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) >= 16) {
    if (out.past_cache) return hn::Stream(v, d, static_cast<hn::TFromD<D>*>(out.array) + i);
  }
  store_at(d, out.array, i, v);
}

// Loads integers of type From into the lanes of d, which are at least as wide, extending by From's
// sign.
template <class From, class D>
HWY_INLINE hn::Vec<D> load_extended(D d, const void* array, size_t i) {
  using To = hn::TFromD<D>;
  if constexpr (sizeof(From) == sizeof(To)) {
    return load_at(d, array, i);
  } else {
    using Wide =
        std::conditional_t<hwy::IsSigned<From>(), hwy::MakeSigned<To>, hwy::MakeUnsigned<To>>;
    using Source = std::conditional_t<sizeof(To) == 8, hwy::MakeNarrow<Wide>, From>;
    const hn::Rebind<Source, D> source;
    return hn::BitCast(d,
                       hn::PromoteTo(hn::Rebind<Wide, D>(), load_extended<From>(source, array, i)));
  }
}

// Stores the low bits of each lane as an unsigned To.
template <class To, class D>
HWY_INLINE void store_truncated(D d, Output array, size_t i, hn::Vec<D> v) {
  if constexpr (sizeof(To) == sizeof(hn::TFromD<D>)) {
    store_at(d, array, i, v);
  } else {
    const hn::Rebind<To, D> narrow;
    store_at(narrow, array, i, hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<D>(), v)));
  }
}

#if HWY_TARGET == HWY_AVX2
// Puts in order the bytes that two rounds of packing made of four vectors.
template <class T>
HWY_INLINE hn::Vec<Tag<T>> unshuffled(__m256i packed) {
  return {_mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
}

HWY_INLINE hn::Vec<Tag<int16_t>> pack_shorts(Ints v0, Ints v1) {
  return {_mm256_packs_epi32(v0.raw, v1.raw)};
}

// Each lane's upper half, plus its signed lower half times the weight.
HWY_INLINE Ints sum_of_halves(Ints v, int32_t weight) {
  return Ints{_mm256_madd_epi16(v.raw, ints(1 << 16 | weight).raw)};
}

template <class T>
HWY_INLINE hn::Vec<Tag<T>> pack_pair(Ints v0, Ints v1) {
  const __m256i all =
      hwy::IsSigned<T>() ? _mm256_packs_epi32(v0.raw, v1.raw) : _mm256_packus_epi32(v0.raw, v1.raw);
  return {_mm256_permute4x64_epi64(all, 0xd8)};
}
#endif

// Stores four vectors as 8- or 16-bit integers, held to the range of T.
template <class T>
HWY_INLINE void store_saturated(Output to, size_t i, Ints v0, Ints v1, Ints v2, Ints v3) {
#if HWY_TARGET == HWY_AVX2
  const Tag<T> d;
  if constexpr (sizeof(T) == 1) {
    const __m256i low = pack_shorts(v0, v1).raw, high = pack_shorts(v2, v3).raw;
    store_at(d, to, i,
             unshuffled<T>(hwy::IsSigned<T>() ? _mm256_packs_epi16(low, high)
                                              : _mm256_packus_epi16(low, high)));
  } else {
    store_at(d, to, i, pack_pair<T>(v0, v1));
    store_at(d, to, i + hn::Lanes(d), pack_pair<T>(v2, v3));
  }
#else
  const hn::Rebind<T, Tag<int32_t>> d;
  store_at(d, to, i, hn::DemoteTo(d, v0));
  store_at(d, to, i + hn::Lanes(d), hn::DemoteTo(d, v1));
  store_at(d, to, i + 2 * hn::Lanes(d), hn::DemoteTo(d, v2));
  store_at(d, to, i + 3 * hn::Lanes(d), hn::DemoteTo(d, v3));
#endif
}

#if HWY_TARGET != HWY_SCALAR
inline constexpr Tag<int16_t> kShorts;
inline constexpr Tag<uint16_t> kCodes;
using Codes = hn::Vec<Tag<uint16_t>>;

HWY_INLINE Codes codes(int32_t value) { return hn::Set(kCodes, static_cast<uint16_t>(value)); }

// Rounded up. On SVE, Highway's own loses the sum's carry.
HWY_INLINE Codes average(Codes a, Codes b) {
#if HWY_ARCH_X86
  return hn::AverageRound(a, b);
#else
  return hn::Sub(hn::Or(a, b), hn::ShiftRight<1>(hn::Xor(a, b)));
#endif
}

// One half of each lane of two vectors, interleaved.
HWY_INLINE Codes upper_halves(Ints even, Ints odd) {
  return hn::OddEven(hn::BitCast(kCodes, odd), hn::BitCast(kCodes, hn::ShiftRight<16>(even)));
}

HWY_INLINE Codes lower_halves(Ints even, Ints odd) {
  return hn::OddEven(hn::BitCast(kCodes, hn::ShiftLeft<16>(odd)), hn::BitCast(kCodes, even));
}

// Two vectors as one of bytes, held to their range, and in an order that `in_order` mends.
HWY_INLINE hn::Vec<Tag<int8_t>> pack_bytes(hn::Vec<Tag<int16_t>> first,
                                           hn::Vec<Tag<int16_t>> second) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_packs_epi16(first.raw, second.raw)};
#else
  const hn::Rebind<int8_t, Tag<int16_t>> half;
  return hn::Combine(Tag<int8_t>(), hn::DemoteTo(half, second), hn::DemoteTo(half, first));
#endif
}

HWY_INLINE hn::Vec<Tag<int8_t>> in_order(hn::Vec<Tag<int8_t>> packed) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_permute4x64_epi64(packed.raw, 0xd8)};
#else
  return packed;
#endif
}

// Joins one half of each vector's bytes into 16-bit lanes. The vectors come from `in_order`.
template <bool kUpperHalf>
HWY_INLINE hn::Vec<Tag<uint16_t>> joined(hn::Vec<Tag<int8_t>> low, hn::Vec<Tag<int8_t>> high) {
#if HWY_TARGET == HWY_AVX2
  return {kUpperHalf ? _mm256_unpackhi_epi8(low.raw, high.raw)
                     : _mm256_unpacklo_epi8(low.raw, high.raw)};
#else
  const auto widened = [](hn::Vec<Tag<int8_t>> v) TILECHECK_INLINED {
    const hn::Half<Tag<uint8_t>> half;
    const auto bytes = hn::BitCast(Tag<uint8_t>(), v);
    return hn::PromoteTo(Tag<uint16_t>(),
                         kUpperHalf ? hn::UpperHalf(half, bytes) : hn::LowerHalf(half, bytes));
  };
  return hn::Or(widened(low), hn::ShiftLeft<8>(widened(high)));
#endif
}
#endif

// Highway 1.0 cannot reverse bytes.
template <class D>
HWY_INLINE hn::Vec<D> reversed(D d, hn::Vec<D> v) {
  if constexpr (sizeof(hn::TFromD<D>) == 1 && HWY_TARGET != HWY_SCALAR) {
    const hn::Repartition<uint16_t, D> pairs;
    const auto swapped = hn::Reverse(pairs, hn::BitCast(pairs, v));
    return hn::BitCast(d, hn::Or(hn::ShiftLeft<8>(swapped), hn::ShiftRight<8>(swapped)));
  } else {
    return hn::Reverse(d, v);
  }
}

// v < bound ? bound : v, and v > bound ? bound : v.
HWY_INLINE Floats at_least(Floats v, Floats bound) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Max(bound, v);
#else
  return hn::IfThenElse(hn::Lt(v, bound), bound, v);
#endif
}

HWY_INLINE Floats at_most(Floats v, Floats bound) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Min(bound, v);
#else
  return hn::IfThenElse(hn::Gt(v, bound), bound, v);
#endif
}

// 1 / sqrt(v) with a relative error under 5 * 2^-24, for v from 2^-100 to 2^100.
HWY_INLINE Floats inverse_root(Floats v) {
#if HWY_ARCH_X86 && HWY_NATIVE_FMA
  // The guess is off by e <= 1.5 * 2^-12, and a step of Newton's method leaves 1.5 e², which is
  // 3.375 * 2^-24. Rounding v * guess adds 0.5 * 2^-24, and rounding the result adds 2^-24.
  const Floats guess = hn::ApproximateReciprocalSqrt(v);
  return hn::MulAdd(hn::NegMulAdd(hn::Mul(v, guess), guess, floats(1)), hn::Mul(guess, floats(0.5)),
                    guess);
#else
  return hn::Div(floats(1), hn::Sqrt(v));
#endif
}

// Toward zero, for values below 2^31 that are not NaN. Very negative ones saturate.
HWY_INLINE Ints truncate_bounded(Floats v) {
#if HWY_TARGET == HWY_AVX2
  return Ints{_mm256_cvttps_epi32(v.raw)};
#else
  return hn::ConvertTo(kInts, v);
#endif
}

// In the current rounding mode. Highway's portable targets would saturate.
HWY_INLINE auto demote(Doubles v) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  double wide[2] = {};
  hn::StoreU(v, kDoubles, wide);
  const float narrow[2] = {static_cast<float>(wide[0]), static_cast<float>(wide[1])};
  return hn::LoadU(kHalfFloats, narrow);
#else
  return hn::DemoteTo(kHalfFloats, v);
#endif
}

#if HWY_TARGET != HWY_SCALAR
HWY_INLINE Floats demote(Doubles lower, Doubles upper) {
  return hn::Combine(kFloats, demote(upper), demote(lower));
}

HWY_INLINE Doubles lower_doubles(Floats v) {
  return hn::PromoteTo(kDoubles, hn::LowerHalf(kHalfFloats, v));
}

HWY_INLINE Doubles upper_doubles(Floats v) {
  return hn::PromoteTo(kDoubles, hn::UpperHalf(kHalfFloats, v));
}
#endif

// -a * b - c. On NEON Highway's own negates after rounding, which shows when rounding upward.
template <class V>
HWY_INLINE V negated_multiply_add(V a, V b, V c) {
#if HWY_ARCH_X86
  return hn::NegMulSub(a, b, c);
#else
  return hn::NegMulAdd(a, b, hn::Neg(c));
#endif
}

// A value rounded to odd, from the value and its negation, both rounded upward. Those are its two
// neighbours, and the first has the right sign if it is zero.
template <class D>
HWY_INLINE hn::Vec<D> odd_of(D d, hn::Vec<D> up, hn::Vec<D> negation_up) {
  const hn::RebindToSigned<D> di;
  const auto bits = hn::BitCast(di, negation_up);
#if HWY_TARGET == HWY_AVX2
  // The blend reads only sign bits.
  const auto odd = hn::MaskFromVec(hn::BitCast(d, hn::ShiftLeft<31>(bits)));
#else
  const auto odd = hn::RebindMask(d, hn::TestBit(bits, hn::Set(di, 1)));
#endif
  return hn::IfThenElse(odd, hn::Neg(negation_up), up);
}

// While rounding upward.
HWY_INLINE auto demote_to_odd(Doubles v) {
  return odd_of(kHalfFloats, demote(v), demote(hn::Neg(v)));
}

#if HWY_TARGET != HWY_SCALAR
// While rounding to nearest.
HWY_INLINE Floats demote_to_odd(Doubles lower, Doubles upper) {
  const Floats nearest = demote(lower, upper);
  const auto side = [](Doubles exact, Doubles rounded) TILECHECK_INLINED {
    return hn::Sub(hn::IfThenElseZero(hn::Gt(hn::Abs(exact), hn::Abs(rounded)), doubles(1)),
                   hn::IfThenElseZero(hn::Lt(hn::Abs(exact), hn::Abs(rounded)), doubles(1)));
  };
  const Ints step = hn::ConvertTo(
      kInts, demote(side(lower, lower_doubles(nearest)), side(upper, upper_doubles(nearest))));
  return as_floats(
      hn::Add(bits_of(nearest), hn::IfThenZeroElse(hn::TestBit(bits_of(nearest), ints(1)), step)));
}
#endif

HWY_INLINE Doubles load_widened(const void* f32s, size_t i) {
  return hn::PromoteTo(kDoubles, load_at(kHalfFloats, f32s, i));
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
