#include "conformance/backends/guarded_block.h"

#include <fmt/format.h>

#include <array>

namespace tilecheck::conformance {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kGuardBytes = 256;  // Four of the widest vectors.
constexpr size_t kPeriod = 13;

// In every float type these bytes are numbers of middling size, and each buffer's guard starts at
// another place in them, so a stray copy or sum of guards still changes one.
constexpr auto kPattern = [] {
  std::array<char, kGuardBytes + 2 * kAlignment + kPeriod> pattern{};
  for (size_t i = 0; i < pattern.size(); ++i)
    pattern[i] = static_cast<char>(0x38 + 5 * i % kPeriod);
  return pattern;
}();

}  // namespace

void GuardedBlock::append_guard(size_t size) {
  bytes_.append(&kPattern[buffers_.size() % kPeriod], size);
}

size_t GuardedBlock::add(std::string_view name, const reference::Array& array,
                         int64_t misalignment) {
  const size_t padding = (0 - bytes_.size()) % kAlignment;
  append_guard(padding + kGuardBytes + misalignment * array.width() % kAlignment);
  const size_t begin = bytes_.size();
  bytes_.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
  buffers_.push_back({name, begin, bytes_.size()});
  append_guard(kGuardBytes);
  return begin;
}

std::optional<std::string> GuardedBlock::overrun(std::string_view returned) const {
  const auto is_intact = [&](size_t begin, size_t end) {
    return returned.substr(begin, end - begin) == bytes().substr(begin, end - begin);
  };
  size_t checked = 0;
  for (const auto& [name, begin, end] : buffers_) {
    if (!is_intact(checked, begin)) {
      while (returned[checked] == bytes_[checked]) ++checked;
      return fmt::format(
          "writes before the start of a buffer\n{}: changed as far as byte {} before it", name,
          begin - checked);
    }
    checked = end + kGuardBytes;
    if (!is_intact(end, checked)) {
      while (returned[checked - 1] == bytes_[checked - 1]) --checked;
      return fmt::format("writes past the end of a buffer\n{}: changed as far as byte {} after it",
                         name, checked - end);
    }
  }
  return std::nullopt;
}

bool GuardedBlock::is_breached(std::string_view returned) const {
  constexpr size_t kEdge = 8;
  return !returned.starts_with(bytes().substr(0, kEdge)) ||
         !returned.ends_with(bytes().substr(bytes_.size() - kEdge));
}

}  // namespace tilecheck::conformance
