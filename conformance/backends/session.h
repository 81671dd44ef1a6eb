#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "conformance/backends/child_process.h"
#include "conformance/backends/prints.h"
#include "conformance/backends/protocol.h"
#include "properties/backend.h"

namespace tilecheck::conformance {

/// What came of sending a message.
struct Reply {
  /// Why there is no answer, after which the session is of no more use.
  std::optional<properties::Outcome> loss;
  Message answer;
  Strays strays;
  Prints prints;
  double seconds = 0;  // For which both sides were running.
};

/// One life of a program that speaks the protocol.
class Session {
 public:
  /// Throws std::system_error.
  Session(const std::vector<std::string>& words, const Descriptor& memory)
      : process_(words, memory) {}

  /// Waits for the program's hello, or for what it says in place of one. If it first asks for the
  /// signatures, it is given them.
  Reply greeting(double seconds);

  /// Sends the head and the parts, and waits for an answer, whose data overwrites the parts.
  Reply exchange(std::string_view head, std::span<const std::span<char>> parts, double seconds,
                 Prints earlier_prints = {});

  void dismiss();

 private:
  ChildProcess process_;
  MessageReader reader_;
};

/// The outcome of a message that the protocol does not allow.
properties::Outcome breach(const std::exception& error);

/// The outcome of a call that a signal to the job cut short.
properties::Outcome interruption();

}  // namespace tilecheck::conformance
