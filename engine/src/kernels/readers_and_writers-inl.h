// Readers widen elements to f32 exactly, and writers round f32 to elements. A kernel is a formula
// between them. It is included once for each target.
#if defined(TILECHECK_READERS_AND_WRITERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILECHECK_READERS_AND_WRITERS_INL_H
#undef TILECHECK_READERS_AND_WRITERS_INL_H
#else
#define TILECHECK_READERS_AND_WRITERS_INL_H
#endif

#include "kernels/kernels.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {

// Each class below is made from a Codec and has some of these members:
//
//   Floats load(array, i, k)          Vector k of the granule that starts at element i.
//   void store(array, i, v0 ... v3)   That granule. Some are quicker if told that none is a tie.
//   Ints differ(low, high)            Not zero if the two are stored differently. NaN may go either
//                                     way.

// These describe the bits of an f32.
inline constexpr int kF32FractionBits = 23;
inline constexpr int32_t kMagnitudeMask = 0x7fffffff;
inline constexpr int32_t kExponentMask = 0x7f800000;
inline constexpr int32_t kExponentOne = 1 << kF32FractionBits;
inline constexpr int32_t kQuietNan = 0x7fc00000;

// These describe the codes of the 16-bit floats.
inline constexpr int kF16FractionBits = 10;
inline constexpr int16_t kShortMagnitudeMask = 0x7fff;
inline constexpr int16_t kF16Infinity = 0x7c00;
inline constexpr int16_t kBf16Infinity = 0x7f80;
// Half the last place of a bf16, in last places of the f32 whose upper half it is.
inline constexpr int32_t kHalfBf16Place = 0x8000;

HWY_INLINE size_t granule() { return 4 * hn::Lanes(kFloats); }
HWY_INLINE size_t start_of(size_t i, size_t k) { return i + k * hn::Lanes(kFloats); }
HWY_INLINE Ints magnitude_of(Floats v) { return hn::And(bits_of(v), ints(kMagnitudeMask)); }

template <class T>
struct Stateless {
  using Code = T;
  explicit Stateless(const Codec& /*codec*/ = {}) {}
};

struct F32 : Stateless<float> {
  using Stateless::Stateless;

  static HWY_INLINE Ints differ(Floats low, Floats high) {
    return hn::Xor(bits_of(low), bits_of(high));
  }

  static HWY_INLINE Floats load(const void* array, size_t i, size_t k) {
    return load_at(kFloats, array, start_of(i, k));
  }
  static HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) {
    store_at(kFloats, array, start_of(i, 0), v0);
    store_at(kFloats, array, start_of(i, 1), v1);
    store_at(kFloats, array, start_of(i, 2), v2);
    store_at(kFloats, array, start_of(i, 3), v3);
  }
};

// An 8- or 16-bit integer.
template <class T>
struct SmallInteger : Stateless<T> {
  using Stateless<T>::Stateless;

  static HWY_INLINE Floats load(const void* array, size_t i, size_t k) {
    return hn::ConvertTo(kFloats, load_extended<T>(kInts, array, start_of(i, k)));
  }
  static HWY_INLINE Ints round(Floats v) {
    Floats bounded = at_most(hn::IfThenElseZero(hn::Eq(v, v), v), floats(hwy::LimitsMax<T>()));
    return truncate_bounded(bounded);
  }
  static HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) {
    store_saturated<T>(array, i, round(v0), round(v1), round(v2), round(v3));
  }
};

struct Bool : Stateless<uint8_t> {
  using Stateless::Stateless;

  static HWY_INLINE Ints round(Floats v) { return hn::Min(magnitude_of(v), ints(1)); }
  static HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) {
    store_saturated<uint8_t>(array, i, round(v0), round(v1), round(v2), round(v3));
  }
};

// Rounds the bits of an f32 that is not NaN to nearest even in their upper half.
HWY_INLINE Ints round_upper_half(Ints bits) {
  const Ints last_kept = hn::And(hn::ShiftRight<16>(bits), ints(1));
  return hn::Add(hn::Add(bits, ints(kHalfBf16Place - 1)), last_kept);
}

