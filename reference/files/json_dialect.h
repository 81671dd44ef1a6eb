// Two things that people's JSON has and the library refuses: a comma before a closing bracket, and
// the bare NaN and Infinity that Python's json module writes.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace tilecheck::reference {

inline constexpr std::array<std::string_view, 3> kBareNumbers{"NaN", "Infinity", "-Infinity"};

/// Whether a parsed string is one of those numbers, after the NUL that `in_standard_json` put
/// first.
inline bool is_bare_number(std::string_view text) {
  return text.starts_with('\0') && std::ranges::count(kBareNumbers, text.substr(1)) > 0;
}

/// Where a string or a comment that starts the text ends; 0 if it starts with neither.
template <typename Char>
size_t opaque_length(std::basic_string_view<Char> text) {
  const auto at = [&](size_t i) { return i < text.size() ? text[i] : Char{}; };
  size_t end = 1;
  if (at(0) == '"') {
    while (end < text.size() && at(end) != '"') end += at(end) == '\\' ? 2 : 1;
  } else if (at(0) == '/' && at(1) == '/') {
    while (end < text.size() && at(end) != '\n' && at(end) != '\r') ++end;
  } else if (at(0) == '/' && at(1) == '*') {
    for (end = 3; end < text.size() && (at(end - 1) != '*' || at(end) != '/');) ++end;
  } else {
    return 0;
  }
  return std::min(end + 1, text.size());
}

/// The same lines, with such commas blanked and such numbers quoted.
template <typename Char>
std::basic_string<Char> in_standard_json(std::basic_string_view<Char> text) {
  std::basic_string<Char> result;
  const auto append = [&](std::string_view ascii) { result.append(ascii.begin(), ascii.end()); };
  size_t last_comma = 0;  // Until something other than a space or a comment follows it.
  while (!text.empty()) {
    const Char first = text.front();
    const auto* const number = std::ranges::find_if(kBareNumbers, [&](std::string_view name) {
      return std::ranges::equal(text.substr(0, name.size()), name);
    });
    if ((first == ']' || first == '}') && last_comma != 0) result[last_comma] = ' ';
    if (first > ' ' && first != '/') last_comma = first == ',' ? result.size() : 0;
    if (number != kBareNumbers.end()) {
      append("\"\\u0000" + std::string(*number) + "\"");
      text.remove_prefix(number->size());
    } else {
      const size_t length = std::max<size_t>(opaque_length(text), 1);
      result += text.substr(0, length);
      text.remove_prefix(length);
    }
  }
  return result;
}

}  // namespace tilecheck::reference
