// Conversions between types, stochastic rounding and the accuracy test.

#include <initializer_list>

#include "float_mode.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"
#include "kernels/odd_sum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

template <class From, class To>
HWY_FLATTEN void convert(const Params& params, Output out, const void* x, const void*, const void*,
                         size_t n) {
  const auto& codecs = std::get<CastCodecs>(params);
  const From from{codecs.from};
  transform(
      To{codecs.to}, out, n,
      [&](size_t i, size_t k) TILECHECK_INLINED { return from.load(x, i, k); }, Ahead<From>{x});
}

HWY_FLATTEN void byte_float_to_f32(const Params& params, Output out, const void* x, const void*,
                                   const void*, size_t n) {
  const Minifloat<uint8_t> from{std::get<CastCodecs>(params).from};
  const auto body = [&](Output to, size_t at) TILECHECK_INLINED {
    if (HWY_UNLIKELY(from.may_be_special(x, at))) {
      store_granule(F32(), to, at,
                    [&](size_t i, size_t k) TILECHECK_INLINED { return from.load(x, i, k); });
    } else {
      store_granule(F32(), to, at, [&](size_t i, size_t k) TILECHECK_INLINED {
        return from.load<false>(x, i, k);
      });
    }
  };
  for_each_granule(out, n, body, Ahead<Minifloat<uint8_t>>{x});
}

template <class From, class To>
void convert_integer(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  const Tag<std::conditional_t<(sizeof(From) > sizeof(To)), From, To>> d;
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    store_truncated<To>(d, out, i, load_extended<From>(d, x, i));
  }
}

template <class From>
void integer_to_bool(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  const Tag<From> d;
  for (size_t i = 0; i < n; i += hn::Lanes(d)) {
    const auto is_zero = hn::Eq(load_at(d, x, i), hn::Zero(d));
    store_truncated<uint8_t>(d, out, i, hn::IfThenZeroElse(is_zero, hn::Set(d, 1)));
  }
}

void i32_to_f32(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    store_at(kFloats, out, i, hn::ConvertTo(kFloats, load_at(kInts, x, i)));
  }
}

void f32_to_i32(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kInts)) {
    const Floats v = load_at(kFloats, x, i);
    const Floats below_limit = hn::IfThenElseZero(hn::Lt(v, floats(0x1p31)), v);
    store_at(kInts, out, i,
             hn::IfThenElse(hn::RebindMask(kInts, hn::Ge(v, floats(0x1p31))), ints(INT32_MAX),
                            truncate_bounded(below_limit)));
  }
}

void f32_to_f64(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kDoubles, out, i, load_widened(x, i));
  }
}

void f64_to_f32(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kHalfFloats, out, i, demote(load_at(kDoubles, x, i)));
  }
}

void f64_to_odd_f32(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  const FloatMode mode(Direction::upward);
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    store_at(kHalfFloats, out, i, demote_to_odd(load_at(kDoubles, x, i)));
  }
}

// Whole numbers below 2^51 in magnitude are the low bits of their sum with this.
constexpr double kUnitPlace = 0x1.8p52;

HWY_INLINE Doubles small_to_double(Longs v) {
  return hn::Sub(as_doubles(hn::Add(v, bits_of(doubles(kUnitPlace)))), doubles(kUnitPlace));
}

HWY_INLINE Longs small_to_long(Doubles v) {
  return hn::Sub(bits_of(hn::Add(v, doubles(kUnitPlace))), bits_of(doubles(kUnitPlace)));
}

HWY_INLINE Longs low_word(Longs v) { return hn::And(v, longs(0xffffffff)); }

template <class From, bool kToOdd>
void integer_to_f64(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    const Longs v = load_extended<From>(kLongs, x, i);
    if constexpr (sizeof(From) == 4) {
      store_at(kDoubles, out, i, small_to_double(v));
    } else {
      const Longs upper = hn::ShiftRight<32>(v);
      const Doubles high = hn::Mul(small_to_double(hwy::IsSigned<From>() ? upper : low_word(upper)),
                                   doubles(0x1p32));
      const Doubles low = small_to_double(low_word(v));
      store_at(kDoubles, out, i, kToOdd ? add_to_odd(high, low) : hn::Add(high, low));
    }
  }
}

template <class To>
void f64_to_integer(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  const Doubles lowest = doubles(static_cast<double>(hwy::LimitsMin<To>()));
  const Doubles beyond = doubles(2 * static_cast<double>((hwy::LimitsMax<To>() >> 1) + 1));
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    const Doubles v = load_at(kDoubles, x, i);
    const Doubles whole = hn::Trunc(hn::Max(hn::IfThenElseZero(hn::Lt(v, beyond), v), lowest));
    const Doubles high = hn::Trunc(hn::Mul(whole, doubles(0x1p-32)));
    const Longs value = hn::Add(hn::ShiftLeft<32>(small_to_long(high)),
                                small_to_long(hn::Sub(whole, hn::Mul(high, doubles(0x1p32)))));
    store_truncated<hwy::MakeUnsigned<To>>(
        kLongs, out, i,
        hn::IfThenElse(hn::RebindMask(kLongs, hn::Ge(v, beyond)),
                       longs(static_cast<int64_t>(hwy::LimitsMax<To>())), value));
  }
}

