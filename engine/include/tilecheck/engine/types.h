// Element types, and the plain values that ops take.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace tilecheck::engine {

// clang-format off
enum class Type : uint8_t {
  boolean,
  i8, u8, i16, u16, i32, u32, i64, u64,
  f64, f32, f16, bf16,
  e5m2, e4m3fn, e4m3fnuz, e5m2fnuz,
  e2m1, e2m3, e3m2, e8m0,
};
// clang-format on
inline constexpr int kTypeCount = 21;

// The type's name in docs/semantics.md, such as "bf16".
std::string_view name_of(Type type);
std::optional<Type> type_named(std::string_view name);
// The bytes that one element takes.
int size_of(Type type);

// The element type that is stored as a T.
template <class T>
requires std::integral<T> || std::same_as<T, float> || std::same_as<T, double>
constexpr Type type_of() {
  constexpr bool kSigned = std::is_signed_v<T>;
  if (std::same_as<T, bool>) return Type::boolean;
  if (std::floating_point<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
  if (sizeof(T) == 1) return kSigned ? Type::i8 : Type::u8;
  if (sizeof(T) == 2) return kSigned ? Type::i16 : Type::u16;
  if (sizeof(T) == 4) return kSigned ? Type::i32 : Type::u32;
  return kSigned ? Type::i64 : Type::u64;
}

// A type and its scale: an element stands for its code's value times 2^scale. Only the four 8-bit
// floats have a scale other than 0, from -32 to 31.
struct Format {
  Format(Type element_type, int element_scale = 0) : type(element_type), scale(element_scale) {}
  bool operator==(const Format&) const = default;

  Type type;
  int scale;
};

using Shape = std::vector<int64_t>;

// What becomes of a result too large for a float type narrower than f32.
enum class Overflow : uint8_t { ieee, nan, saturate, saturate_all };

enum class Rounding : uint8_t { nearest_even, stochastic };

// A number written in a program. A 64-bit integer keeps all its bits.
struct Constant {
  Constant(double number) : value(number) {}
  template <std::signed_integral T>
  Constant(T number) : value(int64_t{number}) {}
  template <std::unsigned_integral T>
  Constant(T number) : value(uint64_t{number}) {}

  std::variant<double, int64_t, uint64_t> value;
};

}  // namespace tilecheck::engine