// Gives codes without a sign the signs of other lanes.
template <class D>
HWY_INLINE hn::Vec<D> with_sign_of(const Codec& codec, D d, hn::Vec<D> code, hn::Vec<D> signs) {
  using T = hn::TFromD<D>;
  const auto sign = hn::IfThenElseZero(hn::Lt(signs, hn::Zero(d)),
                                       hn::Set(d, static_cast<T>(1 << codec.sign_position)));
  if (HWY_LIKELY(!codec.unsigned_zero)) return hn::Or(code, sign);
  return hn::IfThenZeroElse(hn::Eq(code, hn::Zero(d)), hn::Or(code, sign));
}

// Whether any value overflows or is not finite.
HWY_INLINE bool any_beyond(const Codec& codec, Floats v0, Floats v1, Floats v2, Floats v3) {
  const Ints greatest = hn::Max(hn::Max(magnitude_of(v0), magnitude_of(v1)),
                                hn::Max(magnitude_of(v2), magnitude_of(v3)));
  return any(kInts, hn::Gt(greatest, ints(codec.overflow_limit)));
}

// Gives a signed format's special values and sign to the codes that `rounder` makes of magnitudes.
template <class Code, class Rounder>
HWY_INLINE void store_with_specials(const Codec& codec, Output to, size_t i, Floats v0, Floats v1,
                                    Floats v2, Floats v3, Rounder rounder) {
  const auto with_sign = [&](Ints code, Floats v) TILECHECK_INLINED {
    return with_sign_of(codec, kInts, code, bits_of(v));
  };
  const auto code_of = [&](Floats v) TILECHECK_INLINED { return rounder(magnitude_of(v)); };
  const auto any_value = [&](Floats v) TILECHECK_INLINED {
    const Ints magnitude = magnitude_of(v);
    Ints code = hn::IfThenElse(hn::Gt(magnitude, ints(codec.overflow_limit)),
                               ints(codec.for_overflow), rounder(magnitude));
    code = hn::IfThenElse(hn::Eq(magnitude, ints(kExponentMask)), ints(codec.for_infinity), code);
    return hn::IfThenElse(hn::Gt(magnitude, ints(kExponentMask)), ints(codec.for_nan),
                          with_sign(code, v));
  };
  if (HWY_UNLIKELY(any_beyond(codec, v0, v1, v2, v3))) {
    store_saturated<Code>(to, i, any_value(v0), any_value(v1), any_value(v2), any_value(v3));
    return;
  }

  store_saturated<Code>(to, i, with_sign(code_of(v0), v0), with_sign(code_of(v1), v1),
                        with_sign(code_of(v2), v2), with_sign(code_of(v3), v3));
}

// Any signed format whose range lies well inside f32's, in any overflow mode.
template <class T>
struct Minifloat {
  using Code = T;

  // Whether the granule at i may hold an infinity or NaN.
  HWY_INLINE bool may_be_special(const void* array, size_t i) const {
    using Signed = hwy::MakeSigned<Code>;
    const Tag<Signed> d;
    if (hn::Lanes(d) != granule()) return true;
    const auto lanes = [&](int32_t value)
                           TILECHECK_INLINED { return hn::Set(d, static_cast<Signed>(value)); };
    const auto code = load_at(d, array, i);
    const auto magnitude = hn::And(code, lanes((1 << codec.sign_position) - 1));
    return any(d, hn::Or(hn::Gt(magnitude, lanes(codec.largest)), hn::Eq(code, lanes(codec.nan))));
  }

  template <bool kMayBeSpecial = true>
  HWY_INLINE Floats load(const void* array, size_t i, size_t k) const {
    const Ints code = load_extended<Code>(kInts, array, start_of(i, k));
    const Ints magnitude = hn::And(code, ints((1 << codec.sign_position) - 1));
    const Floats as_normal = as_floats(hn::Add(hn::ShiftLeftSame(magnitude, codec.dropped_bits),
                                               ints(codec.least_normal - kExponentOne)));
    // This is the lesser of the two just when the exponent field is zero.
    const Floats as_subnormal =
        hn::MulSub(as_normal, floats(2), as_floats(ints(codec.least_normal)));
    const Ints sign =
        hn::AndNot(ints(kMagnitudeMask), hn::ShiftLeftSame(code, 31 - codec.sign_position));
    const Ints finite = hn::Or(bits_of(hn::Min(as_normal, as_subnormal)), sign);
    if (!kMayBeSpecial) return as_floats(finite);
    const Ints special =
        hn::Or(hn::IfThenElseZero(hn::Gt(magnitude, ints(codec.largest)), ints(kExponentMask)),
               hn::VecFromMask(kInts, hn::Eq(code, ints(codec.nan))));
    return as_floats(hn::Or(finite, special));
  }

