#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "reference/formats/type.h"
#include "reference/numbers/real.h"
#include "reference/numbers/rounding.h"

namespace tilecheck::reference {

enum class Overflow : uint8_t { ieee, nan, saturate, saturate_all };
inline constexpr auto kOverflowNames =
    std::to_array<std::string_view>({"ieee", "nan", "saturate", "saturate_all"});

/// A code, and whether it stands in for a value that the type cannot hold.
struct Stored {
  enum class Loss : uint8_t { none, overflow, no_such_value };
  Bits bits = 0;
  Loss loss = Loss::none;
};

namespace detail {

/// The code, without its sign, of a rounded value; nothing if it is out of range.
inline std::optional<Bits> magnitude_code(const Real& rounded, const Format& format, int scale) {
  if (rounded.is_zero()) return 0;
  const int binade = rounded.binade() - scale;
  if (binade > format.max_exponent()) return std::nullopt;
  if (binade < format.min_exponent() && !format.has_zero) return std::nullopt;
  const int quantum = quantum_of(format, binade);
  // A normal significand's leading one adds the 1 that is missing from the exponent field.
  const auto field = static_cast<Bits>(quantum + format.fraction_bits + format.bias - 1);
  const Bits code = (field << format.fraction_bits) +
                    rounded.significand.bits_from(quantum + scale - rounded.exponent);
  if (code > format.largest_code()) return std::nullopt;
  return code;
}

}  // namespace detail

inline Real decode(Bits bits, Encoding encoding) {
  const Format& format = encoding.format();
  const bool negative = (bits & format.sign_bit()) != 0;
  if (format.family != Family::floating) {
    return {(negative ? 0 - bits : bits) & format.mask(), 0, negative};
  }
  if (format.is_nan(bits)) return Real::nan();
  const Bits magnitude = bits & format.magnitude_mask();
  if (magnitude > format.largest_code()) return Real::infinity(negative);

  const Bits leading_one = Bits{1} << format.fraction_bits;
  const int field = static_cast<int>(magnitude >> format.fraction_bits);
  const bool subnormal = field == 0 && format.has_zero;
  return {(magnitude & (leading_one - 1)) | (subnormal ? 0 : leading_one),
          (subnormal ? 1 : field) - format.bias - format.fraction_bits + encoding.scale, negative};
}

/// Rounds once to a float type, and applies the overflow mode.
inline Stored to_float(const Real& value, Encoding encoding, Overflow overflow = Overflow::ieee,
                       Rounding rounding = Rounding::nearest_even, uint32_t random = 0) {
  const Format& format = encoding.format();
  const Bits sign = value.negative ? format.sign_bit() : 0;
  const Bits largest = sign | format.largest_code();
  const Bits infinity = format.has_infinity() ? sign | format.infinity_code() : format.nan_code();
  if (format.bits >= 32) overflow = Overflow::ieee;
  if (!format.has_nan()) overflow = Overflow::saturate_all;

  if (value.is_nan()) {
    if (format.has_nan()) return {format.nan_code()};
    return {format.largest_code(), Stored::Loss::no_such_value};
  }
  if (value.is_zero()) {
    if (format.has_zero) return {format.has_negative_zero() ? sign : 0};
    return {overflow == Overflow::saturate_all ? 0 : format.nan_code(),
            Stored::Loss::no_such_value};
  }
  if (value.negative && !format.has_sign) return {format.nan_code(), Stored::Loss::no_such_value};
  if (value.is_infinite()) {
    return {overflow == Overflow::saturate_all ? largest : infinity,
            format.has_infinity() ? Stored::Loss::none : Stored::Loss::no_such_value};
  }

  const int binade = value.binade() - encoding.scale;
  const Real rounded =
      round_to_multiple(value, quantum_of(format, binade) + encoding.scale, rounding, random);
  if (const auto code = detail::magnitude_code(rounded, format, encoding.scale)) {
    return {*code == 0 && !format.has_negative_zero() ? 0 : sign | *code};
  }

  // IEEE 754: a mode that rounds this value toward zero stops at the largest.
  const bool inward = rounding == Rounding::toward_zero ||
                      rounding == (value.negative ? Rounding::up : Rounding::down);
  if (overflow == Overflow::nan) return {format.nan_code(), Stored::Loss::overflow};
  if (overflow == Overflow::ieee && !inward) return {infinity, Stored::Loss::overflow};
  return {binade < 0 ? 0 : largest, Stored::Loss::overflow};
}

/// The value that `to_float` would store under `ieee`.
inline Real nearest(const Real& value, Type type) {
  return decode(to_float(value, {type}).bits, {type});
}

/// The low bits of a finite value's whole part, in two's complement.
inline Bits wrap(const Real& value, Type type) {
  const Bits magnitude = value.significand.bits_from(-value.exponent);
  return (value.negative ? 0 - magnitude : magnitude) & format_of(type).mask();
}

/// Rounds to a whole number and saturates; NaN gives 0.
inline Stored to_integer(const Real& value, Type type, Rounding rounding = Rounding::toward_zero) {
  if (value.is_nan()) return {0, Stored::Loss::no_such_value};
  if (value.is_zero()) return {};
  const Format& format = format_of(type);
  const Bits limit = value.negative ? format.sign_bit() : format.magnitude_mask();
  if (value.is_infinite() || value.binade() >= 64) return {limit, Stored::Loss::no_such_value};
  const Real whole = round_to_multiple(value, 0, rounding);
  if (Natural(limit) < whole.significand) return {limit, Stored::Loss::no_such_value};
  return {wrap(whole, type)};
}

/// The code of a value that an integer type or bool holds exactly.
std::optional<Bits> exact_integer(const Real& value, Type type);

/// The place of a code other than NaN in the order of values; both zeros are at 0. The difference
/// of two places is a distance in ULPs. For floats and integers of under 64 bits or with a sign.
int64_t ordinal(Bits bits, Type type);

}  // namespace tilecheck::reference
