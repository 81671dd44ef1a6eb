#pragma once

#include <string_view>

#include "properties/backend.h"

namespace tilecheck::conformance {

/// The outcome of a case for which there is too little memory.
properties::Outcome shortage(std::string_view detail);

/// A stretched case may be too large for the machine, which is no fault of the kernel. Gives a
/// shortage if the outcome tells of one, and otherwise the outcome.
properties::Outcome excusing_shortage(const reference::Case& program, properties::Outcome outcome);

}  // namespace tilecheck::conformance
