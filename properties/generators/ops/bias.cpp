#include "properties/generators/op_generator.h"
#include "properties/generators/sums.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

Step draw_add_bias(const Cell& cell, Builder& b) {
  const Encoding encoding{cell.types[0]};
  const Shape shape = b.shape(2);
  const Array bias = b.values(encoding, {shape[1]}, encoding);
  Array x = b.values(encoding, shape, encoding);
  const auto bias_at = [&, inner = row_major_strides(shape)[1]](int64_t i) {
    return double_at(bias, i / inner % shape[1]);
  };
  b.aim(x,
        {[&](int64_t i, double v) { return v + bias_at(i); },
         [&](int64_t i, double r) { return r - bias_at(i); }, true},
        encoding);
  Step step{cell.op,
            {{"out", b.output("out", encoding, shape)},
             {"x", b.input("x", x)},
             {"bias", b.input("bias", bias)}}};
  b.choose(step, kOverflowName);
  return step;
}

/// A long sum of hard values is nearly always NaN, or else its largest term. So these are mostly
/// finite, and often the last rows undo the first, all but a few terms.
Array hard_terms(Encoding encoding, const Shape& shape, Builder& b) {
  const Format& format = encoding.format();
  Array x = b.values(encoding, shape, encoding);
  if (b.plan().texture == Texture::uniform || b.draw().one_in(4)) return x;
  const int64_t row = shape[1] * row_major_strides(shape)[1];
  const bool cancel = b.draw().one_in(2);
  for (int64_t i = 0; i < x.size(); ++i) {
    if (!x.value(i).is_finite()) x.set(i, format.sign_bit());
    const int64_t mirror = (shape[0] - 1 - i / row) * row + i % row;
    if (cancel && mirror < i && b.draw().bulk().below(x.size()) >= shape[1])
      x.set(i, x.get(mirror) ^ format.sign_bit());
  }
  return x;
}

Step draw_bias_grad(const Cell& cell, Builder& b) {
  const Encoding encoding{cell.types[0]};
  const Shape shape = b.shape(2);
  Array x = b.wants_countable_terms()
                ? countable_terms(encoding, shape, b.full_shape(), 1, b.draw().bulk())
                : hard_terms(encoding, shape, b);
  if (!b.plan().stretched.empty() && !b.plan().support.limits.finite)
    add_special_terms(x, 1, b.draw().bulk());
  Step step{cell.op, {{"out", b.output("out", encoding, {shape[1]})}, {"x", b.input("x", x)}}};
  b.choose(step, kOverflowName);
  return step;
}

}  // namespace

Generators generate_bias() { return {{"add_bias", draw_add_bias}, {"bias_grad", draw_bias_grad}}; }

}  // namespace tilecheck::properties::steps
