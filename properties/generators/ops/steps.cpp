#include "properties/generators/ops/steps.h"

namespace tilecheck::properties {

Step draw_step(const Cell& cell, Builder& builder) {
  // clang-format off
  switch (cell.op) {
    case Op::cast: return steps::cast(cell, builder);
    case Op::check_accuracy: return steps::check_accuracy(cell, builder);
    case Op::scaled_add: return steps::scaled_add(cell, builder);
    case Op::histogram: return steps::histogram(cell, builder);
    case Op::add: case Op::subtract: case Op::multiply: case Op::divide: return steps::binary(cell, builder);
    case Op::clamp: return steps::clamp(cell, builder);
    case Op::select: return steps::select(cell, builder);
    case Op::fill: return steps::fill(cell, builder);
    case Op::copy: return steps::copy(cell, builder);
    case Op::variance_to_inv_std_dev: case Op::inv_std_dev_to_variance: return steps::variance(cell, builder);
    case Op::add_bias: return steps::add_bias(cell, builder);
    case Op::bias_grad: return steps::bias_grad(cell, builder);
    case Op::set_metadata: case Op::repeat: case Op::counted_loop: case Op::behaviour: break;
  }
  // clang-format on
  throw std::invalid_argument(cell.text() + " has no cells");
}

}  // namespace tilecheck::properties
