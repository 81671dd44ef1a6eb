#include "conformance/runs/affordability.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "conformance/system/console.h"
#include "conformance/system/free_memory.h"
#include "properties/campaign/campaign.h"
#include "properties/generators/generate.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

// The sizes at which a kernel is timed. The second is for one whose time at the first may be mostly
// the cost of reaching it.
constexpr std::array<int64_t, 2> kTimedSizes{1 << 16, 1 << 20};
constexpr double kLongestTiming = 4;  // In seconds.
constexpr double kUsableShareOfMemory = 0.9;

/// The tensors, and a second output for a kernel that returns its result.
double needed_bytes(const Case& single) {
  const auto bytes_in = [](const Tensor& tensor) {
    return static_cast<double>(tensor.full_size() * tensor.array.width());
  };
  const Step& step = single.program.front();
  double bytes = 0;
  for (const Tensor& tensor : single.tensors) bytes += bytes_in(tensor);
  for (const std::string_view name : definition_of(step.op).results)
    bytes += bytes_in(single.tensors[step.view(name).tensor]);
  return bytes;
}

}  // namespace

/// The quicker of two calls, since the first may include compiling.
double Affordability::seconds_for(const Cell& cell, const CellSupport& support, int64_t size,
                                  Backend& backend, const Contract& contract) {
  const Case single = sized_case(cell, support, size);
  double seconds = INFINITY;
  for (int call = 0; call < 2; ++call) {
    const Stopwatch stopwatch;
    const Verdict verdict = check(single, backend, contract);
    seconds = std::min(seconds, stopwatch.seconds());
    if (!verdict.failed()) continue;
    const std::lock_guard lock(mutex_);
    failed_.try_emplace({cell, size}, FailedQuestion{{single}, verdict});
    if (verdict.hung) return 0;  // A hang says nothing of its pace.
  }
  return seconds * static_cast<double>(size) / static_cast<double>(size_of_case(single));
}

std::vector<FailedQuestion> Affordability::take_failures() {
  const std::lock_guard lock(mutex_);
  std::vector<FailedQuestion> failed;
  for (auto& entry : std::exchange(failed_, {})) failed.push_back(std::move(entry.second));
  return failed;
}

std::optional<Verdict> Affordability::objection(const Case& single, const CellSupport& support,
                                                double most_seconds, Backend& backend,
                                                const Contract& contract) {
  const int64_t size = size_of_case(single);
  if (size <= 2 * kTimedSizes.front()) return std::nullopt;
  if (size > kTimedSizes.back() &&
      needed_bytes(single) > kUsableShareOfMemory * static_cast<double>(free_memory()))
    return Verdict{.status = Verdict::Status::unjudged,
                   .reason = "too large for this machine's memory"};

  const Cell cell = cell_of(single);
  double per_element = 0;
  for (const int64_t timed : kTimedSizes) {
    if (per_element * static_cast<double>(timed) > kLongestTiming) break;
    std::unique_lock lock(mutex_);
    if (!seconds_.contains({cell, timed})) {
      lock.unlock();
      const double seconds = seconds_for(cell, support, timed, backend, contract);
      lock.lock();
      seconds_.emplace(std::pair(cell, timed), seconds);
    }
    per_element = seconds_.at({cell, timed}) / static_cast<double>(timed);
    if (per_element * static_cast<double>(size) <= most_seconds) return std::nullopt;
  }
  return Verdict{.status = Verdict::Status::unjudged,
                 .reason = "too large for a kernel of this speed"};
}

}  // namespace tilecheck::conformance
