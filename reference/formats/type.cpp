#include "reference/formats/type.h"

#include <cctype>
#include <string>
#include <utility>

#include "reference/errors.h"

namespace tilecheck::reference {
namespace {

// `long`, `char` and `e4m3` are missing on purpose: tools disagree on what they mean.
// clang-format off
constexpr auto kAliases = std::to_array<std::pair<std::string_view, Type>>({
  {"float64", Type::f64}, {"double", Type::f64}, {"fp64", Type::f64},
  {"float32", Type::f32}, {"float", Type::f32}, {"single", Type::f32}, {"fp32", Type::f32},
  {"float16", Type::f16}, {"half", Type::f16}, {"fp16", Type::f16},
  {"bfloat16", Type::bf16},
  {"f143", Type::e4m3fnuz}, {"f152", Type::e5m2fnuz},
  {"e2m1fn", Type::e2m1}, {"e2m3fn", Type::e2m3}, {"e3m2fn", Type::e3m2}, {"e8m0fnu", Type::e8m0},
  {"boolean", Type::boolean}, {"bool_", Type::boolean},
  {"int8", Type::i8}, {"uint8", Type::u8},
  {"int16", Type::i16}, {"short", Type::i16}, {"uint16", Type::u16},
  {"int32", Type::i32}, {"int", Type::i32}, {"uint32", Type::u32}, {"unsigned", Type::u32},
  {"int64", Type::i64}, {"uint64", Type::u64},
});
// clang-format on

std::string plain_spelling(std::string_view name) {
  std::string text;
  for (const unsigned char letter : name) text += static_cast<char>(std::tolower(letter));
  for (const std::string_view prefix : {"numpy.", "np.", "torch.", "jnp.", "ml_dtypes.", "float8",
                                        "fp8", "f8", "float6e", "float6_", "float4", "_"}) {
    if (text.starts_with(prefix)) text.erase(0, prefix.size() - (prefix.back() == 'e' ? 1 : 0));
  }
  if (text.ends_with("_t")) text.resize(text.size() - 2);
  return text;
}

}  // namespace

std::vector<Type> types_where(bool (*test)(Type)) {
  std::vector<Type> types;
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (test == nullptr || test(static_cast<Type>(i))) types.push_back(static_cast<Type>(i));
  }
  return types;
}

Type parse_type(std::string_view name) {
  const std::string plain = plain_spelling(name);
  std::vector<std::string_view> known;
  for (const Type type : types_where()) {
    if (name_of(type) == plain) return type;
    known.push_back(name_of(type));
  }
  for (const auto& [alias, type] : kAliases) {
    if (alias == plain) return type;
    known.push_back(alias);
  }
  throw unknown_name("type", name, known);
}

}  // namespace tilecheck::reference
