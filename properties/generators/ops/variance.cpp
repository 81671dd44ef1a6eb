#include <cmath>

#include "properties/generators/op_generator.h"
#include "properties/generators/scalars.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

Step draw_variance(const Cell& cell, Builder& b) {
  const Encoding from{cell.types[0]};
  const Encoding to{cell.types[1]};
  const bool tensor = b.uses(kTensorScalar);
  const Constant epsilon = draw_epsilon(b.draw());
  const double e = to_double(nearest(epsilon.value, Type::f32));
  const auto root = [e](int64_t /*i*/, double v) { return 1 / std::sqrt(v + e); };
  const auto square = [e](int64_t /*i*/, double s) { return 1 / (s * s) - e; };
  const bool to_root = cell.op == "variance_to_inv_std_dev";

  const Shape shape = b.shape();
  Array x = b.values(from, shape, to);
  Prng& prng = b.draw().bulk();
  const bool varied = b.plan().texture != Texture::uniform;
  for (int64_t i = 0; i < x.size() && varied; ++i) {
    if (prng.below(8) != 0) x.set(i, x.get(i) & from.format().magnitude_mask());
  }
  b.aim(x, to_root ? Relation{root, square} : Relation{square, root}, to);
  // Where the sum under the root, or the final difference, cancels.
  const Real pole = to_root ? -epsilon.value : reciprocal_root(abs(epsilon.value));
  for (int64_t i = prng.below(16); i < x.size() && b.plan().texture == Texture::hard; i += 16) {
    x.set(i, (to_float(pole, from).bits + prng.below(9) - 4) & from.format().mask());
  }

  Step step{cell.op,
            {{"out", b.output("out", to, shape)},
             {"x", b.broadcast_input("x", x)},
             {"epsilon", epsilon}}};
  if (tensor) {
    const Type type = b.draw().pick({from.type, Type::f32, Type::f16, Type::bf16});
    const bool fits = !b.plan().sample && nearest(epsilon.value, type).is_finite();
    step.arguments["epsilon"] = b.scalar_tensor("epsilon", fits ? type : Type::f32, epsilon.value);
  }
  b.choose(step, kOverflowName);
  return step;
}

}  // namespace

Generators generate_variance() {
  return {{"variance_to_inv_std_dev", draw_variance}, {"inv_std_dev_to_variance", draw_variance}};
}

}  // namespace tilecheck::properties::steps
