#include "reference/encoding.h"

namespace tilecheck::reference {
namespace {

using Loss = Stored::Loss;

/// The code, without its sign, of a rounded value; nothing if it is out of range.
std::optional<Bits> magnitude_code(const Real& rounded, const Format& format, int scale) {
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

}  // namespace

Real decode(Bits bits, Encoding encoding) {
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

Stored to_float(const Real& value, Encoding encoding, Overflow overflow, Rounding rounding,
                uint32_t random) {
  const Format& format = encoding.format();
  const Bits sign = value.negative ? format.sign_bit() : 0;
  const Bits largest = sign | format.largest_code();
  const Bits infinity = format.has_infinity() ? sign | format.infinity_code() : format.nan_code();
  if (format.bits >= 32) overflow = Overflow::ieee;
  if (!format.has_nan()) overflow = Overflow::saturate_all;

  if (value.is_nan()) {
    if (format.has_nan()) return {format.nan_code()};
    return {format.largest_code(), Loss::no_such_value};
  }
  if (value.is_zero()) {
    if (format.has_zero) return {format.has_negative_zero() ? sign : 0};
    return {overflow == Overflow::saturate_all ? 0 : format.nan_code(), Loss::no_such_value};
  }
  if (value.negative && !format.has_sign) return {format.nan_code(), Loss::no_such_value};
  if (value.is_infinite()) {
    return {overflow == Overflow::saturate_all ? largest : infinity,
            format.has_infinity() ? Loss::none : Loss::no_such_value};
  }

  const int binade = value.binade() - encoding.scale;
  const Real rounded =
      round_to_multiple(value, quantum_of(format, binade) + encoding.scale, rounding, random);
  if (const auto code = magnitude_code(rounded, format, encoding.scale)) {
    return {*code == 0 && !format.has_negative_zero() ? 0 : sign | *code};
  }

  // IEEE 754: a mode that rounds this value toward zero stops at the largest.
  const bool inward = rounding == Rounding::toward_zero ||
                      rounding == (value.negative ? Rounding::up : Rounding::down);
  if (overflow == Overflow::nan) return {format.nan_code(), Loss::overflow};
  if (overflow == Overflow::ieee && !inward) return {infinity, Loss::overflow};
  return {binade < 0 ? 0 : largest, Loss::overflow};
}

Real nearest(const Real& value, Type type) { return decode(to_float(value, {type}).bits, {type}); }

Stored to_integer(const Real& value, Type type, Rounding rounding) {
  if (value.is_nan()) return {0, Loss::no_such_value};
  if (value.is_zero()) return {};
  const Format& format = format_of(type);
  const Bits limit = value.negative ? format.sign_bit() : format.magnitude_mask();
  if (value.is_infinite() || value.binade() >= 64) return {limit, Loss::no_such_value};
  const Real whole = round_to_multiple(value, 0, rounding);
  if (Natural(limit) < whole.significand) return {limit, Loss::no_such_value};
  return {wrap(whole, type)};
}

Bits wrap(const Real& value, Type type) {
  const Bits magnitude = value.significand.bits_from(-value.exponent);
  return (value.negative ? 0 - magnitude : magnitude) & format_of(type).mask();
}

std::optional<Bits> exact_integer(const Real& value, Type type) {
  const Stored stored = to_integer(value, type);
  if (!value.is_whole() || stored.loss != Loss::none) return std::nullopt;
  return stored.bits;
}

int64_t ordinal(Bits bits, Type type) {
  const Format& format = format_of(type);
  if ((bits & format.sign_bit()) == 0) return static_cast<int64_t>(bits);
  return static_cast<int64_t>(is_float(type) ? 0 - (bits & format.magnitude_mask())
                                             : bits | ~format.mask());
}

}  // namespace tilecheck::reference
