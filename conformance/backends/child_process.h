#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/backends/descriptor.h"

namespace tilecheck::conformance {

/// A program that runs in a process group of its own, on pipes. The whole group is killed when
/// this is destroyed, and also when this process ends in any way.
class ChildProcess {
 public:
  /// Looks the first word up in PATH, and offers the program the file `memory`, if that is open.
  /// Throws std::system_error.
  ChildProcess(const std::vector<std::string>& command, const Descriptor& memory);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// The views last until the next `pump`.
  struct Traffic {
    std::string_view output;
    std::string_view errors;
    std::optional<int> wait_status;  // Once it has ended and all that it wrote has been given.
    bool wants_terminal = false;     // It has been stopped for using one from the background.
  };

  /// Waits a moment for the pipes, and moves what they allow: the parts of `unsent`, in order,
  /// lose what was written from their fronts.
  Traffic pump(std::span<std::string_view> unsent);

  /// Whether any process of the group is suspended. It is too slow to ask on every call.
  bool is_stopped() const;

  /// Closes its input, and gives it up to `patience` to end by itself.
  void dismiss(std::chrono::milliseconds patience);

 private:
  struct Pipe {
    Pipe();
    Descriptor from;
    Descriptor to;
  };

  static std::string_view drain(Descriptor& source, std::vector<char>& buffer);
  bool send(std::span<std::string_view> unsent);
  bool has_ended();
  bool wants_terminal() const;
  void kill_group();

  Pipe lifeline_;
  Pipe input_;
  Pipe output_;
  Pipe errors_;
  pid_t keeper_ = 0;
  pid_t child_ = 0;
  std::optional<int> wait_status_;
  std::vector<char> output_buffer_;
  std::vector<char> errors_buffer_;
};

}  // namespace tilecheck::conformance
