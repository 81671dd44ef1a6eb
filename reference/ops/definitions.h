#pragma once

#include "reference/arithmetic.h"
#include "reference/op.h"
#include "reference/operands.h"

namespace tilecheck::reference::ops {

OpDefinition cast();
OpDefinition check_accuracy();
OpDefinition scaled_add();
OpDefinition histogram();
OpDefinition add();
OpDefinition subtract();
OpDefinition multiply();
OpDefinition divide();
OpDefinition clamp();
OpDefinition select();
OpDefinition fill();
OpDefinition copy();
OpDefinition variance_to_inv_std_dev();
OpDefinition inv_std_dev_to_variance();
OpDefinition add_bias();
OpDefinition bias_grad();
OpDefinition set_metadata();
OpDefinition repeat();
OpDefinition counted_loop();
OpDefinition behaviour();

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
