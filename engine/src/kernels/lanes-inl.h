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

// Whether f16 converts in hardware, to nearest whatever the rounding mode.
#undef TILECHECK_HARDWARE_F16
#define TILECHECK_HARDWARE_F16 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors are capped at 512 bits, which bounds the granule.
template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;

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
HWY_INLINE Floats floats(double value) { return hn::Set(kFloats, static_cast<float>(value)); }
HWY_INLINE Doubles doubles(double value) { return hn::Set(kDoubles, value); }

template <class D, class M>
HWY_INLINE bool any(D d, M mask) {
  return !hn::AllFalse(d, mask);
}

template <class D>
HWY_INLINE auto load_at(D d, const void* array, size_t i) {
  return hn::LoadU(d, static_cast<const hn::TFromD<D>*>(array) + i);
}

template <class D>
HWY_INLINE void store_at(D d, void* array, size_t i, hn::Vec<D> v) {
  hn::StoreU(v, d, static_cast<hn::TFromD<D>*>(array) + i);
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
HWY_INLINE void store_truncated(D d, void* array, size_t i, hn::Vec<D> v) {
  if constexpr (sizeof(To) == sizeof(hn::TFromD<D>)) {
    store_at(d, array, i, v);
  } else {
    const hn::Rebind<To, D> narrow;
    store_at(narrow, array, i, hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<D>(), v)));
  }
}

#if HWY_TARGET == HWY_AVX2
// Four vectors as one of bytes, held to the range of T.
template <class T>
HWY_INLINE hn::Vec<Tag<T>> pack_bytes(Ints v0, Ints v1, Ints v2, Ints v3) {
  const __m256i low = _mm256_packs_epi32(v0.raw, v1.raw);
  const __m256i high = _mm256_packs_epi32(v2.raw, v3.raw);
  const __m256i all =
      hwy::IsSigned<T>() ? _mm256_packs_epi16(low, high) : _mm256_packus_epi16(low, high);
  return {_mm256_permutevar8x32_epi32(all, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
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
HWY_INLINE void store_saturated(T* to, Ints v0, Ints v1, Ints v2, Ints v3) {
#if HWY_TARGET == HWY_AVX2
  const Tag<T> d;
  if constexpr (sizeof(T) == 1) {
    store_at(d, to, 0, pack_bytes<T>(v0, v1, v2, v3));
  } else {
    store_at(d, to, 0, pack_pair<T>(v0, v1));
    store_at(d, to, hn::Lanes(d), pack_pair<T>(v2, v3));
  }
#else
  const hn::Rebind<T, Tag<int32_t>> d;
  store_at(d, to, 0, hn::DemoteTo(d, v0));
  store_at(d, to, hn::Lanes(d), hn::DemoteTo(d, v1));
  store_at(d, to, 2 * hn::Lanes(d), hn::DemoteTo(d, v2));
  store_at(d, to, 3 * hn::Lanes(d), hn::DemoteTo(d, v3));
#endif
}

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

HWY_INLINE Doubles load_widened(const void* f32s, size_t i) {
  return hn::PromoteTo(kDoubles, load_at(kHalfFloats, f32s, i));
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
