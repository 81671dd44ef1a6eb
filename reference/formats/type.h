#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tilecheck::reference {

/// One element's code, in the low bits.
using Bits = uint64_t;

// clang-format off
enum class Type : uint8_t {
  f64, f32, f16, bf16, e5m2, e4m3fn, e4m3fnuz, e5m2fnuz, e2m1, e2m3, e3m2, e8m0,
  boolean, i8, u8, i16, u16, i32, u32, i64, u64
};
// clang-format on

enum class Family : uint8_t { floating, boolean, integer };

/// Which codes of a float are not finite.
enum class Specials : uint8_t { none, ieee, nan_is_all_ones, nan_is_negative_zero };

/// All that is known about a type.
struct Format {
  std::string_view name;
  Family family;
  int bits;
  bool has_sign = true;
  int fraction_bits = 0;
  int bias = 0;
  Specials specials = Specials::none;
  bool has_zero = true;  // And subnormals; without it the lowest exponent field is a normal one.
  bool scalable = false;

  constexpr int bytes() const { return (bits + 7) / 8; }
  constexpr Bits mask() const { return ~Bits{0} >> (64 - bits); }
  constexpr Bits sign_bit() const { return has_sign ? Bits{1} << (bits - 1) : 0; }
  constexpr Bits magnitude_mask() const { return mask() & ~sign_bit(); }

  // The rest is for floats.
  constexpr bool has_infinity() const { return specials == Specials::ieee; }
  constexpr bool has_nan() const { return specials != Specials::none; }
  constexpr bool has_negative_zero() const {
    return has_zero && specials != Specials::nan_is_negative_zero;
  }
  constexpr int min_exponent() const { return (has_zero ? 1 : 0) - bias; }
  constexpr Bits infinity_code() const {
    return magnitude_mask() >> fraction_bits << fraction_bits;
  }
  constexpr Bits largest_code() const {
    if (has_infinity()) return infinity_code() - 1;
    return magnitude_mask() - (specials == Specials::nan_is_all_ones ? 1 : 0);
  }
  constexpr int max_exponent() const {
    return static_cast<int>(largest_code() >> fraction_bits) - bias;
  }
  constexpr Bits nan_code() const {
    if (has_infinity()) return infinity_code() | Bits{1} << (fraction_bits - 1);
    return specials == Specials::nan_is_all_ones ? magnitude_mask() : sign_bit();
  }
  constexpr bool is_nan(Bits code) const {
    if (specials == Specials::nan_is_negative_zero) return code == sign_bit();
    return has_nan() && (code & magnitude_mask()) > largest_code() + (has_infinity() ? 1 : 0);
  }
};

// clang-format off
inline constexpr auto kFormats = std::to_array<Format>({
  // name       family           bits sign  fraction bias  specials                        zero   scalable
  {"f64",      Family::floating, 64, true,  52,      1023, Specials::ieee},
  {"f32",      Family::floating, 32, true,  23,      127,  Specials::ieee},
  {"f16",      Family::floating, 16, true,  10,      15,   Specials::ieee},
  {"bf16",     Family::floating, 16, true,  7,       127,  Specials::ieee},
  {"e5m2",     Family::floating, 8,  true,  2,       15,   Specials::ieee,                 true,  true},
  {"e4m3fn",   Family::floating, 8,  true,  3,       7,    Specials::nan_is_all_ones,      true,  true},
  {"e4m3fnuz", Family::floating, 8,  true,  3,       8,    Specials::nan_is_negative_zero, true,  true},
  {"e5m2fnuz", Family::floating, 8,  true,  2,       16,   Specials::nan_is_negative_zero, true,  true},
  {"e2m1",     Family::floating, 4,  true,  1,       1,    Specials::none},
  {"e2m3",     Family::floating, 6,  true,  3,       1,    Specials::none},
  {"e3m2",     Family::floating, 6,  true,  2,       3,    Specials::none},
  {"e8m0",     Family::floating, 8,  false, 0,       127,  Specials::nan_is_all_ones,      false},
  {"bool",     Family::boolean,  1,  false},
  {"i8",       Family::integer,  8,  true},
  {"u8",       Family::integer,  8,  false},
  {"i16",      Family::integer,  16, true},
  {"u16",      Family::integer,  16, false},
  {"i32",      Family::integer,  32, true},
  {"u32",      Family::integer,  32, false},
  {"i64",      Family::integer,  64, true},
  {"u64",      Family::integer,  64, false},
});
// clang-format on

inline constexpr int kMinScale = -32;
inline constexpr int kMaxScale = 31;

constexpr const Format& format_of(Type type) { return kFormats[static_cast<size_t>(type)]; }
constexpr std::string_view name_of(Type type) { return format_of(type).name; }
constexpr bool is_float(Type type) { return format_of(type).family == Family::floating; }
constexpr bool is_integer(Type type) { return format_of(type).family == Family::integer; }
constexpr bool is_scalable(Type type) { return format_of(type).scalable; }
constexpr bool is_arithmetic(Type type) {
  return type == Type::f32 || type == Type::f16 || type == Type::bf16;
}
constexpr bool is_number(Type type) { return is_arithmetic(type) || is_integer(type); }

/// Whether a rule that asks for one type accepts the two: 8-bit floats can become each other.
constexpr bool same_type(Type x, Type y) { return x == y || (is_scalable(x) && is_scalable(y)); }

/// The types that pass the test, or all of them.
std::vector<Type> types_where(bool (*test)(Type) = nullptr);

/// Reads our names and those of other tools (`float16`, `half`, `torch.bfloat16`), in either
/// case. Throws InputError.
Type parse_type(std::string_view name);

/// How codes stand for values.
struct Encoding {
  Type type = Type::f32;
  int scale = 0;

  const Format& format() const { return format_of(type); }
  bool operator==(const Encoding&) const = default;
};

}  // namespace tilecheck::reference