using Words = hn::Rebind<uint32_t, Tag<double>>;

// MurmurHash3's finaliser.
HWY_INLINE hn::Vec<Words> mix(hn::Vec<Words> v) {
  v = hn::Mul(hn::Xor(v, hn::ShiftRight<16>(v)), hn::Set(Words(), 0x85ebca6b));
  v = hn::Mul(hn::Xor(v, hn::ShiftRight<13>(v)), hn::Set(Words(), 0xc2b2ae35));
  return hn::Xor(v, hn::ShiftRight<16>(v));
}

// The random bits of each index, over 2^32.
HWY_INLINE Doubles random_fraction(hn::Vec<Tag<uint64_t>> index, uint64_t key) {
  const Words d;
  const auto low = hn::Xor(hn::TruncateTo(d, index), hn::Set(d, static_cast<uint32_t>(key)));
  const auto high = hn::Add(hn::TruncateTo(d, hn::ShiftRight<32>(index)),
                            hn::Set(d, static_cast<uint32_t>(key >> 32)));
  const auto bits = hn::PromoteTo(Tag<uint64_t>(), mix(hn::Add(mix(low), high)));
  return hn::Mul(small_to_double(hn::BitCast(kLongs, bits)), doubles(0x1p-32));
}

void round_stochastically(const Params& params, Output out, const void* x, const void* indices,
                          const void*, size_t n) {
  const auto& rounding = std::get<StochasticRounding>(params);
  const uint64_t key = *rounding.key;
  const Doubles least_normal = doubles(rounding.onto.least_normal);
  const Longs fraction_bits = longs(int64_t{rounding.onto.fraction_bits} << kF64FractionBits);
  const Longs one = bits_of(doubles(1));
  // Values above this, or below its inverse, are outside every format whichever way they round.
  // Leaving them alone keeps the arithmetic on exponents within f64's range.
  constexpr double kFarOutside = 0x1p300;
  for (size_t i = 0; i < n; i += hn::Lanes(kDoubles)) {
    const Doubles v = load_at(kDoubles, x, i);
    const auto moves = hn::And(hn::Gt(hn::Abs(v), doubles(1 / kFarOutside)),
                               hn::Lt(hn::Abs(v), doubles(kFarOutside)));
    const Doubles magnitude = hn::IfThenElseZero(moves, hn::Abs(v));
    const Longs binade =
        hn::And(bits_of(hn::Max(magnitude, least_normal)), longs(kF64ExponentMask));
    const Longs gap = hn::Sub(binade, fraction_bits);
    const Doubles gaps = hn::Mul(magnitude, as_doubles(hn::Add(hn::Sub(one, gap), one)));
    const Doubles below = hn::Trunc(gaps);
    const Doubles random = random_fraction(load_at(Tag<uint64_t>(), indices, i), key);
    const auto up = hn::Ge(hn::Sub(gaps, below), hn::Sub(doubles(1), random));
    const Doubles moved =
        hn::Mul(hn::Add(below, hn::IfThenElseZero(up, doubles(1))), as_doubles(gap));
    store_at(kDoubles, out, i, hn::IfThenElse(moves, hn::CopySignToAbs(moved, v), v));
  }
}

// With the tolerance in two parts both products are exact, and the last subtraction is too unless
// its sign is beyond doubt.
HWY_NOINLINE void exactly_within(double tolerance, void* out, const void* x, const void* y,
                                 size_t begin) {
  // Parts of 27 and 26 bits leave room in an f64 for a factor of 24 bits.
  constexpr int64_t kLowPart = (1 << 26) - 1;
  const Doubles high = as_doubles(hn::AndNot(longs(kLowPart), bits_of(doubles(tolerance))));
  const Doubles low = hn::Sub(doubles(tolerance), high);
  for (size_t i = begin; i < begin + granule(); i += hn::Lanes(kDoubles)) {
    const Doubles value = load_widened(x, i);
    const Doubles error = hn::Abs(hn::Sub(load_widened(y, i), value));
    const auto within =
        hn::Lt(hn::Sub(error, hn::Mul(hn::Abs(value), high)), hn::Mul(hn::Abs(value), low));
    store_truncated<uint8_t>(kLongs, {out}, i,
                             hn::IfThenElseZero(hn::RebindMask(kLongs, within), longs(1)));
  }
}

