#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

#include "reference/programs/case.h"

namespace tilecheck::conformance {

/// How long to wait for a backend, given how fast it has been. One that works element by element
/// in Python, or sits behind a slow link, must not be said to hang on its first large case; nor
/// must one that stops to compile, which it may do on any call.
class Pace {
 public:
  explicit Pace(double timeout) : timeout_(timeout) {}

  void record(reference::Op op, size_t bytes, double seconds) {
    slowest_ = std::max(slowest_, seconds);
    if (bytes < kTellingBytes) return;
    work_[op].bytes += static_cast<double>(bytes);
    work_[op].seconds += seconds;
  }

  /// Shrinking repeats a hang, so from now on only compiling that has been seen is waited for.
  void record_hang() { has_hung_ = true; }

  /// In seconds.
  double allowance(reference::Op op, size_t bytes) const {
    const auto size = static_cast<double>(bytes);
    const auto known = work_.find(op);
    const double for_size = known == work_.end()
                                ? timeout_ * size / kBytesPerTimeoutAtFirst
                                : timeout_ * size / kBytesPerTimeout +
                                      kMargin * size * known->second.seconds / known->second.bytes;
    const double to_compile = std::min(kTimeoutsToCompile * timeout_, kMostSecondsToCompile);
    return timeout_ + for_size +
           (has_hung_ ? std::min(to_compile, kMarginToCompile * slowest_) : to_compile);
  }

 private:
  static constexpr size_t kTellingBytes = 1 << 14;  // A smaller call's time is mostly overhead.
  static constexpr double kBytesPerTimeoutAtFirst = 1 << 24;
  static constexpr double kBytesPerTimeout = 1 << 28;
  static constexpr double kMargin = 10;
  static constexpr double kTimeoutsToCompile = 11;  // With the default timeout, a minute in all.
  static constexpr double kMostSecondsToCompile = 55;
  static constexpr double kMarginToCompile = 3;

  struct Work {
    double bytes = 0;
    double seconds = 0;
  };

  double timeout_;
  double slowest_ = 0;
  bool has_hung_ = false;
  std::map<reference::Op, Work> work_;
};

}  // namespace tilecheck::conformance
