#include "ops/op.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {

void cast(Steps& steps, const Tensor& x, const Tensor& out, OwnOverflow overflow) {
  Rule{"cast.shape", "cast"}.shape("out", out, x.shape());
  const auto plan = [](OpPlanner& planner) {
    if (planner.is_plain()) return planner.store(planner.input(0));
    const Value value = planner.chain().widen(planner.input(0));
    planner.round(value, {value, value});
  };
  // f64 has room for every value.
  const bool can_trap =
      is_float(out.type()) ? out.type() != Type::f64 : is_float(x.type()) && is_integer(out.type());
  append(steps, {.name = "cast",
                 .shape = x.shape(),
                 .operands = {{"x", x}, {"out", out, Access::write}},
                 .plan = plan,
                 .overflow = overflow,
                 .can_trap = can_trap,
                 .can_round_stochastically = is_narrow_float(out.type())});
}

}  // namespace tilecheck::engine
