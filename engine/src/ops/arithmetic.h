// Addition, for the op that shares it.
#pragma once

#include "kernels/kernels.h"
#include "ops/op.h"

namespace tilecheck::engine {

// Checks no rule. The operands have one number type.
Op arithmetic_op(std::string_view name, Arithmetic arithmetic, const Operand& x, const Operand& y,
                 const Tensor& out, OwnOverflow overflow);

}  // namespace tilecheck::engine
