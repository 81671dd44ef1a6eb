// Finding the first element that raises a floating-point trap.
#pragma once

#include <limits>

#include "runtime/op_planner.h"

namespace tilecheck::engine {

// A thread's partial result.
struct FirstTrap {
  int64_t index = std::numeric_limits<int64_t>::max();
  uint8_t kind = 0;  // A TrapKind, or 0 if there was none.
};

// Adds stages that keep a FirstTrap up to date. `result` is about to be converted to `out`.
void emit_trap_check(Chain& chain, uint8_t enabled, Format out, Value result,
                     const TrapOperands& operands, Value indices);

[[noreturn]] void raise_trap(const Op& op, const FirstTrap& trap);

}  // namespace tilecheck::engine