  // The least normal's binade at the least.
  HWY_INLINE Ints binade_of(Ints magnitude) const {
    return hn::Max(hn::And(magnitude, ints(kExponentMask)), ints(codec.least_normal));
  }

  // Adding a power of two whose last place is the format's gap leaves the count of gaps in the low
  // bits of the sum. The power's own low bits, `offset`, are added to that.
  HWY_INLINE Ints count_gaps(Ints magnitude, int32_t offset) const {
    const Ints power =
        hn::Add(binade_of(magnitude), ints(codec.dropped_bits * kExponentOne + (offset & 0xffff)));
    return bits_of(hn::Add(as_floats(magnitude), as_floats(power)));
  }

  HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) const {
    const int32_t bias = codec.least_normal >> codec.dropped_bits;
#if HWY_TARGET == HWY_AVX2
    if (sizeof(Code) == 1 && HWY_LIKELY(!any_beyond(codec, v0, v1, v2, v3))) {
      // The sum's upper half is its exponent, so one instruction joins that to the count.
      const int spare_bits = codec.dropped_bits - 16;
      const auto code_of = [&](Floats v) TILECHECK_INLINED {
        return sum_of_halves(
            count_gaps(magnitude_of(v), -bias - (codec.dropped_bits << (7 - spare_bits))),
            1 << spare_bits);
      };
      const auto codes =
          pack_bytes(hn::ShiftRightSame(pack_shorts(code_of(v0), code_of(v1)), spare_bits),
                     hn::ShiftRightSame(pack_shorts(code_of(v2), code_of(v3)), spare_bits));
      // Packing keeps signs, and four times as many lanes then take them at once.
      const auto signs =
          pack_bytes(pack_shorts(bits_of(v0), bits_of(v1)), pack_shorts(bits_of(v2), bits_of(v3)));
      const Tag<int8_t> d;
      return store_at(d, array, i, unshuffled<int8_t>(with_sign_of(codec, d, codes, signs).raw));
    }
#endif
    const auto rounder = [&](Ints magnitude) TILECHECK_INLINED {
      const Ints exponent = hn::ShiftRightSame(binade_of(magnitude), codec.dropped_bits);
      return hn::And(hn::Add(count_gaps(magnitude, -bias), exponent), ints(hwy::LimitsMax<Code>()));
    };
    store_with_specials<Code>(codec, array, i, v0, v1, v2, v3, rounder);
  }

  Codec codec;
};

// In any overflow mode.
struct Bf16 {
  using Code = uint16_t;

  static HWY_INLINE Floats load(const void* array, size_t i, size_t k) {
    return as_floats(hn::ShiftLeft<16>(load_extended<uint16_t>(kInts, array, start_of(i, k))));
  }
  HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) const {
    store_with_specials<Code>(codec, array, i, v0, v1, v2, v3,
                              [](Ints magnitude) TILECHECK_INLINED {
                                return hn::ShiftRight<16>(round_upper_half(magnitude));
                              });
  }

  Codec codec;
};

struct IeeeBf16 : Stateless<uint16_t> {
  using Stateless::Stateless;

  static HWY_INLINE Floats load(const void* array, size_t i, size_t k) {
    return Bf16::load(array, i, k);
  }
  static HWY_INLINE Ints round(Floats v) {
    return hn::ShiftRight<16>(round_upper_half(bits_of(v)));
  }
  static HWY_INLINE Ints differ(Floats low, Floats high) {
    return hn::Xor(round(low), round(high));
  }
  static HWY_INLINE Floats without_payload(Floats v) {
    return hn::IfThenElse(hn::IsNaN(v), as_floats(ints(kQuietNan)), v);
  }
  static HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) {
    if (HWY_UNLIKELY(any(kFloats, hn::IsNaN(hn::Add(hn::Add(v0, v1), hn::Add(v2, v3)))))) {
      v0 = without_payload(v0);
      v1 = without_payload(v1);
      v2 = without_payload(v2);
      v3 = without_payload(v3);
    }
    store_saturated<int16_t>(array, i, round(v0), round(v1), round(v2), round(v3));
  }
};

