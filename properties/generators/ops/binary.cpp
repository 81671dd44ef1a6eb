#include "properties/generators/op_generator.h"
#include "properties/generators/scalars.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

Relation relation_of(Op op, const Array& xs) {
  const auto x = [&xs](int64_t i) { return double_at(xs, xs.shape.empty() ? 0 : i); };
  if (op == "multiply")
    return {[=](int64_t i, double y) { return x(i) * y; },
            [=](int64_t i, double r) { return r / x(i); }};
  if (op == "divide")
    return {[=](int64_t i, double y) { return x(i) / y; },
            [=](int64_t i, double r) { return x(i) / r; }};
  const double sign = op == "add" ? 1 : -1;
  return {[=](int64_t i, double y) { return x(i) + sign * y; },
          [=](int64_t i, double r) { return sign * (r - x(i)); }, true};
}

Step mixed_multiply(const Cell& cell, Builder& b) {
  const Encoding half{Type::f16};
  const bool scalar_first = cell.types[0] == Type::f32;
  const Real scalar = draw_float_scale(b.draw()).value;
  const Shape shape = b.shape();
  Step step{cell.op, {{"out", b.output("out", half, shape)}}};
  step.arguments[scalar_first ? "y" : "x"] = b.broadcast_input("half", b.values(half, shape, half));
  step.arguments[scalar_first ? "x" : "y"] = b.scalar_tensor("scalar", Type::f32, scalar);
  b.choose(step, kOverflowName);
  b.choose_tolerance(step, scalar);
  return step;
}

Step draw_binary(const Cell& cell, Builder& b) {
  if (cell.types[0] != cell.types[1]) return mixed_multiply(cell, b);
  const Encoding encoding{cell.types[0]};
  const Shape shape = b.shape();
  const int form = b.cycle(std::vector{0, 0, 1, 0, 2});  // Two tensors, a scalar y, a scalar x.
  Array x = b.values(encoding, form == 2 ? Shape{} : shape, encoding);
  Array y = b.values(encoding, form == 1 ? Shape{} : shape, encoding);
  if (form != 1) b.aim(y, relation_of(cell.op, x), encoding);
  // Kernels have paths of their own for the scalars that people write most.
  if (form != 0 && b.draw().one_in(3)) {
    const Constant common = Constant::parse(b.draw().pick({"0", "1", "-1", "2", "0.5"}));
    (form == 1 ? y : x).fill(code_near(common.value, encoding));
  }
  Step step{cell.op,
            {{"out", b.output("out", encoding, shape)},
             {"x", b.broadcast_input("x", x)},
             {"y", b.broadcast_input("y", y)}}};
  b.choose(step, kOverflowName);
  return step;
}

}  // namespace

Generators generate_binary() {
  return {{"add", draw_binary},
          {"subtract", draw_binary},
          {"multiply", draw_binary},
          {"divide", draw_binary}};
}

}  // namespace tilecheck::properties::steps
