// The ops whose result is one of their inputs: clamp and select.
#include "properties/generators/op_generator.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

/// Kernels have paths of their own for ReLU, ReLU6, hard tanh and the like.
void use_common_bounds(Array& lo, Array& hi, Draw& draw) {
  const auto [low, high] = draw.pick<std::pair<const char*, const char*>>(
      {{"0", "inf"}, {"0", "6"}, {"0", "1"}, {"-1", "1"}, {"-inf", "0"}});
  lo.fill(code_near(Constant::parse(low).value, lo.encoding));
  hi.fill(code_near(Constant::parse(high).value, hi.encoding));
}

/// Noise, or the long runs of a causal or a padding mask.
Array draw_condition(const Shape& shape, Draw& draw) {
  Array condition = noise({Type::boolean}, shape, draw.bulk());
  if (condition.size() == 0 || draw.one_in(2)) return condition;
  const int64_t run = draw.log_uniform(condition.size());
  for (int64_t i = 0; i < condition.size(); ++i) condition.set(i, condition.get(i / run * run));
  return condition;
}

Step draw_clamp(const Cell& cell, Builder& b) {
  const Encoding encoding{cell.types[0]};
  const Shape shape = b.shape();
  const bool scalar_bounds = b.cycle(std::vector{false, true});
  Array x = b.values(encoding, shape, encoding);
  Array lo = b.values(encoding, scalar_bounds ? Shape{} : shape, encoding);
  Array hi = b.values(encoding, lo.shape, encoding);
  if (scalar_bounds && b.draw().one_in(2)) use_common_bounds(lo, hi, b.draw());

  Prng& prng = b.draw().bulk();
  for (int64_t i = 0; i < lo.size(); ++i) {
    const Bits low = lo.get(i);
    if (hi.value(i) < lo.value(i) && prng.below(8) != 0) {
      lo.set(i, hi.get(i));
      hi.set(i, low);
    }
  }
  // On a bound, beside it, or its negative, which for a zero compares equal.
  const std::array<Bits, 4> changes{0, 1, ~Bits{0}, encoding.format().sign_bit()};
  for (int64_t i = prng.below(4); i < x.size() && b.plan().texture != Texture::uniform; i += 4) {
    const Bits bound = (prng.below(2) == 0 ? lo : hi).get(scalar_bounds ? 0 : i);
    x.set(i, (bound + changes[prng.below(4)]) & encoding.format().mask());
  }
  return {cell.op,
          {{"out", b.output("out", encoding, shape)},
           {"x", b.broadcast_input("x", x)},
           {"lo", b.broadcast_input("lo", lo)},
           {"hi", b.broadcast_input("hi", hi)}}};
}

Step draw_select(const Cell& cell, Builder& b) {
  const Encoding encoding = b.encoding(cell.types[0]);
  const Shape shape = b.shape();
  const int form =
      b.cycle(std::vector{0, 0, 1, 2});  // All tensors, scalar values, a scalar condition.
  const Shape value_shape = form == 1 ? Shape{} : shape;
  return {cell.op,
          {{"out", b.output("out", encoding, shape)},
           {"x", b.broadcast_input("x", b.values(encoding, value_shape, encoding))},
           {"y", b.broadcast_input("y", b.values(encoding, value_shape, encoding))},
           {"condition", b.broadcast_input(
                             "condition", draw_condition(form == 2 ? Shape{} : shape, b.draw()))}}};
}

}  // namespace

Generators generate_select() { return {{"clamp", draw_clamp}, {"select", draw_select}}; }

}  // namespace tilecheck::properties::steps
