// variance_to_inv_std_dev and inv_std_dev_to_variance.
#include "reference/numbers/number_text.h"
#include "reference/ops/definitions.h"
#include "reference/programs/refusal.h"

namespace tilecheck::reference::ops {
namespace {

Real finite_epsilon(const Real& given) {
  Real epsilon = nearest(given, Type::f32);
  if (!epsilon.is_finite()) {
    throw Refusal("epsilon.finite", "epsilon", "a finite f32", number_text(given));
  }
  return epsilon;
}

void validate_variance(const Operands& operands) {
  for (const char* name : {"x", "out"}) {
    operands.require(is_arithmetic(operands.type(name)), "elementwise.type", name,
                     "f32, f16 or bf16");
  }
  operands.require_broadcast({"x"});
  if (operands.step().is_tensor("epsilon")) {
    operands.require(is_arithmetic(operands.type("epsilon")) && operands.size("epsilon") == 1,
                     "epsilon.operand", "epsilon", "one f32, f16 or bf16");
  } else {
    finite_epsilon(operands.step().constant("epsilon"));
  }
}

Real inv_std_dev(const Real& x, const Real& epsilon, Arithmetic& m) {
  const Precision steps = m.model().steps;
  const Real sum = m.round(x + epsilon, steps, "x + epsilon");
  // Computed in steps, 1 / sqrt(-0) is IEEE's -inf.
  if (sum.is_zero()) return Real::infinity(sum.negative && m.type_of(steps));
  if (m.model().root == Model::Root::then_divide) {
    return Real::of(1) /
           m.round(square_root(sum), m.type_of(steps) ? steps : Precision::f32, "root");
  }
  Real root = reciprocal_root(sum);
  if (m.model().root == Model::Root::estimate && root.is_finite()) {
    const Real error = root * Real::power_of_two(-22);
    m.latitude().interval = {root - error, root + error};
  }
  return root;
}

Real variance(const Real& x, const Real& epsilon, Arithmetic& m) {
  const Precision steps = m.model().steps;
  const Real square = x * x;
  if (m.type_of(steps) || !square.is_finite() || square.is_zero()) {
    return m.round(Real::of(1) / m.round(square, steps, "x*x"), steps, "1/(x*x)") - epsilon;
  }
  // As one quotient, since a difference of an inexact quotient would round twice.
  return (Real::of(1) - epsilon * square) / square;
}

template <Real (*Convert)(const Real&, const Real&, Arithmetic&)>
Element bind_variance(const Call& call, Arithmetic& m) {
  const Real given = m.operand(finite_epsilon(call.scalar("epsilon")), {Type::f32});
  return [&m, &x = call.input("x"), epsilon = m.round(given, m.model().b, "epsilon")](int64_t i) {
    return m.store(Convert(m.read(x, i), epsilon, m), i);
  };
}

OpDefinition conversion(std::string_view name, Element (*bind_elements)(const Call&, Arithmetic&),
                        std::vector<std::string_view> policies) {
  return {.name = name,
          .parameters = {{"x", Role::element},
                         {"epsilon", Role::scalar},
                         {"out", Role::output},
                         overflow_parameter()},
          .typed = {"x", "out"},
          .policies = with_rounding_policies(std::move(policies)),
          .validate = validate_variance,
          .bind = bind_elements,
          .can_trap = true};
}

}  // namespace

OpDefinition variance_to_inv_std_dev() {
  return conversion("variance_to_inv_std_dev", bind_variance<inv_std_dev>, {"b", "steps", "root"});
}

OpDefinition inv_std_dev_to_variance() {
  return conversion("inv_std_dev_to_variance", bind_variance<variance>, {"b", "steps"});
}

}  // namespace tilecheck::reference::ops
