#include "reference/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace tilecheck::reference {
namespace {

constexpr size_t kExcerptLength = 60;

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (std::tolower(letter) == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

InputError::InputError(std::string_view place, std::string_view required, std::string_view found)
    : std::runtime_error(fmt::format("{}: required {}, found {}", place, required, found)) {}

InputError unknown_name(std::string_view what, std::string_view name,
                        std::span<const std::string_view> names) {
  std::string message = fmt::format("unknown {} {}", what, quoted_excerpt(name));
  if (!names.empty()) {
    const auto nearest = std::ranges::min(names, {}, [&](std::string_view candidate) {
      // Of names as near, one of the same length is likelier: two letters were swapped.
      return std::pair(edit_distance(name.substr(0, kExcerptLength), candidate),
                       candidate.size() != name.size());
    });
    message += fmt::format("; did you mean \"{}\"?", nearest);
    if (names.size() <= 24) message += fmt::format(" (valid: {})", fmt::join(names, ", "));
  }
  return InputError{message};
}

size_t find_name(std::string_view what, std::string_view name,
                 std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw unknown_name(what, name, names);
  return found - names.begin();
}

std::string quoted_excerpt(std::string_view text) {
  return fmt::format("\"{}{}\"", text.substr(0, kExcerptLength),
                     text.size() > kExcerptLength ? "..." : "");
}

}  // namespace tilecheck::reference
