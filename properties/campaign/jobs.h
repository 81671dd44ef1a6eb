#pragma once

#include <atomic>
#include <future>
#include <span>
#include <vector>

#include "properties/backend.h"

namespace tilecheck::properties {

/// Calls `work(backend, i)` for i = 0, 1, ... below `count`, on one thread per backend, until a
/// call returns false or throws. An exception is thrown on once all threads have ended.
template <typename Work>
void share_among(std::span<Backend* const> backends, int64_t count, const Work& work) {
  std::atomic<int64_t> next = 0;
  std::atomic<bool> ended = false;
  const auto job = [&](Backend* backend) {
    try {
      // An index once taken is always worked on, so the indices done have no gaps.
      for (int64_t i = 0; !ended && (i = next++) < count;) {
        if (!work(*backend, i)) ended = true;
      }
    } catch (...) {
      ended = true;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (Backend* backend : backends.subspan(1))
    others.push_back(std::async(std::launch::async, job, backend));
  job(backends.front());
  for (auto& other : others) other.get();
}

}  // namespace tilecheck::properties
