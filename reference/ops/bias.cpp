// add_bias and bias_grad.
#include "reference/ops/definitions.h"
#include "reference/oracle/summation.h"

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
    return m.store(m.read(x, i) + m.read(bias, i / inner % x.shape[1]), i);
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
    return m.store(sum_of(addends, m), channel);
  };
}

Parameter batched(std::string_view name, Role role) {
  return {.name = name, .role = role, .axes = {"batch", "channel", "..."}};
}

Parameter per_channel(std::string_view name, Role role) {
  return {.name = name, .role = role, .axes = {"channel"}};
}

}  // namespace

OpDefinition add_bias() {
  return {.name = "add_bias",
          .parameters = {batched("x", Role::element), per_channel("bias", Role::whole),
                         batched("out", Role::output), overflow_parameter()},
          .typed = {"x"},
          .policies = with_rounding_policies({}),
          .validate = validate_add_bias,
          .bind = bind_add_bias,
          .can_trap = true};
}

OpDefinition bias_grad() {
  return {.name = "bias_grad",
          .parameters = {batched("x", Role::whole), per_channel("out", Role::output),
                         overflow_parameter()},
          .typed = {"x"},
          .policies = with_rounding_policies({"steps", "sum_order"}),
          .validate = validate_bias_grad,
          .bind = bind_bias_grad,
          .can_trap = true};
}

}  // namespace tilecheck::reference::ops
