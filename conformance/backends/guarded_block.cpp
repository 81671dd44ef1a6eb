#include "conformance/backends/guarded_block.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "reference/programs/stretch.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

using reference::Fence;

constexpr size_t kAlignment = 64;
constexpr size_t kGuardBytes = 256;  // Four of the widest vectors.
// For the side of a buffer that faces away from the window's edge, where no message carries it.
constexpr size_t kSharedGuardBytes = 4096;
constexpr size_t kPeriod = 13;

// In every float type these bytes are numbers of middling size, and each buffer's guard starts at
// another place in them, so a stray copy or sum of guards still changes one.
constexpr auto kPattern = [] {
  std::array<char, kSharedGuardBytes + kAlignment + kPeriod> pattern{};
  for (size_t i = 0; i < pattern.size(); ++i)
    pattern[i] = static_cast<char>(0x38 + 5 * i % kPeriod);
  return pattern;
}();

std::string_view guard_of(size_t buffer, size_t size) {
  return {&kPattern[buffer % kPeriod], size};
}

size_t rounded_down(size_t position, size_t step) { return position - position % step; }

size_t full_bytes(const reference::Tensor& tensor) {
  return tensor.full_size() * tensor.array.width();
}

std::string outside_text(bool is_write, bool is_before, std::string_view name,
                         std::string_view extent, size_t distance) {
  return fmt::format("{} {} of a buffer\n{}: {} byte {} {} it", is_write ? "writes" : "reads",
                     is_before ? "before the start" : "past the end", name, extent, distance,
                     is_before ? "before" : "after");
}

}  // namespace

GuardedBlock::GuardedBlock(Arena& arena, std::span<const Content> contents, Layout layout)
    : arena_(arena), memory_(layout.memory) {
  const Fence fence = memory_ == Memory::block ? Fence::none : layout.fence;
  const size_t inner_guard = memory_ == Memory::shared ? kSharedGuardBytes : kGuardBytes;
  std::vector<size_t> needs;
  for (const Content& content : contents) {
    needs.push_back(full_bytes(*content.tensor) + inner_guard + kGuardBytes + 2 * kAlignment);
  }
  arena.fit(std::move(needs));

  size_t carried = 0;
  for (const auto& [name, tensor] : contents) {
    const size_t index = buffers_.size();
    const std::span<char> window = arena.windows()[index];
    const size_t size = full_bytes(*tensor);
    Buffer& buffer = buffers_.emplace_back(Buffer{name, window.data()});
    if (fence == Fence::before) {
      buffer.last = rounded_down(size + inner_guard, kAlignment);
    } else {
      const size_t shift =
          rounded_down(tensor->misalignment * tensor->array.width() % kAlignment, layout.alignment);
      const size_t room = window.size() - size;
      buffer.begin = fence == Fence::after
                         ? rounded_down(room, layout.alignment)
                         : rounded_down(room - kGuardBytes - shift, kAlignment) + shift;
      buffer.first = rounded_down(buffer.begin - inner_guard, kAlignment);
      buffer.last = window.size();
    }
    buffer.end = buffer.begin + size;
    buffer.offset = memory_ == Memory::block ? carried + buffer.begin - buffer.first
                                             : index * Arena::kSpacing + buffer.begin;
    carried += buffer.last - buffer.first;
    std::ranges::copy(guard_of(index, buffer.begin - buffer.first), buffer.window + buffer.first);
    unfold(*tensor, bytes(index));
    std::ranges::copy(guard_of(index, buffer.last - buffer.end), buffer.window + buffer.end);
  }
}

std::span<uint8_t> GuardedBlock::bytes(size_t buffer) const {
  const Buffer& b = buffers_[buffer];
  return {reinterpret_cast<uint8_t*>(b.window) + b.begin, b.end - b.begin};
}

std::string GuardedBlock::windows_text() const {
  if (memory_ == Memory::block) return {};
  std::string text = "windows";
  const auto line = std::back_inserter(text);
  for (const std::span<char> window : arena_.windows()) fmt::format_to(line, " {}", window.size());
  if (memory_ == Memory::windows) {
    text += "\nparts";
    for (const Buffer& buffer : buffers_) fmt::format_to(line, " {} {}", buffer.first, buffer.last);
  }
  return text + '\n';
}

std::vector<std::span<char>> GuardedBlock::parts() const {
  std::vector<std::span<char>> parts;
  if (memory_ == Memory::shared) return parts;
  for (const Buffer& b : buffers_) parts.emplace_back(b.window + b.first, b.window + b.last);
  return parts;
}

size_t GuardedBlock::size() const {
  size_t total = 0;
  for (const Buffer& buffer : buffers_) total += buffer.end - buffer.begin;
  return total;
}

std::optional<std::string> GuardedBlock::overrun() const {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const Buffer& b = buffers_[i];
    const std::string_view before(b.window + b.first, b.window + b.begin);
    if (const std::string_view guard = guard_of(i, before.size()); before != guard) {
      const auto changed = std::ranges::mismatch(before, guard).in1;
      return outside_text(true, true, b.name, "changed as far as", before.end() - changed);
    }
    const std::string_view after(b.window + b.end, b.window + b.last);
    if (const std::string_view guard = guard_of(i, after.size()); after != guard) {
      const auto changed = std::mismatch(after.rbegin(), after.rend(), guard.rbegin()).first;
      return outside_text(true, false, b.name, "changed as far as", after.rend() - changed);
    }
  }
  return std::nullopt;
}

std::string GuardedBlock::stray_text(const Access& access) const {
  if (access.window >= buffers_.size()) {
    return fmt::format("{} outside its buffers\nbeside one of an earlier call",
                       access.is_write ? "writes" : "reads");
  }
  const Buffer& b = buffers_[access.window];
  const bool is_before = access.position < 0;
  const auto position = static_cast<size_t>(access.position);
  return outside_text(access.is_write, is_before, b.name, "at",
                      is_before ? b.begin - position : position - b.end + 1);
}

bool GuardedBlock::is_breached() const {
  constexpr size_t kEdge = 8;
  if (memory_ != Memory::block || buffers_.empty()) return false;
  const std::vector<std::span<char>> all = parts();
  const Buffer& last = buffers_.back();
  const std::span<const char> guard = guard_of(buffers_.size() - 1, last.last - last.end);
  return !std::ranges::equal(all.front().first(kEdge), guard_of(0, kEdge)) ||
         !std::ranges::equal(all.back().last(kEdge), guard.last(kEdge));
}

}  // namespace tilecheck::conformance
