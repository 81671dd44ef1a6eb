#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tilecheck::conformance {

/// An open file that no child inherits unless it is given it.
class Descriptor {
 public:
  /// Numbers below this one are left free, for a child's streams and for one of ours that is
  /// closed.
  static constexpr int kLowest = 10;

  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  /// Takes an open file over, under another number. Throws std::system_error.
  void adopt(int number) {
    reset();
    number_ = fcntl(number, F_DUPFD_CLOEXEC, kLowest);
    const int error = errno;
    close(number);
    if (!is_open()) throw std::system_error(error, std::generic_category(), "dup");
  }

  void reset() {
    if (is_open()) close(number_);
    number_ = -1;
  }

 private:
  int number_ = -1;
};

}  // namespace tilecheck::conformance