// The error is exact in f32, so a rounded bound that is strictly on one side of it settles the
// test.
HWY_FLATTEN void within_tolerance(const Params& params, Output out, const void* x, const void* y,
                                  const void*, size_t n) {
  const double tolerance = std::get<RelativeTolerance>(params).value;
  // This is twice the most that rounding to f32 moves the tolerance, so each stays on its side.
  constexpr double kMargin = 0x1p-23;
  const Floats tighter = floats(tolerance * (1 - kMargin));
  const Floats looser = floats(tolerance * (1 + kMargin));
  const auto body = [&](Output to, size_t i) TILECHECK_INLINED {
    Ints doubt = ints(0);
    const auto within = [&](size_t k) TILECHECK_INLINED {
      const Floats value = F32::load(x, i, k);
      const Floats error = hn::Abs(hn::Sub(F32::load(y, i, k), value));
      const auto surely = hn::Lt(error, hn::Mul(hn::Abs(value), tighter));
      const auto perhaps = hn::And(hn::Le(error, hn::Mul(hn::Abs(value), looser)),
                                   hn::Gt(hn::Abs(value), floats(0)));
      doubt = hn::Or(doubt, flags_of(hn::AndNot(surely, perhaps)));
      return hn::And(flags_of(surely), ints(1));
    };
    const Ints v0 = within(0), v1 = within(1), v2 = within(2), v3 = within(3);
    if (HWY_UNLIKELY(any_bit(doubt))) return exactly_within(tolerance, to.array, x, y, i);
    store_saturated<uint8_t>(to, i, v0, v1, v2, v3);
  };
  for_each_granule(out, n, body);
}

template <class T>
void install_integer(Kernels& kernels) {
  using Unsigned = hwy::MakeUnsigned<T>;
  auto& to = kernels.convert[type_of<T>()];
  to[Type::boolean] = integer_to_bool<Unsigned>;
  const auto install = [&]<class To>(To) {
    if constexpr (sizeof(To) != sizeof(T)) {
      using From = std::conditional_t<(sizeof(To) > sizeof(T)), T, Unsigned>;
      to[type_of<To>()] = to[type_of<hwy::MakeSigned<To>>()] = convert_integer<From, To>;
    }
  };
  install(uint8_t{});
  install(uint16_t{});
  install(uint32_t{});
  install(uint64_t{});

  if constexpr (sizeof(T) <= 2) {
    to[Type::f32] = convert<SmallInteger<T>, F32>;
    kernels.convert[Type::f32][type_of<T>()] = convert<F32, SmallInteger<T>>;
  } else {
    to[Type::f64] = integer_to_f64<T, false>;
    kernels.convert[Type::f64][type_of<T>()] = f64_to_integer<T>;
  }
}

template <class... T>
void install_integers(Kernels& kernels) {
  (install_integer<T>(kernels), ...);
}

}  // namespace

void install_conversions(Kernels& kernels) {
  auto& table = kernels.convert;
  install_integers<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>(
      kernels);
  table[Type::boolean] = table[Type::u8];
  table[Type::i32][Type::f32] = i32_to_f32;
  table[Type::f32][Type::i32] = f32_to_i32;
  table[Type::f32][Type::boolean] = convert<F32, Bool>;
  table[Type::f32][Type::f64] = f32_to_f64;
  table[Type::f64][Type::f32] = f64_to_f32;
  kernels.convert_to_odd[Type::f64][Type::f32] = f64_to_odd_f32;
  kernels.convert_to_odd[Type::i64][Type::f64] = integer_to_f64<int64_t, true>;
  kernels.convert_to_odd[Type::u64][Type::f64] = integer_to_f64<uint64_t, true>;

  table[Type::f32][Type::f16] = convert<F32, Minifloat<uint16_t>>;
  table[Type::f32][Type::bf16] = convert<F32, Bf16>;
  table[Type::bf16][Type::f32] = convert<Bf16, F32>;
  table[Type::f32][Type::e8m0] = convert<F32, E8m0>;
  table[Type::e8m0][Type::f32] = convert<E8m0, F32>;
  kernels.convert_ieee[Type::f32][Type::bf16] = convert<F32, IeeeBf16>;
#if TILECHECK_HARDWARE_F16
  table[Type::f16][Type::f32] = convert<IeeeF16, F32>;
  kernels.convert_ieee[Type::f32][Type::f16] = convert<F32, IeeeF16>;
  kernels.convert_ieee[Type::bf16][Type::f16] = convert<Bf16, IeeeF16>;
  kernels.convert_ieee[Type::f16][Type::bf16] = convert<IeeeF16, IeeeBf16>;
#else
  table[Type::f16][Type::f32] = convert<Minifloat<uint16_t>, F32>;
#endif
  for (const Type byte : kSignedByteFloats) {
    table[Type::f32][byte] = convert<F32, Minifloat<uint8_t>>;
    table[byte][Type::f32] = byte_float_to_f32;
  }

  kernels.round_stochastically = round_stochastically;
  kernels.within_tolerance = within_tolerance;
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
