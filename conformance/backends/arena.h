#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "conformance/backends/descriptor.h"

namespace tilecheck::conformance {

/// The message says how much was wanted.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The memory of a backend's calls: a window of whole pages for each buffer. Windows last from call
/// to call, since fresh pages would cost more than most kernels do.
class Arena {
 public:
  /// Window i lies at i times this in the arena's file, most of which is holes.
  static constexpr size_t kSpacing = size_t{1} << 40;

  /// A shareable arena has a file, unless the system refuses one.
  explicit Arena(bool is_shareable);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  const Descriptor& file() const { return file_; }
  const std::vector<std::span<char>>& windows() const { return windows_; }

  /// Makes the first windows at least this large, and gives back very large ones that are no longer
  /// needed. Windows may move, and their contents are lost. Throws OutOfMemory.
  void fit(std::vector<size_t> bytes);

  /// Makes every window small again, for a kernel's process that has found them too large.
  void release();

 private:
  void resize(size_t index, size_t bytes);

  Descriptor file_;
  std::vector<std::span<char>> windows_;
};

}  // namespace tilecheck::conformance
