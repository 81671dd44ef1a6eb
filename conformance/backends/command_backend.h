#pragma once

#include <memory>
#include <string>
#include <vector>

#include "properties/backend.h"

namespace tilecheck::conformance {

/// A program that speaks the protocol of docs/protocol.md.
struct BackendCommand {
  std::vector<std::string> words;
  std::string label;   // Names it in errors, and in reports unless it gives a name.
  double timeout = 5;  // Seconds for one call of ordinary size, once it is compiled.
  bool shows_startup_prints = true;
};

/// Starts the program, and starts it again after a crash or a hang. Throws StartError, or
/// InputError if the program refuses what the user gave it.
std::unique_ptr<properties::Backend> make_command_backend(const BackendCommand& command);

}  // namespace tilecheck::conformance
