// The oracle's arithmetic, against Boost's integers and MPFR's own rounding.
#include <gtest/gtest.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdio>
#include <random>

// After <cstdio>, which switches on parts of its interface.
#include <mpfr.h>

#include "reference/errors.h"
#include "reference/formats/encoding.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::reference {
namespace {

using boost::multiprecision::cpp_int;

cpp_int integer_of(const Natural& n) {
  cpp_int value = 0;
  for (int position = n.bit_length() / 64 * 64; position >= 0; position -= 64)
    value = value << 64 | n.bits_from(position);
  return value;
}

TEST(Natural, AgreesWithBoostOnBothSidesOf128Bits) {
  std::mt19937_64 random(1);
  const auto draw = [&] {
    const Natural ones = (Natural(1) << static_cast<int>(random() % 140)) - Natural(1);
    return random() % 3 == 0
               ? ones
               : (Natural(random() >> random() % 64) << static_cast<int>(random() % 100)) +
                     Natural(random() % 4);
  };
  for (int i = 0; i < 3000; ++i) {
    const Natural x = draw();
    const Natural y = draw();
    const cpp_int a = integer_of(x);
    const cpp_int b = integer_of(y);
    ASSERT_EQ(integer_of(x + y), a + b);
    ASSERT_EQ(integer_of(x * y), a * b);
    ASSERT_EQ(x < y, a < b);
    ASSERT_EQ(integer_of(x < y ? y - x : x - y), abs(a - b));
    if (b == 0) continue;
    ASSERT_EQ(integer_of(x / y), a / b);
    ASSERT_EQ(integer_of(y.root()), sqrt(b));
    ASSERT_EQ(y.trailing_zeros(), static_cast<int>(lsb(b)));
    ASSERT_EQ(y.bits_from(-7), (b << 7 & UINT64_MAX).convert_to<uint64_t>());
  }
}

/// A format as its specification gives it, typed in apart from the table under test.
struct Published {
  Type type;
  int precision;
  double smallest;
  double largest;
};

constexpr std::array<Published, 12> kPublished{{{Type::f64, 53, 0x1p-1074, 0x1.fffffffffffffp1023},
                                                {Type::f32, 24, 0x1p-149, 0x1.fffffep127},
                                                {Type::f16, 11, 0x1p-24, 65504},
                                                {Type::bf16, 8, 0x1p-133, 0x1.fep127},
                                                {Type::e5m2, 3, 0x1p-16, 57344},
                                                {Type::e4m3fn, 4, 0x1p-9, 448},
                                                {Type::e4m3fnuz, 4, 0x1p-10, 240},
                                                {Type::e5m2fnuz, 3, 0x1p-17, 57344},
                                                {Type::e2m1, 2, 0.5, 6},
                                                {Type::e2m3, 4, 0.125, 7.5},
                                                {Type::e3m2, 3, 0.0625, 28},
                                                {Type::e8m0, 1, 0x1p-127, 0x1p127}}};

/// MPFR's rounding of a number's text to a format, with no upper end to the exponents.
long double rounded_by_mpfr(const std::string& text, const Published& format, mpfr_rnd_t mode) {
  mpfr_t value;
  mpfr_init2(value, format.precision);
  const mpfr_exp_t emin = mpfr_get_emin();
  const bool subnormals = format.type != Type::e8m0;
  if (subnormals) mpfr_set_emin(std::ilogb(format.smallest) + 1);
  const int ternary = mpfr_strtofr(value, text.c_str(), nullptr, 0, mode);
  if (subnormals) mpfr_subnormalize(value, ternary, mode);
  const long double result = mpfr_get_ld(value, MPFR_RNDN);
  mpfr_set_emin(emin);
  mpfr_clear(value);
  return result;
}

/// Few bits beyond the format's make ties common, and a far bit beyond them near ties.
Real value_near(const Published& format, std::mt19937_64& random) {
  const int low = std::ilogb(format.smallest) - 3;
  const int high = std::ilogb(format.largest) + 1;
  const std::array<int, 3> binades{low + static_cast<int>(random() % (high - low + 1)),
                                   low + static_cast<int>(random() % (format.precision + 5)),
                                   high - static_cast<int>(random() % 2)};
  const int bits = format.precision + static_cast<int>(random() % 4);
  const uint64_t significand =
      (random() % 4 == 0 ? ~uint64_t{0} : random() | uint64_t{1} << 63) >> (64 - bits);
  Real value{significand, binades[random() % 3] - bits + 1};
  if (random() % 2 == 0)
    value =
        value + Real{1, value.exponent - 1 - static_cast<int>(random() % 150), random() % 2 == 0};
  return random() % 2 == 0 && format.type != Type::e8m0 ? -value : value;
}

long double expected_rounding(const std::string& text, const Published& format, Rounding mode) {
  constexpr std::array kModes{MPFR_RNDN, MPFR_RNDA, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
  if (mode != Rounding::nearest_away)
    return rounded_by_mpfr(text, format, kModes[static_cast<int>(mode)]);
  // MPFR lacks this mode: it is away from zero on a tie, which one more bit holds exactly.
  const Published finer{format.type, format.precision + 1, format.smallest / 2, format.largest};
  const bool tie =
      rounded_by_mpfr(text, finer, MPFR_RNDA) == rounded_by_mpfr(text, finer, MPFR_RNDZ);
  return rounded_by_mpfr(text, format, tie ? MPFR_RNDA : MPFR_RNDN);
}

TEST(Rounding, AgreesWithMpfrOnEveryFormatAndMode) {
  std::mt19937_64 random(2);
  for (const Published& format : kPublished) {
    for (const Rounding mode : {Rounding::nearest_even, Rounding::nearest_away,
                                Rounding::toward_zero, Rounding::up, Rounding::down}) {
      for (int i = 0; i < 1500; ++i) {
        const Real value = value_near(format, random);
        // Half of f64's smallest is no double, so the finer format cannot be described there.
        if (mode == Rounding::nearest_away && format.type == Type::f64 && value.binade() < -1021)
          continue;
        const std::string text = exact_text(value);
        const Published usable = mode == Rounding::nearest_away && format.type == Type::f64
                                     ? Published{format.type, 53, 0x1p-1073, format.largest}
                                     : format;
        const long double expected = expected_rounding(text, usable, mode);
        const bool out_of_range = std::fabs(expected) > format.largest ||
                                  (expected != 0 && std::fabs(expected) < format.smallest);
        const Stored stored = to_float(value, {format.type}, Overflow::ieee, mode);
        SCOPED_TRACE(text + " to " + std::string(name_of(format.type)) + " in mode " +
                     std::to_string(static_cast<int>(mode)));
        ASSERT_EQ(stored.loss == Stored::Loss::overflow, out_of_range);
        if (!out_of_range) {
          ASSERT_EQ(to_double(decode(stored.bits, {format.type})), expected);
        }
      }
    }
  }
}

TEST(Rounding, QuotientsAndRootsRoundAsMpfrsDo) {
  std::mt19937_64 random(3);
  mpfr_t x, y, result;
  mpfr_inits2(53, x, y, result, nullptr);
  for (int i = 0; i < 3000; ++i) {
    const Real a{1 + (random() >> (11 + random() % 53)), static_cast<int>(random() % 60) - 30};
    const Real b{1 + (random() >> (11 + random() % 53)), static_cast<int>(random() % 60) - 30};
    mpfr_set_d(x, to_double(a), MPFR_RNDN);
    mpfr_set_d(y, to_double(b), MPFR_RNDN);
    mpfr_div(result, x, y, MPFR_RNDN);
    ASSERT_EQ(to_double(a / b), mpfr_get_d(result, MPFR_RNDN));
    mpfr_sqrt(result, x, MPFR_RNDN);
    ASSERT_EQ(to_double(square_root(a)), mpfr_get_d(result, MPFR_RNDN));
    mpfr_rec_sqrt(result, x, MPFR_RNDN);
    ASSERT_EQ(to_double(reciprocal_root(a)), mpfr_get_d(result, MPFR_RNDN));
  }
  mpfr_clears(x, y, result, nullptr);
}

TEST(Rounding, StochasticIsUnbiasedAndLeavesExactValues) {
  constexpr int kTrials = 40000;
  int up = 0;
  for (int i = 0; i < kTrials; ++i) {
    const uint32_t random = random_bits(9, i % 7, i);
    up +=
        to_float(parse_number("2048.6"), {Type::f16}, Overflow::ieee, Rounding::stochastic, random)
                    .bits == 0x6801
            ? 1
            : 0;
    ASSERT_EQ(
        to_float(Real::of(2050), {Type::f16}, Overflow::ieee, Rounding::stochastic, random).bits,
        0x6801U);
  }
  EXPECT_NEAR(up, 0.3 * kTrials, 4 * std::sqrt(0.21 * kTrials));
}

TEST(NumberText, RoundsOnceFromTheText) {
  // Through f64 these would be ties.
  EXPECT_EQ(to_float(parse_number("2049.0000000000000000000000000001"), {Type::f16}).bits, 0x6801U);
  EXPECT_EQ(to_float(parse_number("2049." + std::string(200, '0') + "1"), {Type::f16}).bits,
            0x6801U);
  EXPECT_EQ(to_float(parse_number("2049"), {Type::f16}).bits, 0x6800U);
  EXPECT_EQ(to_float(parse_number("-1e-99999999999999999999"), {Type::f16}).bits, 0x8000U);
  EXPECT_EQ(to_float(parse_number("1e99999999999999999999"), {Type::f16}, Overflow::saturate).bits,
            0x7bffU);
  for (const char* bad : {"", "1,5", "1.5f", "0x", "one"})
    EXPECT_THROW(parse_number(bad), InputError) << bad;
}

}  // namespace
}  // namespace tilecheck::reference
