// Expected values for the tests and benchmarks, by textbook means that the engine does not use.
#pragma once

#include <tilecheck/engine.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

namespace tilecheck::engine::oracle {

// Holds any element exactly.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

inline constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

struct Float {
  int bits;
  int precision;
  int least_exponent;
  Real largest;
  Real beyond;  // What stands for a value above the largest, under Overflow::ieee.
};

inline bool is_float(Type type) { return type >= Type::f64; }
inline bool is_signed(Type type) { return name_of(type)[0] == 'i'; }

inline Float float_of(Type type) {
  // clang-format off
  switch (type) {
    case Type::f64: return {64, 53, -1022, std::numeric_limits<double>::max(), kInfinity};
    case Type::f32: return {32, 24, -126, std::numeric_limits<float>::max(), kInfinity};
    case Type::f16: return {16, 11, -14, 65504, kInfinity};
    case Type::bf16: return {16, 8, -126, 0x1.fep127, kInfinity};
    case Type::e5m2: return {8, 3, -14, 57344, kInfinity};
    case Type::e4m3fn: return {8, 4, -6, 448, kNan};
    case Type::e4m3fnuz: return {8, 4, -7, 240, kNan};
    case Type::e5m2fnuz: return {8, 3, -15, 57344, kNan};
    case Type::e2m1: return {4, 2, 0, 6, 6};
    case Type::e2m3: return {6, 4, 0, 7.5, 7.5};
    case Type::e3m2: return {6, 3, -2, 28, 28};
    default: return {8, 1, -127, 0x1p127, kNan};
  }
  // clang-format on
}

inline bool lacks_negative_zero(Type type) {
  return type == Type::e4m3fnuz || type == Type::e5m2fnuz;
}

inline Real value_of(uint64_t code, Format format) {
  const Type type = format.type;
  if (!is_float(type)) {
    const int unused = 64 - 8 * size_of(type);
    return is_signed(type) ? Real(static_cast<int64_t>(code << unused) >> unused) : Real(code);
  }
  if (type == Type::f32) return std::bit_cast<float>(static_cast<uint32_t>(code));
  if (type == Type::f64) return std::bit_cast<double>(code);
  if (type == Type::e8m0)
    return code == 0xff ? kNan : std::ldexp(1.0, static_cast<int>(code) - 127);

  const Float f = float_of(type);
  const int sign = 1 << (f.bits - 1);
  const int hidden = 1 << (f.precision - 1);
  const auto bits = static_cast<int>(code);
  if (lacks_negative_zero(type) && bits == sign) return kNan;
  const int field = bits % sign / hidden;
  Real magnitude = std::ldexp(static_cast<double>(bits % hidden + (field == 0 ? 0 : hidden)),
                              f.least_exponent + std::max(field, 1) - f.precision);
  if (magnitude > f.largest) magnitude = bits % hidden == 0 ? kInfinity : kNan;
  return ((bits & sign) != 0 ? -magnitude : magnitude) * std::ldexp(1.0, format.scale);
}

// The distance between a float type's values near this one.
inline Real gap_at(Real value, Format format) {
  const Float f = float_of(format.type);
  const int floor = format.type == Type::e8m0 ? -2000 : f.least_exponent + format.scale;
  return std::ldexp(Real{1}, std::max(std::ilogb(value), floor) + 1 - f.precision);
}

// The value that a float gives when it is cast under Overflow::ieee.
inline Real rounded(Real value, Format format) {
  const Type type = format.type;
  if (type == Type::boolean) return value != 0 ? 1 : 0;
  if (!is_float(type)) {
    const Real beyond = std::ldexp(Real{1}, 8 * size_of(type) - (is_signed(type) ? 1 : 0));
    if (std::isnan(value)) return 0;
    return std::clamp(std::trunc(value), is_signed(type) ? -beyond : 0, beyond - 1) + 0;
  }
  const Float f = float_of(type);
  if (std::isnan(value)) return std::isfinite(f.beyond) ? f.largest : kNan;
  if (type == Type::e8m0 && value < 0x1.8p-128) return kNan;
  if (std::isfinite(value))
    value = std::nearbyint(value / gap_at(value, format)) * gap_at(value, format);
  if (std::abs(value) > std::ldexp(f.largest, format.scale)) return std::copysign(f.beyond, value);
  return lacks_negative_zero(type) ? value + 0 : value;
}

// The value that `cast` gives under Overflow::ieee.
inline Real converted(Real value, Type from, Format to) {
  if (is_float(from) || is_float(to.type) || to.type == Type::boolean) return rounded(value, to);
  const auto bits = static_cast<uint64_t>(static_cast<__int128_t>(value));
  return value_of(bits & ~uint64_t{0} >> (64 - 8 * size_of(to.type)), to);
}

// Equal with the sign of zero, or both NaN.
inline bool same(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

inline std::vector<uint64_t> codes_of(const Tensor& tensor) {
  const size_t size = size_of(tensor.type());
  std::vector<std::byte> bytes(tensor.elements() * size);
  tensor.read_bytes(bytes);
  std::vector<uint64_t> codes(tensor.elements());
  for (size_t i = 0; i < codes.size(); ++i) std::memcpy(&codes[i], &bytes[i * size], size);
  return codes;
}

inline std::vector<Real> values_of(const Tensor& tensor) {
  std::vector<Real> values;
  const Format format = tensor.format();
  for (const uint64_t code : codes_of(tensor)) values.push_back(value_of(code, format));
  return values;
}

}  // namespace tilecheck::engine::oracle
