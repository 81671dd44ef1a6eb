#pragma once

#include <functional>
#include <string>

#include "properties/backend.h"

namespace tilecheck::conformance {

/// A case of one op on whole tensors, and what became of it elsewhere, earlier.
struct Answer {
  reference::Case single;
  properties::Outcome outcome;
  std::string source;  // The file that the result was read from.
};

/// Answers come one at a time, so that memory holds just one.
using AnswerSink = std::function<void(const Answer&)>;

/// The outcome of a case of one op whose output, a whole tensor, came out as `result`.
properties::Outcome outcome_with(const reference::Case& single,
                                 std::vector<reference::Array> results);

}  // namespace tilecheck::conformance
