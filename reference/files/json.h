#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/errors.h"

namespace tilecheck::reference {

using Json = nlohmann::ordered_json;

/// Compact, or indented by two. Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& json, bool indented = false);

/// Whether the text can stand in a JSON document as a number.
bool is_json_number(std::string_view text);

/// A place in a parsed JSON document. What is not as asked for throws InputError, which names the
/// source and the path. Numbers keep their text.
class Field {
 public:
  /// Accepts comments, a byte-order mark and what json_dialect.h lists. Refuses a repeated key.
  static Field parse(std::string_view text, std::string source);
  static Field load(const std::filesystem::path& path);

  bool is_object() const;
  bool is_array() const;
  bool is_string() const;
  bool is_number() const;
  bool is_boolean() const;
  bool is_null() const;

  const std::string& string() const;
  bool boolean() const;
  int64_t integer(int64_t min = INT64_MIN, int64_t max = INT64_MAX) const;
  uint64_t unsigned_integer() const;
  double real() const;
  /// A number as it was written, or a string.
  std::string number_text() const;
  /// The position of this string among the names.
  size_t one_of(std::string_view what, std::span<const std::string_view> names) const;

  std::vector<Field> items() const;
  /// The items of an array, or else this alone.
  std::vector<Field> one_or_many() const;
  std::vector<int64_t> integers() const;

  std::vector<std::pair<std::string, Field>> members() const;
  std::optional<Field> find(std::string_view key) const;
  Field at(std::string_view key) const;
  void allow_keys(const std::vector<std::string_view>& keys) const;

  /// Refuses a `format` key from a later release.
  void require_format(int64_t newest) const;

  [[noreturn]] void fail(std::string_view required) const;
  [[noreturn]] void fail_with(std::string_view message) const;

  /// Runs `read`, and puts this place in front of its InputError.
  template <typename Read>
  auto located(Read&& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      fail_with(error.what());
    }
  }

 private:
  struct Document;
  Field(std::shared_ptr<const Document> document, const Json* node)
      : document_(std::move(document)), node_(node) {}

  std::shared_ptr<const Document> document_;
  const Json* node_;
};

}  // namespace tilecheck::reference
