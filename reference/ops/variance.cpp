// variance_to_inv_std_dev and inv_std_dev_to_variance.
#include "reference/numbers/number_text.h"
#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

constexpr int kBitsOfAnEstimate = 22;
constexpr auto kRoots = std::to_array<PolicyValue>(
    {{"reciprocal", "the reciprocal root is one step"},
     {"then_divide", "the root is rounded before it is inverted"},
     {"estimate", "the reciprocal root is an estimate, good to 22 bits", true}});

constexpr Policy kEpsilon{
    .name = "b", .subject = "epsilon", .matters = scalar_matters, .phrase = scalar_phrase};
constexpr Policy kEachStep{.name = "steps", .subject = "each step", .label = "a step"};
constexpr Policy kRoot{.name = "root", .values = kRoots, .is_step = true};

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

Bounded inv_std_dev(const Real& x, const Real& epsilon, Arithmetic& m) {
  const Real sum = m.at(kEachStep, x + epsilon);
  const bool in_steps = m.type_at(kEachStep).has_value();
  // Computed in steps, 1 / sqrt(-0) is IEEE's -inf.
  if (sum.is_zero()) return {Real::infinity(sum.negative && in_steps)};
  if (m.does(kRoot["then_divide"])) {
    const Route route = in_steps ? m.route_at(kEachStep) : Route{.last = Type::f32};
    return {Real::of(1) / m.round_through(route, square_root(sum), "root")};
  }
  Bounded root{reciprocal_root(sum)};
  if (m.does(kRoot["estimate"]) && root.value.is_finite()) {
    const Real error = root.value * Real::power_of_two(-kBitsOfAnEstimate);
    root.allowed.interval = {root.value - error, root.value + error};
  }
  return root;
}

Real variance(const Real& x, const Real& epsilon, Arithmetic& m) {
  const Real square = x * x;
  if (m.type_at(kEachStep) || !square.is_finite() || square.is_zero())
    return m.at(kEachStep, Real::of(1) / m.at(kEachStep, square)) - epsilon;
  // As one quotient, since a difference of an inexact quotient would round twice.
  return (Real::of(1) - epsilon * square) / square;
}

template <auto Convert>
Element bind_variance(const Call& call, Arithmetic& m) {
  const Real epsilon = m.scalar(kEpsilon, finite_epsilon(call.scalar("epsilon")));
  return
      [&m, &x = call.input("x"), epsilon](int64_t i) { return Convert(m.read(x, i), epsilon, m); };
}

OpDefinition conversion(std::string_view name, Element (*bind_elements)(const Call&, Arithmetic&),
                        std::vector<const Policy*> policies) {
  return {.name = name,
          .parameters = {{"x", Role::element},
                         {"epsilon", Role::scalar},
                         {"out", Role::output},
                         overflow_parameter()},
          .typed = {"x", "out"},
          .combinations = pairs(types_where(is_arithmetic), types_where(is_arithmetic)),
          .policies = with_storing(std::move(policies)),
          .bind = bind_elements,
          .validate = validate_variance,
          .rules = {"elementwise.type", "elementwise.shape", "epsilon.operand", "epsilon.finite"},
          .can_trap = true};
}

}  // namespace

Definitions define_variance() {
  return {conversion("variance_to_inv_std_dev", bind_variance<inv_std_dev>,
                     {&kEpsilon, &kEachStep, &kRoot}),
          conversion("inv_std_dev_to_variance", bind_variance<variance>, {&kEpsilon, &kEachStep})};
}

}  // namespace tilecheck::reference::ops