#if HWY_TARGET == HWY_SCALAR
using AllBf16 = IeeeBf16;
#else
// For arithmetic whose arrays are all bf16, under Overflow::ieee. It takes even elements, then odd
// ones, which needs no shuffle. Such arithmetic makes no NaN whose payload could round away.
struct AllBf16 : Stateless<uint16_t> {
  using Stateless::Stateless;

  static HWY_INLINE Ints upper_half(Ints bits) { return hn::AndNot(ints(0xffff), bits); }
  static HWY_INLINE Floats load(const void* array, size_t i, size_t k) {
    const Ints pairs = hn::BitCast(kInts, load_at(kCodes, array, start_of(i, k & 2)));
    return as_floats(k % 2 == 0 ? hn::ShiftLeft<16>(pairs) : upper_half(pairs));
  }

  static HWY_INLINE Ints differ(Floats low, Floats high) { return IeeeBf16::differ(low, high); }

  template <bool kMayTie = true>
  static HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) {
    const auto round = [](Floats v) TILECHECK_INLINED {
      return kMayTie ? round_upper_half(bits_of(v)) : hn::Add(bits_of(v), ints(kHalfBf16Place));
    };
    store_at(kCodes, array, i, upper_halves(round(v0), round(v1)));
    store_at(kCodes, array, start_of(i, 2), upper_halves(round(v2), round(v3)));
  }
};
#endif

#if TILECHECK_HARDWARE_F16
struct IeeeF16 : Stateless<uint16_t> {
  using Stateless::Stateless;
  using Halves = hn::Rebind<hwy::float16_t, Tag<float>>;

  static HWY_INLINE Floats load(const void* array, size_t i, size_t k) {
    return hn::PromoteTo(kFloats, load_at(Halves(), array, start_of(i, k)));
  }
  static HWY_INLINE auto round(Floats v) {
    return hn::BitCast(hn::Rebind<int16_t, Tag<float>>(), hn::DemoteTo(Halves(), v));
  }
  static HWY_INLINE Ints differ(Floats low, Floats high) {
    return hn::BitCast(kInts,
                       hn::ZeroExtendVector(Tag<int16_t>(), hn::Xor(round(low), round(high))));
  }
  template <bool kMayTie = true>
  static HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) {
    const hn::Rebind<int16_t, Tag<float>> d;
    store_at(d, array, start_of(i, 0), round(v0));
    store_at(d, array, start_of(i, 1), round(v1));
    store_at(d, array, start_of(i, 2), round(v2));
    store_at(d, array, start_of(i, 3), round(v3));
  }
};
#endif

// Powers of two, with no sign and no zero.
struct E8m0 {
  using Code = uint8_t;
  // The least of them is a subnormal of f32.
  static constexpr int32_t kLeast = kExponentOne / 2;

  HWY_INLINE Floats load(const void* array, size_t i, size_t k) const {
    const Ints code = load_extended<uint8_t>(kInts, array, start_of(i, k));
    const Ints nan = hn::VecFromMask(kInts, hn::Eq(code, ints(codec.nan)));
    return as_floats(hn::Or(hn::Max(hn::ShiftLeft<kF32FractionBits>(code), ints(kLeast)), nan));
  }
  HWY_INLINE Ints round(Floats v) const {
    const Ints magnitude = magnitude_of(v);
    Ints code = hn::ShiftRight<kF32FractionBits>(
        hn::Add(hn::Min(magnitude, ints(kExponentMask)), ints(kLeast)));
    const auto choose = [&](auto mask, int32_t chosen)
                            TILECHECK_INLINED { code = hn::IfThenElse(mask, ints(chosen), code); };
    choose(hn::Lt(magnitude, ints(kLeast / 2 * 3)), 0);
    choose(hn::Lt(magnitude, ints(kLeast / 4 * 3)), codec.for_underflow);
    choose(hn::Gt(magnitude, ints(codec.overflow_limit)), codec.for_overflow);
    choose(hn::Eq(magnitude, ints(kExponentMask)), codec.for_infinity);
    choose(hn::Or(hn::Gt(magnitude, ints(kExponentMask)), hn::Lt(bits_of(v), ints(0))),
           codec.for_nan);
    choose(hn::Eq(magnitude, ints(0)), codec.for_zero);
    return code;
  }
  HWY_INLINE void store(Output array, size_t i, Floats v0, Floats v1, Floats v2, Floats v3) const {
    store_saturated<uint8_t>(array, i, round(v0), round(v1), round(v2), round(v3));
  }

  Codec codec;
};

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
