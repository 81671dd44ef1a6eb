#pragma once

#include <tilecheck/engine.h>

#include <span>

#include "reference/programs/case.h"

namespace tilecheck::conformance {

engine::Format to_engine(reference::Encoding encoding);
reference::Encoding from_engine(engine::Format format);

/// Appends a case's step to an engine program. `tensors` go by position in the case. Throws
/// engine::BuildError, and then appends nothing.
void append_step(engine::Program& program, const reference::Step& step,
                 std::span<const engine::Tensor> tensors);

}  // namespace tilecheck::conformance
