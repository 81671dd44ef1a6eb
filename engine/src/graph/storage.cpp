#include "graph/storage.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdlib>

#include "refusal.h"

namespace tilecheck::engine {

std::shared_ptr<std::byte> allocate(size_t bytes, size_t alignment) {
  constexpr size_t kHugePage = 2 << 20;
  const bool huge = bytes >= 2 * kHugePage;
  if (huge) alignment = kHugePage;

  size_t space = bytes + alignment;
  void* start = std::calloc(space, 1);
  if (start == nullptr) {
    refuse("graph.memory", "allocate", "size", fmt::format("{} bytes", bytes),
           "less memory than that");
  }
  const std::shared_ptr<void> owner(start, [](void* block) { std::free(block); });
  std::align(alignment, bytes, start, space);
  if (huge) madvise(start, bytes, MADV_HUGEPAGE);
  return {owner, static_cast<std::byte*>(start)};
}

}  // namespace tilecheck::engine
