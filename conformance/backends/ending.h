#pragma once

#include <string>

namespace tilecheck::conformance {

/// How a process ended, as a clause: "crashes with SIGSEGV".
std::string ending_text(int wait_status);

/// Whether it died of a signal that comes from its own instructions, and not from outside.
bool is_own_fault(int wait_status);

}  // namespace tilecheck::conformance
