#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/backends/arena.h"
#include "conformance/backends/protocol.h"
#include "reference/programs/case.h"

namespace tilecheck::conformance {

/// The memory of one call: each buffer in a window of its own, between guard bytes. A buffer lies
/// at the window's end, unless it is fenced before. It lasts until the arena's next block.
class GuardedBlock {
 public:
  struct Content {
    std::string_view name;  // For messages.
    const reference::Tensor* tensor = nullptr;
  };

  struct Layout {
    Memory memory = Memory::block;
    reference::Fence fence = reference::Fence::none;  // A plain block has no pages to fence with.
    size_t alignment = 1;                             // In bytes. It overrides all else.
  };

  /// Writes each tensor in full. The names must outlive the block. Throws OutOfMemory.
  GuardedBlock(Arena& arena, std::span<const Content> contents, Layout layout);

  std::span<uint8_t> bytes(size_t buffer) const;
  /// Where the buffer starts, as a call's text gives it.
  size_t offset(size_t buffer) const { return buffers_[buffer].offset; }

  /// The lines that tell a backend of the windows, if it has them.
  std::string windows_text() const;
  /// What a message carries, in order: each buffer with its guards, unless memory is shared.
  std::vector<std::span<char>> parts() const;
  /// The bytes in all buffers.
  size_t size() const;

  /// An outcome's message, if a guard has changed.
  std::optional<std::string> overrun() const;
  /// The same, for an access to an inaccessible page beside a window.
  std::string stray_text(const Access& access) const;

  /// Whether an overrun reached an end of a plain block, and so may have gone beyond it.
  bool is_breached() const;

 private:
  /// Positions count from the window's start.
  struct Buffer {
    std::string_view name;
    char* window = nullptr;
    size_t first = 0;  // Of the guard before it.
    size_t begin = 0;
    size_t end = 0;
    size_t last = 0;  // The end of the guard after it.
    size_t offset = 0;
  };

  const Arena& arena_;
  Memory memory_;
  std::vector<Buffer> buffers_;
};

}  // namespace tilecheck::conformance
