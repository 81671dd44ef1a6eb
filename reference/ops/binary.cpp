// add, subtract, multiply and divide.
#include <functional>

#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_numbers(const Operands& operands) {
  operands.require(is_number(operands.type("out")), "elementwise.type", "out",
                   "f32, f16, bf16 or an integer");
  operands.require_same_type("elementwise.type", {"x", "y"}, "out");
  operands.require_broadcast({"x", "y"});
}

void validate_divide(const Operands& operands) {
  operands.require(is_arithmetic(operands.type("out")), "elementwise.type", "out",
                   "f32, f16 or bf16");
  validate_numbers(operands);
}

void validate_multiply(const Operands& operands) {
  const auto is_mixed = [&](std::string_view half, std::string_view scalar) {
    return operands.type("out") == Type::f16 && operands.type(half) == Type::f16 &&
           operands.type(scalar) == Type::f32 && operands.size(scalar) == 1;
  };
  if (is_mixed("x", "y")) {
    operands.require_broadcast({"x"});
  } else if (is_mixed("y", "x")) {
    operands.require_broadcast({"y"});
  } else {
    validate_numbers(operands);
  }
  operands.require_valid_tolerance();
}

template <typename Operation>
Element bind_binary(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const Array& y = call.input("y");
  if (is_integer(x.type())) {
    return [&](int64_t i) { return wrap(Operation()(x.value(i), y.value(i)), x.type()); };
  }
  return [&](int64_t i) { return m.store(Operation()(m.read(x, i), m.read(y, i)), i); };
}

Element bind_multiply(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const Array& y = call.input("y");
  if (x.type() == y.type() || x.size() == 0) return bind_binary<std::multiplies<>>(call, m);

  const Array& half = x.type() == Type::f16 ? x : y;
  const Real given = m.read(x.type() == Type::f16 ? y : x, 0);
  const bool selected = m.model().b == Precision::specified && is_accurate(given, call.step);
  const Real s = m.round(given, selected ? Precision::f16 : m.model().b, "scalar");
  return
      [&half, &m, s](int64_t i) { return m.store(m.read(half, i) * m.operand(s, {Type::f32}), i); };
}

OpDefinition binary(std::string_view name, void (*validate)(const Operands&),
                    Element (*bind_elements)(const Call&, Arithmetic&)) {
  return {.name = name,
          .parameters = {{"x", Role::element},
                         {"y", Role::element},
                         {"out", Role::output},
                         overflow_parameter()},
          .typed = {"x", "y"},
          .policies = with_rounding_policies({}),
          .validate = validate,
          .bind = bind_elements,
          .can_trap = true};
}

}  // namespace

OpDefinition add() { return binary("add", validate_numbers, bind_binary<std::plus<>>); }
OpDefinition subtract() { return binary("subtract", validate_numbers, bind_binary<std::minus<>>); }
OpDefinition divide() { return binary("divide", validate_divide, bind_binary<std::divides<>>); }

OpDefinition multiply() {
  OpDefinition definition = binary("multiply", validate_multiply, bind_multiply);
  definition.parameters.push_back(tolerance_parameter());
  definition.policies = with_rounding_policies({"b"});
  return definition;
}

}  // namespace tilecheck::reference::ops
