#include "conformance/system/free_memory.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace tilecheck::conformance {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

/// The number after the word `key` in a file, or at its start if the key is empty.
std::optional<int64_t> number_in(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// Cached files are not counted as used, since the system drops them when it needs the room.
int64_t left_in_group(const fs::path& group) {
  const fs::path statistics = group / "memory.stat";
  const auto used = [&](std::string_view key) { return number_in(statistics, key).value_or(0); };
  if (const auto limit = number_in(group / "memory.max")) {
    return *limit - used("anon") - used("shmem");
  }
  if (const auto limit = number_in(group / "memory.limit_in_bytes")) {
    return *limit - used("total_rss") - used("total_shmem");
  }
  return kNoLimit;
}

}  // namespace

int64_t free_memory() {
  const auto kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  int64_t least = kibibytes ? *kibibytes * 1024 : kNoLimit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controller, path; std::getline(groups, id, ':') &&
                                         std::getline(groups, controller, ':') &&
                                         std::getline(groups, path);) {
    if (!controller.empty() && controller != "memory") continue;
    fs::path group = fs::path("/sys/fs/cgroup") / controller;
    least = std::min(least, left_in_group(group));
    for (const fs::path& name : fs::path(path).relative_path()) {
      least = std::min(least, left_in_group(group /= name));
    }
  }
  return least;
}

}  // namespace tilecheck::conformance
