// Conversions between 16-bit floats and those of a byte. They work in narrow lanes, and go through
// f32 only for scales that put the formats' ranges out of step.

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/byte_floats.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
// A vector looks bytes up in a table of 128 bits.
constexpr int kTableEntries = 16;

using ByteFloat = Minifloat<uint8_t>;

constexpr Tag<int8_t> kBytes;

HWY_INLINE auto bytes(int32_t value) { return hn::Set(kBytes, static_cast<int8_t>(value)); }

template <class From, class To>
HWY_NOINLINE HWY_FLATTEN void through_f32(const CastCodecs& codecs, Output out, const void* x,
                                          size_t n) {
  const From from{codecs.from};
  transform(To{codecs.to}, out, n,
            [&](size_t i, size_t k) TILECHECK_INLINED { return from.load(x, i, k); });
}

// A code is shifted, and a correction added: one for each of the first eight, which hold the
// subnormals, and one for all the rest.
template <class To>
HWY_FLATTEN void widen_bytes(const Params& params, Output out, const void* x, const void*,
                             const void*, size_t n) {
  const auto& codecs = std::get<CastCodecs>(params);
  const Codec from = codecs.from;
  if (from.least_normal < codecs.to.least_normal ||
      from.overflow_limit > codecs.to.overflow_limit) {
    return through_f32<ByteFloat, To>(codecs, out, x, n);
  }
  // A byte float has at most three fraction bits, so from this code on every one is normal.
  constexpr int kSurelyNormal = 8;
  const uint8_t first_codes[kMaxGranule] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  alignas(kCacheLine) uint16_t firsts[kMaxGranule];
  through_f32<ByteFloat, To>(codecs, {firsts}, first_codes, 1);

  const int shift = from.dropped_bits - codecs.to.dropped_bits;
  alignas(kTableEntries) int8_t lows[kTableEntries] = {};
  alignas(kTableEntries) int8_t highs[kTableEntries] = {};
  for (int code = 0; code <= kSurelyNormal; ++code) {
    const int correction = firsts[code] - (code << shift);
    lows[code] = static_cast<int8_t>(correction);
    highs[code] = static_cast<int8_t>(correction >> 8);
  }
  const auto low_table = hn::LoadDup128(kBytes, lows);
  const auto high_table = hn::LoadDup128(kBytes, highs);
  const int32_t infinity = codecs.to.for_infinity;
  const int32_t own_infinity = from.for_infinity == from.for_nan ? -1 : from.for_infinity;
  const auto body = [&](Output to, size_t i) TILECHECK_INLINED {
    const auto code = in_order(load_at(kBytes, x, i));
    auto magnitude = hn::And(code, bytes((1 << from.sign_position) - 1));
    const auto sign = hn::IfThenZeroElse(hn::Eq(code, magnitude), bytes(0x80));
    auto low = hn::TableLookupBytes(low_table, hn::Min(magnitude, bytes(8)));
    auto high = hn::TableLookupBytes(high_table, hn::Min(magnitude, bytes(8)));
    const auto special =
        hn::Or(hn::Gt(magnitude, bytes(from.largest)), hn::Eq(code, bytes(from.nan)));
    if (HWY_UNLIKELY(any(kBytes, special))) {
      const auto is_infinite = hn::Eq(magnitude, bytes(own_infinity));
      low = hn::IfThenElse(special, hn::IfThenElse(is_infinite, bytes(infinity), bytes(0xff)), low);
      high = hn::IfThenElse(special, hn::IfThenElse(is_infinite, bytes(infinity >> 8), bytes(0x7f)),
                            high);
      magnitude = hn::IfThenZeroElse(special, magnitude);
    }
    high = hn::Xor(high, sign);
    const auto zero = hn::Zero(kBytes);
    store_at(kCodes, to, i,
             hn::Add(hn::ShiftLeftSame(joined<false>(magnitude, zero), shift),
                     joined<false>(low, high)));
    store_at(
        kCodes, to, i + hn::Lanes(kCodes),
        hn::Add(hn::ShiftLeftSame(joined<true>(magnitude, zero), shift), joined<true>(low, high)));
  };
  for_each_granule(out, n, body, Ahead<ByteFloat>{x});
}

// Minus the nearest whole number to t * factor / 2^15, ties to even. The product rounds its ties
// up, which is toward zero as the factor comes negated; so an odd result tries again from t + 1.
HWY_INLINE auto scaled_and_negated(Codes t, hn::Vec<Tag<int16_t>> minus_factor) {
  const auto value = hn::BitCast(kShorts, t);
  const auto odd = hn::And(hn::MulFixedPoint15(value, minus_factor), hn::Set(kShorts, 1));
  return hn::MulFixedPoint15(hn::Add(value, odd), minus_factor);
}

