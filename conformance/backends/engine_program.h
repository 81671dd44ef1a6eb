#pragma once

#include <tilecheck/engine.h>

#include <span>

#include "reference/programs/case.h"

namespace tilecheck::conformance {

engine::Format to_engine(reference::Encoding encoding);
reference::Encoding from_engine(engine::Format format);

/// A case's view, of `tensors` that go by position in the case. Throws engine::BuildError.
engine::Tensor engine_view(const reference::View& view, std::span<const engine::Tensor> tensors);

/// Gives a tensor a case's mapping. A linear one changes nothing, since variables start that way.
void map_tensor(engine::Graph& graph, const engine::Tensor& tensor,
                const reference::Mapping& mapping);

/// Appends a case's step to an engine program. `tensors` go by position in the case. Throws
/// engine::BuildError, and then appends nothing.
void append_step(engine::Program& program, const reference::Step& step,
                 std::span<const engine::Tensor> tensors);

/// The ops that the engine has, loops and `behaviour` aside.
std::vector<reference::Op> engine_ops();
/// Whether it has the op, or every op in the body.
bool engine_has(const reference::Step& step);

}  // namespace tilecheck::conformance
