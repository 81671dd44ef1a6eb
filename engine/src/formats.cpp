#include "formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tilecheck::engine {
namespace {

constexpr std::array<TypeRecord, kTypeCount> kRecords = {{
    {Type::boolean, "bool", 1, Family::boolean},
    {Type::i8, "i8", 1, Family::signed_integer},
    {Type::u8, "u8", 1, Family::unsigned_integer},
    {Type::i16, "i16", 2, Family::signed_integer},
    {Type::u16, "u16", 2, Family::unsigned_integer},
    {Type::i32, "i32", 4, Family::signed_integer},
    {Type::u32, "u32", 4, Family::unsigned_integer},
    {Type::i64, "i64", 8, Family::signed_integer},
    {Type::u64, "u64", 8, Family::unsigned_integer},
    {Type::f64, "f64", 8, Family::wide},
    {Type::f32, "f32", 4, Family::arithmetic, 8, 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000},
    {Type::f16, "f16", 2, Family::arithmetic, 5, 10, 15, 0x7bff, 0x7c00, 0x7e00},
    {Type::bf16, "bf16", 2, Family::arithmetic, 8, 7, 127, 0x7f7f, 0x7f80, 0x7fc0},
    {Type::e5m2, "e5m2", 1, Family::scaled, 5, 2, 15, 0x7b, 0x7c, 0x7e},
    {Type::e4m3fn, "e4m3fn", 1, Family::scaled, 4, 3, 7, 0x7e, kNoCode, 0x7f},
    {Type::e4m3fnuz, "e4m3fnuz", 1, Family::scaled, 4, 3, 8, 0x7f, kNoCode, 0x80},
    {Type::e5m2fnuz, "e5m2fnuz", 1, Family::scaled, 5, 2, 16, 0x7f, kNoCode, 0x80},
    {Type::e2m1, "e2m1", 1, Family::micro, 2, 1, 1, 0x07},
    {Type::e2m3, "e2m3", 1, Family::micro, 2, 3, 1, 0x1f},
    {Type::e3m2, "e3m2", 1, Family::micro, 3, 2, 3, 0x1f},
    {Type::e8m0, "e8m0", 1, Family::micro, 8, 0, 127, 0xfe, kNoCode, 0xff, false},
}};

constexpr auto kRecordsByType = [] {
  std::array<TypeRecord, kTypeCount> by_type = {};
  for (const TypeRecord& record : kRecords) by_type.at(static_cast<size_t>(record.type)) = record;
  return by_type;
}();
static_assert(std::ranges::none_of(kRecordsByType,
                                   [](const TypeRecord& record) { return record.name.empty(); }),
              "Each type needs one record.");

}  // namespace

const TypeRecord& record_of(Type type) { return kRecordsByType[static_cast<size_t>(type)]; }
std::string_view name_of(Type type) { return record_of(type).name; }
int size_of(Type type) { return record_of(type).size; }

std::optional<Type> type_named(std::string_view name) {
  for (const TypeRecord& record : kRecords) {
    if (record.name == name) return record.type;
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
