#include "reference/programs/call.h"

#include "reference/errors.h"

namespace tilecheck::reference {

Behaviour Behaviour::within(const Step& step) const {
  Behaviour inner = *this;
  if (step.has("overflow")) {
    inner.overflow =
        static_cast<Overflow>(find_name("overflow", step.choice("overflow"), kOverflowNames));
  }
  if (step.op != Op::behaviour) return inner;
  if (step.has("trap_invalid")) inner.trap_invalid = step.flag("trap_invalid");
  if (step.has("trap_divide_by_zero")) inner.trap_divide_by_zero = step.flag("trap_divide_by_zero");
  if (step.has("trap_overflow")) inner.trap_overflow = step.flag("trap_overflow");
  if (step.has("rounding")) inner.stochastic = step.choice("rounding") == "stochastic";
  if (step.has("seed")) inner.seed = wrap(step.constant("seed"), Type::u64);
  return inner;
}

}  // namespace tilecheck::reference
