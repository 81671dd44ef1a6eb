#include "reference/numbers/number_text.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <tuple>

// After <cstdint> and <cstdio>, which switch on parts of its interface.
#include <mpfr.h>

#include "reference/errors.h"
#include "reference/formats/encoding.h"

namespace tilecheck::reference {
namespace {

constexpr int kTextBits = 256;
constexpr int kMostDigits = 40;
// Far outside every format, yet near enough that exact sums stay small.
constexpr int kFarExponent = 20000;

class Mpfr {
 public:
  explicit Mpfr(int bits) { mpfr_init2(value_, std::max(bits, 2)); }
  Mpfr(const Mpfr&) = delete;
  Mpfr& operator=(const Mpfr&) = delete;
  ~Mpfr() {
    mpfr_clear(value_);
    // Otherwise each thread that ends leaks its pool.
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  }
  mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_;
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Takes the 64-bit words of a finite, non-zero number off its top, which uses it up.
Real take_real(mpfr_ptr number, bool inexact) {
  Real result = Real::zero(mpfr_signbit(number) != 0);
  result.exponent =
      static_cast<int>(std::clamp<long>(mpfr_get_exp(number), -kFarExponent, kFarExponent));
  mpfr_abs(number, number, MPFR_RNDN);
  mpfr_set_exp(number, 0);
  for (int taken = 0; taken < kTextBits && (inexact || !mpfr_zero_p(number)); taken += 64) {
    mpfr_mul_2ui(number, number, 64, MPFR_RNDN);
    const uint64_t word = mpfr_get_ui(number, MPFR_RNDZ);
    mpfr_sub_ui(number, number, word, MPFR_RNDN);
    const bool sticky = inexact && taken + 64 == kTextBits;
    result.significand = (result.significand << 64) + Natural(word | (sticky ? 1 : 0));
    result.exponent -= 64;
  }
  return result;
}

std::string hex_float_text(const Real& value) {
  std::string digits;
  for (int position = (value.significand.bit_length() - 1) / 4 * 4; position >= 0; position -= 4) {
    digits += fmt::format("{:x}", value.significand.bits_from(position) & 0xf);
  }
  return fmt::format("{}0x{}p{}", value.negative ? "-" : "", digits, value.exponent);
}

/// A finite value, correctly rounded to so many significant digits.
std::string decimal_text(const Real& value, int digits, bool trailing_zeros) {
  Mpfr number(value.significand.bit_length());
  mpfr_set_str(number.get(), hex_float_text(value).c_str(), 0, MPFR_RNDN);
  std::array<char, 64> buffer{};
  mpfr_snprintf(buffer.data(), buffer.size(), trailing_zeros ? "%#.*Rg" : "%.*Rg", digits,
                number.get());
  std::string text = buffer.data();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

bool equal(const Real& x, const Real& y) { return !(x < y) && !(y < x); }

}  // namespace

Real parse_number(std::string_view text) {
  const std::string terminated(trimmed(text));
  Mpfr number(kTextBits);
  char* end = nullptr;
  const bool inexact = mpfr_strtofr(number.get(), terminated.c_str(), &end, 0, MPFR_RNDZ) != 0;
  if (terminated.empty() || end != terminated.c_str() + terminated.size()) {
    throw InputError("required a number (decimal, hex float, nan or inf), found " +
                     quoted_excerpt(text));
  }
  const bool negative = mpfr_signbit(number.get()) != 0;
  if (mpfr_nan_p(number.get())) return Real::nan();
  if (mpfr_inf_p(number.get())) return Real::infinity(negative);
  if (mpfr_zero_p(number.get())) return {inexact ? 1U : 0U, inexact ? -kFarExponent : 0, negative};
  return take_real(number.get(), inexact);
}

Bits parse_bits(std::string_view text, Type type) {
  std::string_view digits = trimmed(text);
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  Bits bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits, 16);
  if (error != std::errc() || end != digits.data() + digits.size() ||
      bits > format_of(type).mask()) {
    throw InputError(fmt::format("required a hex code of {}, up to {}, found {}", name_of(type),
                                 bits_text(format_of(type).mask(), type), quoted_excerpt(text)));
  }
  return bits;
}

std::string certain_digits(const Real& low, const Real& high) {
  int digits = kMostDigits;
  while (digits > 1 && decimal_text(low, digits, true) != decimal_text(high, digits, true))
    --digits;
  return decimal_text(low, digits, true);
}

std::string number_text(const Real& value) {
  if (value.inexact) return std::apply(certain_digits, bounds_of(value));
  if (value.is_whole() && (value.is_zero() || value.binade() < 64)) {
    return fmt::format("{}{}", value.negative ? "-" : "", wrap(abs(value), Type::u64));
  }
  if (equal(value, nearest(value, Type::f64))) return fmt::format("{}", to_double(value));
  return decimal_text(value, kMostDigits, false);
}

std::string exact_text(const Real& value) {
  std::string decimal = number_text(value);
  return equal(parse_number(decimal), value) ? decimal : hex_float_text(value);
}

std::string bits_text(Bits bits, Type type) {
  return fmt::format("0x{:0{}x}", bits, 2 * format_of(type).bytes());
}

double to_double(const Real& value) {
  return std::bit_cast<double>(to_float(value, {Type::f64}).bits);
}

}  // namespace tilecheck::reference
