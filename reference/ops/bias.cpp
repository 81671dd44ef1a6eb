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
    return m.store(m.read(x, i) + m.read(bias, i / inner % x.shape[1]), i);
  };
}

/// Allows what summing n terms at a precision can give in any order: each of the n - 1 additions
/// is off by at most one unit in the last place of the sum of magnitudes, or by a flushed
/// subnormal.
void allow_any_order(const Real& sum, const Real& magnitudes, int64_t n, const Format& format,
                     Arithmetic& m) {
  Latitude& latitude = m.latitude();
  if (!(magnitudes < Real::power_of_two(format.max_exponent()))) {
    latitude.anything = true;  // Some order may overflow.
    return;
  }
  Real each = magnitudes * Real::power_of_two(-format.fraction_bits);
  if (m.model().flush_results != Flush::none)
    each = each + Real::power_of_two(format_of(Type::f32).min_exponent());
  const Real error = Real::of(n - 1) * each;
  latitude.interval = {sum - error, sum + error};
}

Element bind_bias_grad(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  return [&m, &x, inner = row_major_strides(x.shape)[1]](int64_t channel) {
    const bool any_order = m.model().sum_order == Model::SumOrder::any;
    const Precision steps = any_order ? Precision::exact : m.model().steps;
    const int64_t n = x.size() / x.shape[1];
    Real sum = Real::zero(n > 0);
    Real finite_magnitudes;
    for (int64_t k = 0; k < n; ++k) {
      const Real term = m.read(x, (k / inner * x.shape[1] + channel) * inner + k % inner);
      sum = m.round(sum + term, steps, "running sum");
      if (any_order && term.is_finite()) finite_magnitudes = finite_magnitudes + abs(term);
    }
    const Bits code = m.store(sum, channel);
    if (any_order && n > 1 && !sum.is_nan()) {
      const Type type = m.type_of(m.model().steps).value_or(Type::f32);
      allow_any_order(sum, finite_magnitudes, n, format_of(type), m);
    }
    return code;
  };
}

}  // namespace

OpDefinition add_bias() {
  return {.name = "add_bias",
          .parameters = {{"x", Role::element},
                         {"bias", Role::whole},
                         {"out", Role::output},
                         overflow_parameter()},
          .typed = {"x"},
          .policies = with_rounding_policies({}),
          .validate = validate_add_bias,
          .bind = bind_add_bias,
          .can_trap = true};
}

OpDefinition bias_grad() {
  return {.name = "bias_grad",
          .parameters = {{"x", Role::whole}, {"out", Role::output}, overflow_parameter()},
          .typed = {"x"},
          .policies = with_rounding_policies({"steps", "sum_order"}),
          .validate = validate_bias_grad,
          .bind = bind_bias_grad,
          .can_trap = true};
}

}  // namespace tilecheck::reference::ops
