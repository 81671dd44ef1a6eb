// The element types, as data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

using Int128 = __int128_t;

enum class Family : uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  wide,
  arithmetic,
  scaled,
  micro
};

inline constexpr int32_t kNoCode = -1;

struct TypeRecord {
  Type type;
  std::string_view name;
  int size;
  Family family;

  // Only for floats other than f64.
  int exponent_bits = 0;
  int fraction_bits = 0;
  int bias = 0;
  int32_t largest = 0;
  int32_t infinity = kNoCode;
  int32_t nan = kNoCode;
  // Without it, a format has no sign, no zero and no subnormals.
  bool has_sign = true;

  int sign_position() const { return exponent_bits + fraction_bits; }
  bool has_negative_zero() const { return has_sign && nan != int64_t{1} << sign_position(); }
};

const TypeRecord& record_of(Type type);

inline Family family_of(Type type) { return record_of(type).family; }
inline bool is_integer(Type type) {
  const Family family = family_of(type);
  return family == Family::signed_integer || family == Family::unsigned_integer;
}
inline bool is_float(Type type) { return !is_integer(type) && type != Type::boolean; }
inline bool is_arithmetic_float(Type type) { return family_of(type) == Family::arithmetic; }
inline bool is_number(Type type) { return is_integer(type) || is_arithmetic_float(type); }
inline bool is_scaled_float(Type type) { return family_of(type) == Family::scaled; }
inline bool is_narrow_float(Type type) { return is_float(type) && size_of(type) < 4; }

// The four 8-bit floats count as one type, since a run can turn one into another.
inline bool same_type(Type a, Type b) {
  return a == b || (is_scaled_float(a) && is_scaled_float(b));
}

// Of an integer type or bool.
Int128 lowest_of(Type type);
Int128 highest_of(Type type);

// Of a float format other than f64.
double least_normal(Format format);
// The greatest double that rounds to nearest without overflow.
double overflow_limit(Format format);

// Such as "f16", or "e5m2 with scale -3".
std::string describe(Format format);

}  // namespace tilecheck::engine
