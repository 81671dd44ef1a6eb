#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <thread>

namespace tilecheck::conformance {

/// From now on SIGINT, SIGTERM and SIGHUP are only noted, though SIGHUP stays ignored under nohup.
/// A second SIGINT ends the process. Output that nobody reads is an error, and raises no SIGPIPE.
void catch_interrupts();
bool is_interrupted();

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// While it lives, keeps one line of standard error up to date, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::function<std::string()> line);

 private:
  std::jthread painter_;
};

void print(std::string_view text);

}  // namespace tilecheck::conformance
