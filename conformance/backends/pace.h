#pragma once

#include <cstddef>

namespace tilecheck::conformance {

/// How long to wait for a kernel, given how fast it has been. One that works element by element
/// in Python, or sits behind a slow link, must not be said to hang on its first large case.
class Pace {
 public:
  void record(size_t bytes, double seconds) {
    if (bytes < kTellingBytes) return;
    bytes_ += static_cast<double>(bytes);
    seconds_ += seconds;
  }

  /// In seconds.
  double allowance(size_t bytes, double timeout) const {
    const auto size = static_cast<double>(bytes);
    const double predicted = bytes_ > 0 ? size * seconds_ / bytes_ : 0;
    return timeout * (1 + size / kBytesPerTimeout) + kMargin * predicted;
  }

 private:
  static constexpr size_t kTellingBytes = 1 << 14;  // A smaller call's time is mostly overhead.
  static constexpr double kBytesPerTimeout = 1 << 24;
  static constexpr double kMargin = 10;

  double bytes_ = 0;
  double seconds_ = 0;
};

}  // namespace tilecheck::conformance
