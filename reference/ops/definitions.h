#pragma once

#include "reference/oracle/arithmetic.h"
#include "reference/programs/operands.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference::ops {

#define TILECHECK_DECLARATION(name) OpDefinition name();
TILECHECK_ALL_OPS(TILECHECK_DECLARATION)
#undef TILECHECK_DECLARATION

/// The policies of every op that rounds to a float, after the op's own.
inline std::vector<std::string_view> with_rounding_policies(std::vector<std::string_view> own) {
  own.insert(own.end(),
             {"via", "rounding", "overflow", "flush_inputs", "flush_results", "tiny", "zero_sign"});
  return own;
}

/// The accuracy test, at the step's tolerance.
bool is_accurate(const Real& s, const Step& step);

/// How many times a counted loop runs its body. Throws Refusal.
uint64_t loop_turns(const Step& loop, const Real& limit);

}  // namespace tilecheck::reference::ops
