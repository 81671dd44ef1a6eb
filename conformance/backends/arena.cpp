#include "conformance/backends/arena.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "conformance/backends/protocol.h"
#include "conformance/system/free_memory.h"

namespace tilecheck::conformance {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;
constexpr size_t kSmallestWindow = kMebibyte;  // A whole number of pages on any machine.
constexpr size_t kWidestStep = 16 * kMebibyte;
constexpr size_t kLargestKept = 320 * kMebibyte;  // The cases of a default run fit in this.
constexpr size_t kRiskyGrowth = 64 * kMebibyte;
constexpr double kUsableShare = 0.9;  // Of free memory. The kernel under test needs some too.
constexpr int kPopulateWrite = 23;    // MADV_POPULATE_WRITE, which older headers lack.

size_t window_for(size_t bytes) {
  const size_t step = std::clamp(std::bit_ceil(bytes), kSmallestWindow, kWidestStep);
  return std::max((bytes + step - 1) / step * step, kSmallestWindow);
}

double gigabytes(auto bytes) { return static_cast<double>(bytes) / 1e9; }

}  // namespace

Arena::Arena(bool is_shareable) {
  // The file counts against `ulimit -f`, and passing that limit raises SIGXFSZ.
  rlimit limit{};
  if (!is_shareable || getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) {
    return;
  }
  const int number = memfd_create("tilecheck", MFD_CLOEXEC);
  if (number < 0) return;
  file_.adopt(number);
  if (ftruncate(file_.get(), kMostWindows * kSpacing) != 0) file_.reset();
}

Arena::~Arena() {
  for (const std::span<char> window : windows_) munmap(window.data(), window.size());
}

void Arena::fit(std::vector<size_t> bytes) {
  bytes.resize(std::max(bytes.size(), windows_.size()));
  size_t growth = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i == windows_.size()) resize(i, kSmallestWindow);
    bytes[i] = window_for(bytes[i]);
    if (windows_[i].size() > std::max(bytes[i], kLargestKept)) resize(i, bytes[i]);
    growth += bytes[i] - std::min(bytes[i], windows_[i].size());
  }
  if (growth == 0) return;

  // Linux grants more than it has, and kills whoever fills it. So jobs take turns to look at what
  // is free and to fill their share.
  static std::mutex turn;
  const std::lock_guard lock(turn);
  const bool is_risky = growth >= kRiskyGrowth;
  if (is_risky) {
    const double free = gigabytes(free_memory());
    if (gigabytes(growth) > kUsableShare * free) {
      throw OutOfMemory(
          fmt::format("it needs {:.1f} GB more, and {:.1f} GB are free", gigabytes(growth), free));
    }
  }
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (windows_[i].size() >= bytes[i]) continue;
    resize(i, bytes[i]);
    if (!is_risky) continue;
    madvise(windows_[i].data(), bytes[i], MADV_HUGEPAGE);
    madvise(windows_[i].data(), bytes[i], kPopulateWrite);
  }
}

void Arena::release() {
  for (size_t i = 0; i < windows_.size(); ++i) {
    if (windows_[i].size() > kSmallestWindow) resize(i, kSmallestWindow);
  }
}

void Arena::resize(size_t index, size_t bytes) {
  const auto offset = static_cast<off_t>(file_.is_open() ? index * kSpacing : 0);
  void* const start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
           file_.is_open() ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file_.get(), offset);
  if (start == MAP_FAILED) {
    throw OutOfMemory(fmt::format("the system refuses a buffer of {:.1f} GB", gigabytes(bytes)));
  }
  if (index == windows_.size()) windows_.emplace_back();
  const std::span<char> old = std::exchange(windows_[index], {static_cast<char*>(start), bytes});
  if (!old.empty()) munmap(old.data(), old.size());
  if (file_.is_open() && bytes < old.size()) {
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset + bytes,
              old.size() - bytes);
  }
}

}  // namespace tilecheck::conformance
