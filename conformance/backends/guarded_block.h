#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/array.h"

namespace tilecheck::conformance {

/// The memory of one call to outside code: buffers one after another, each between guard bytes.
/// Offsets count from a 64-byte boundary.
class GuardedBlock {
 public:
  /// Appends the array's bytes, `misalignment` elements past a 64-byte boundary, and gives their
  /// offset. The name is for messages, and must outlive the block.
  size_t add(std::string_view name, const reference::Array& array, int64_t misalignment);

  std::string_view bytes() const { return bytes_; }
  void reserve(size_t bytes) { bytes_.reserve(bytes); }

  /// Given the block as it came back: an outcome's message, if a guard has changed.
  std::optional<std::string> overrun(std::string_view returned) const;

  /// Whether an overrun reached an end of the block, and so may have gone beyond it.
  bool is_breached(std::string_view returned) const;

 private:
  struct Buffer {
    std::string_view name;
    size_t begin = 0;
    size_t end = 0;
  };

  void append_guard(size_t size);

  std::string bytes_;
  std::vector<Buffer> buffers_;
};

}  // namespace tilecheck::conformance
