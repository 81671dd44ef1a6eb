// The ops that convert or test one value: cast, fill and check_accuracy.
#include "properties/generators/op_generator.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

Step draw_cast(const Cell& cell, Builder& b) {
  const Encoding from = b.encoding(cell.types[0]);
  const Encoding to = b.encoding(cell.types[1]);
  const Shape shape = b.shape();
  Step step{cell.op,
            {{"out", b.output("out", to, shape)}, {"x", b.input("x", b.values(from, shape, to))}}};
  b.choose(step, kOverflowName);
  return step;
}

Step draw_fill(const Cell& cell, Builder& b) {
  const Encoding to = b.encoding(cell.types[0]);
  Encoding from = to;
  if (is_float(to.type))
    from = {b.draw().pick({Type::f64, Type::f64, Type::f64, Type::f32, Type::i64})};
  // What an f64 holds, since that is how most kernels are handed the value.
  Real value = decode(ValueSource(from, to).hard(b.draw().bulk()), from);
  if (is_float(to.type)) value = nearest(value, Type::f64);
  const Shape shape = b.shape();
  Step step{cell.op, {{"out", b.output("out", to, shape)}, {"value", Constant::of(value)}}};
  b.choose(step, kOverflowName);
  return step;
}

Step draw_check_accuracy(const Cell& cell, Builder& b) {
  const Shape shape = b.shape();
  Array x = b.values({Type::f32}, shape, {Type::f16});
  Prng& prng = b.draw().bulk();
  for (int64_t i = 0; i < x.size() && b.plan().texture != Texture::uniform; i += 2) {
    const Bits on_an_f16 = x.get(i) & ~Bits{0x1fff};
    x.set(i, (on_an_f16 + prng.below(41) - 20) & format_of(Type::f32).mask());
  }
  Step step{cell.op, {{"out", b.output("out", {Type::boolean}, shape)}, {"x", b.input("x", x)}}};
  b.choose_tolerance(step, x.size() > 0 ? x.value(0) : Real());
  return step;
}

int interest_of_cast(const Cell& cell) {
  const Type from = cell.types[0];
  const Type to = cell.types[1];
  const bool narrows = is_arithmetic(to) ? from == Type::f64 || is_arithmetic(from)
                                         : is_scalable(to) && from == Type::f32;
  if (narrows && from != to) return 10;
  const bool touches_arithmetic = is_arithmetic(from) || is_arithmetic(to);
  const auto is_for_models = [](Type t) { return is_arithmetic(t) || is_scalable(t); };
  if (touches_arithmetic && is_for_models(from) && is_for_models(to)) return 4;
  return touches_arithmetic || from == Type::f64 ? 2 : 1;
}

}  // namespace

Generators generate_cast() {
  return {{"cast", draw_cast, interest_of_cast},
          {"fill", draw_fill},
          {"check_accuracy", draw_check_accuracy, [](const Cell& /*cell*/) { return 8; }}};
}

}  // namespace tilecheck::properties::steps