// `negated_code` takes a magnitude's code in the source to minus its code in the byte format,
// unless it overflows.
template <class From, class NegatedCode>
HWY_INLINE void narrow_with(const CastCodecs& codecs, Output out, const void* x, size_t n,
                            NegatedCode negated_code) {
  const Codec codec = codecs.to;
  const int32_t limit =
      (codec.overflow_limit - codecs.from.least_normal + kExponentOne) >> codecs.from.dropped_bits;
  const int32_t infinity = codecs.from.largest + 1;
  const bool has_plain_sign = codec.sign_position == 7 && !codec.unsigned_zero;
  const size_t half = hn::Lanes(kCodes);
  const auto size_at = [&](size_t i) TILECHECK_INLINED {
    return hn::BitCast(kShorts, hn::And(load_at(kCodes, x, i), codes(kShortMagnitudeMask)));
  };
  const auto negated_at = [&](size_t i) TILECHECK_INLINED {
    return pack_bytes(negated_code(hn::BitCast(kCodes, size_at(i))),
                      negated_code(hn::BitCast(kCodes, size_at(i + half))));
  };
  const auto body = [&](Output to, size_t i) TILECHECK_INLINED {
    const auto negated = negated_at(i);
    auto signs = pack_bytes(load_at(kShorts, x, i), load_at(kShorts, x, i + half));
    auto code = hn::Neg(negated);
    const auto greatest = hn::Max(size_at(i), size_at(i + half));
    if (HWY_UNLIKELY(any(kShorts, hn::Gt(greatest, hn::BitCast(kShorts, codes(limit)))))) {
      const auto past = [&](int32_t bound) TILECHECK_INLINED {
        const auto bounds = hn::BitCast(kShorts, codes(bound));
        return pack_bytes(hn::Sub(size_at(i), bounds), hn::Sub(size_at(i + half), bounds));
      };
      const auto is_nan = hn::Gt(past(infinity), bytes(0));
      code = hn::IfThenElse(hn::Gt(past(limit), bytes(0)), bytes(codec.for_overflow), code);
      code = hn::IfThenElse(hn::Eq(past(infinity), bytes(0)), bytes(codec.for_infinity), code);
      code = hn::IfThenElse(is_nan, bytes(codec.for_nan), code);
      signs = hn::IfThenZeroElse(is_nan, signs);
    } else if (HWY_LIKELY(has_plain_sign)) {
      return store_at(kBytes, to, i, in_order(hn::Sub(hn::And(signs, bytes(0x80)), negated)));
    }
    store_at(kBytes, to, i, in_order(with_sign_of(codec, kBytes, code, signs)));
  };
  for_each_granule(out, n, body, Ahead<From>{x});
}

template <class From, int kFractionBits>
HWY_FLATTEN void narrow_to_bytes(const Params& params, Output out, const void* x, const void*,
                                 const void*, size_t n) {
  const auto& codecs = std::get<CastCodecs>(params);
  // All that lies this many binades under the least normal rounds to zero.
  constexpr int kDepth = 5;
  const int binades_up = (codecs.to.least_normal - codecs.from.least_normal) / kExponentOne;
  // As a fraction of 2^15, this shifts out the fraction bits that an f16 has and the byte lacks.
  constexpr int kFixedPointBits = 15;
  const int byte_fraction_bits = kF32FractionBits - codecs.to.dropped_bits;
  const int factor = 1 << (kFixedPointBits - kF16FractionBits + byte_fraction_bits);
  const bool infinity_overflows = codecs.to.overflow_limit < codecs.from.overflow_limit;
  if (kFractionBits == kF16FractionBits && binades_up == 0 && infinity_overflows) {
    return narrow_with<From>(codecs, out, x, n, [&](Codes magnitude) TILECHECK_INLINED {
      return scaled_and_negated(magnitude, hn::Set(kShorts, static_cast<int16_t>(-factor)));
    });
  }
  if (binades_up + 1 < kDepth || !infinity_overflows)
    return through_f32<From, ByteFloat>(codecs, out, x, n);

  // Binades are counted from the source's lowest if the table can hold them all.
  const bool fits = kFractionBits == kF16FractionBits && binades_up + 1 < kTableEntries;
  const int normal = fits ? binades_up + 1 : kDepth;
  // The low byte of each binade's negated factor. Entry 0 is also every high byte.
  alignas(kTableEntries) int8_t factors[kTableEntries];
  std::ranges::fill(factors, -1);
  for (int depth = 0; depth < kDepth; ++depth)
    factors[normal - depth] = static_cast<int8_t>(-(factor >> depth));
  const auto table = hn::BitCast(kShorts, hn::LoadDup128(kBytes, factors));
  const auto by_table = [&](Codes magnitude) TILECHECK_INLINED {
    const Codes binade =
        hn::And(hn::Min(magnitude, codes(normal << kF16FractionBits)), codes(kF16Infinity));
    return scaled_and_negated(
        hn::Add(hn::Sub(magnitude, binade), codes(1 << kF16FractionBits)),
        hn::TableLookupBytes(table,
                             hn::BitCast(kShorts, hn::ShiftRight<kF16FractionBits>(binade))));
  };
  if (fits) return narrow_with<From>(codecs, out, x, n, by_table);
  const Codes bottom = codes((binades_up + 1 - kDepth) << kFractionBits);
  narrow_with<From>(codecs, out, x, n, [&](Codes magnitude) TILECHECK_INLINED {
    return by_table(
        hn::ShiftLeft<kF16FractionBits - kFractionBits>(hn::SaturatedSub(magnitude, bottom)));
  });
}

#endif  // HWY_TARGET != HWY_SCALAR

}  // namespace

void install_byte_floats([[maybe_unused]] Kernels& kernels) {
#if HWY_TARGET != HWY_SCALAR
#if TILECHECK_HARDWARE_F16
  using F16 = IeeeF16;
#else
  using F16 = Minifloat<uint16_t>;
#endif
  for (const Type byte : kSignedByteFloats) {
    kernels.convert[Type::f16][byte] = narrow_to_bytes<F16, kF16FractionBits>;
    kernels.convert[Type::bf16][byte] = narrow_to_bytes<Bf16, 7>;
    kernels.convert_ieee[byte][Type::f16] = widen_bytes<F16>;
    kernels.convert_ieee[byte][Type::bf16] = widen_bytes<IeeeBf16>;
  }
#endif
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
