// add_bias and bias_grad.
#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_channels(const Operands& operands, std::string_view vector) {
  operands.require(is_arithmetic(operands.type("x")), "bias.type", "x", "f32, f16 or bf16");
  operands.require_same_type("bias.type", {vector, "out"}, "x");
  const Shape& shape = operands.shape("x");
  operands.require(shape.size() >= 2, "bias.shape", "x", "rank 2 or more");
  operands.require(operands.shape(vector) == Shape{shape[1]}, "bias.shape", vector,
                   "a vector as long as axis 1 of x");
}

void validate_add_bias(const Operands& operands) {
  validate_channels(operands, "bias");
  operands.require_same_shape("bias.shape", "out", "x");
}

void validate_bias_grad(const Operands& operands) { validate_channels(operands, "out"); }

Element bind_add_bias(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  return [&m, &x, &bias = call.input("bias"), inner = row_major_strides(x.shape)[1]](int64_t i) {
    return m.read(x, i) + m.read(bias, i / inner % x.shape[1]);
  };
}

Shape without_channels(Shape shape) {
  shape.erase(shape.begin() + 1);
  return shape;
}

Element bind_bias_grad(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  return [&m, &x, full = call.full_shape("x"),
          inner = row_major_strides(x.shape)[1]](int64_t channel) {
    Addends addends{{}, without_channels(x.shape), without_channels(full)};
    const int64_t n = x.size() / x.shape[1];
    addends.terms.reserve(n);
    for (int64_t k = 0; k < n; ++k)
      addends.terms.push_back(m.read(x, (k / inner * x.shape[1] + channel) * inner + k % inner));
    return sum_of(addends, m);
  };
}

}  // namespace

Definitions define_bias() {
  const std::vector<std::string_view> batched{"batch", "channel", kMoreAxes};
  return {
      {.name = "add_bias",
       .parameters = {tensor("x", Role::element, batched), tensor("bias", Role::whole, {"channel"}),
                      tensor("out", Role::output, batched), overflow_parameter()},
       .typed = {"x"},
       .combinations = repeated(types_where(is_arithmetic)),
       .group = "channel",
       .policies = with_storing(),
       .bind = bind_add_bias,
       .validate = validate_add_bias,
       .rules = {"bias.type", "bias.shape"},
       .can_trap = true,
       .counts_repeats = true},
      {.name = "bias_grad",
       .parameters = {tensor("x", Role::whole, batched), tensor("out", Role::output, {"channel"}),
                      overflow_parameter()},
       .typed = {"x"},
       .combinations = repeated(types_where(is_arithmetic)),
       .group = "channel",
       .policies = with_storing({&kRunningSum, &kSumOrder}),
       .bind = bind_bias_grad,
       .validate = validate_bias_grad,
       .rules = {"bias.type", "bias.shape"},
       .can_trap = true,
       .counts_repeats = true}};
}

}  // namespace tilecheck::reference::ops
