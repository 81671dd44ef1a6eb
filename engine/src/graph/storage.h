// Memory for variables and scratch.
#pragma once

#include <cstddef>
#include <memory>

namespace tilecheck::engine {

inline constexpr int kCacheLine = 64;

// Zeroed, aligned bytes. Pages of a large one cost nothing until they are touched. Throws
// BuildError if the system refuses.
std::shared_ptr<std::byte> allocate(size_t bytes, size_t alignment = kCacheLine);

}  // namespace tilecheck::engine
