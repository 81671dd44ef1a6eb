#include "conformance/report/markup.h"

#include <array>

#include "conformance/report/text.h"
#include "conformance/system/output.h"

namespace tilecheck::conformance {

std::string escaped(std::string_view text) {
  // XML has no way to hold the last two, which are not characters.
  constexpr auto kReplacements = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"&", "&amp;"},
       {"<", "&lt;"},
       {">", "&gt;"},
       {"\"", "&quot;"},
       {"'", "&#39;"},
       {"\xef\xbf\xbe", "\xef\xbf\xbd"},
       {"\xef\xbf\xbf", "\xef\xbf\xbd"}});
  const std::string valid = valid_utf8(printable(text));
  std::string result;
  for (std::string_view rest = valid; !rest.empty();) {
    std::pair change{rest.substr(0, 1), rest.substr(0, 1)};
    for (const auto& replacement : kReplacements) {
      if (rest.starts_with(replacement.first)) change = replacement;
    }
    result += change.second;
    rest.remove_prefix(change.first.size());
  }
  return result;
}

}  // namespace tilecheck::conformance
