#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include <vector>

#include "reference/files/json.h"
#include "reference/files/json_writer.h"

namespace tilecheck::conformance {

inline std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

/// What `text_of` gives for each item.
template <typename Range, typename TextOf>
std::vector<std::string> texts_of(const Range& items, const TextOf& text_of) {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.emplace_back(text_of(item));
  return texts;
}

/// The text as it reads back from JSON: bytes that are not UTF-8 become U+FFFD.
inline std::string valid_utf8(std::string_view text) {
  return reference::Field::parse(reference::JsonValue(text).text(), "text").string();
}

}  // namespace tilecheck::conformance
