#include "conformance/backends/memory_shortage.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "reference/programs/stretch.h"

namespace tilecheck::conformance {
namespace {

// What Linux, the hosts, Python, C++, strerror, CUDA and the adapters' libraries say, in lower
// case.
constexpr auto kSignsOfShortage = std::to_array<std::string_view>(
    {"crashes with sigkill", "too little memory", "memoryerror", "bad_alloc", "out of memory",
     "allocate memory", "not enough memory", "resource_exhausted"});

}  // namespace

properties::Outcome shortage(std::string_view detail) {
  return {.status = properties::Outcome::Status::unjudged,
          .message = "runs out of memory\n" + std::string(detail)};
}

properties::Outcome excusing_shortage(const reference::Case& program, properties::Outcome outcome) {
  using enum properties::Outcome::Status;
  const bool gave_up =
      outcome.status == crashed || outcome.status == raised || outcome.status == unsupported;
  if (!gave_up || !is_stretched(program)) return outcome;
  std::string text = outcome.message;
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto is_said = [&](std::string_view sign) { return text.find(sign) != std::string::npos; };
  if (std::ranges::none_of(kSignsOfShortage, is_said)) return outcome;
  return shortage(outcome.message);
}

}  // namespace tilecheck::conformance
