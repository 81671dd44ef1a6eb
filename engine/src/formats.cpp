#include "formats.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace tilecheck::engine {
namespace {

// In the order of Type.
constexpr std::array<TypeRecord, kTypeCount> kRecords = {{
    {"bool", 1, Family::boolean},
    {"i8", 1, Family::signed_integer},
    {"u8", 1, Family::unsigned_integer},
    {"i16", 2, Family::signed_integer},
    {"u16", 2, Family::unsigned_integer},
    {"i32", 4, Family::signed_integer},
    {"u32", 4, Family::unsigned_integer},
    {"i64", 8, Family::signed_integer},
    {"u64", 8, Family::unsigned_integer},
    {"f64", 8, Family::wide},
    {"f32", 4, Family::arithmetic, 8, 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000},
    {"f16", 2, Family::arithmetic, 5, 10, 15, 0x7bff, 0x7c00, 0x7e00},
    {"bf16", 2, Family::arithmetic, 8, 7, 127, 0x7f7f, 0x7f80, 0x7fc0},
    {"e5m2", 1, Family::scaled, 5, 2, 15, 0x7b, 0x7c, 0x7e},
    {"e4m3fn", 1, Family::scaled, 4, 3, 7, 0x7e, kNoCode, 0x7f},
    {"e4m3fnuz", 1, Family::scaled, 4, 3, 8, 0x7f, kNoCode, 0x80},
    {"e5m2fnuz", 1, Family::scaled, 5, 2, 16, 0x7f, kNoCode, 0x80},
    {"e2m1", 1, Family::micro, 2, 1, 1, 0x07},
    {"e2m3", 1, Family::micro, 2, 3, 1, 0x1f},
    {"e3m2", 1, Family::micro, 3, 2, 3, 0x1f},
    {"e8m0", 1, Family::micro, 8, 0, 127, 0xfe, kNoCode, 0xff, false},
}};

}  // namespace

const TypeRecord& record_of(Type type) { return kRecords[static_cast<size_t>(type)]; }
std::string_view name_of(Type type) { return record_of(type).name; }
int size_of(Type type) { return record_of(type).size; }

std::optional<Type> type_named(std::string_view name) {
  for (int i = 0; i < kTypeCount; ++i) {
    if (kRecords[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

Int128 lowest_of(Type type) {
  return family_of(type) == Family::signed_integer ? -highest_of(type) - 1 : 0;
}

Int128 highest_of(Type type) {
  if (type == Type::boolean) return 1;
  return (Int128{1} << (8 * size_of(type) - (family_of(type) == Family::signed_integer ? 1 : 0))) -
         1;
}

double least_normal(Format format) {
  const TypeRecord& record = record_of(format.type);
  return std::ldexp(1.0, (record.has_sign ? 1 : 0) - record.bias + format.scale);
}

double overflow_limit(Format format) {
  const TypeRecord& record = record_of(format.type);
  const int32_t hidden_bit = 1 << record.fraction_bits;
  const int32_t significand = hidden_bit + record.largest % hidden_bit;
  const int exponent = record.largest / hidden_bit - record.bias + format.scale;
  const double tie = std::ldexp(significand + 0.5, exponent - record.fraction_bits);
  return significand % 2 == 0 ? tie : std::nextafter(tie, 0.0);
}

std::string describe(Format format) {
  if (format.scale == 0) return std::string(name_of(format.type));
  return fmt::format("{} with scale {}", name_of(format.type), format.scale);
}

}  // namespace tilecheck::engine
