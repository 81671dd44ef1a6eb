// add, subtract, multiply and divide.
#include <functional>

#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

constexpr Policy kMultiplier{.name = "b",
                             .subject = "the scalar",
                             .label = "scalar",
                             .matters = scalar_matters,
                             .phrase = scalar_phrase};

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
  const auto has_scalar = [&](std::string_view half, std::string_view scalar) {
    return operands.type("out") == Type::f16 && operands.type(half) == Type::f16 &&
           operands.type(scalar) == Type::f32 && operands.size(scalar) == 1;
  };
  if (has_scalar("x", "y")) {
    operands.require_broadcast({"x"});
  } else if (has_scalar("y", "x")) {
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
  return [&](int64_t i) { return Operation()(m.read(x, i), m.read(y, i)); };
}

Element bind_multiply(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const Array& y = call.input("y");
  if (x.type() == y.type() || x.size() == 0) return bind_binary<std::multiplies<>>(call, m);

  const Array& half = x.type() == Type::f16 ? x : y;
  const Real given = (x.type() == Type::f16 ? y : x).value(0);
  const Real s = m.scalar(kMultiplier, given, half_if(is_accurate(given, call.step)));
  return [&half, &m, s](int64_t i) { return m.read(half, i) * s; };
}

OpDefinition binary(std::string_view name, std::string_view testfloat,
                    Element (*bind_elements)(const Call&, Arithmetic&)) {
  return {.name = name,
          .parameters = {{"x", Role::element},
                         {"y", Role::element},
                         {"out", Role::output},
                         overflow_parameter()},
          .typed = {"x", "y"},
          .combinations = repeated(types_where(is_number), 2),
          .policies = with_storing(),
          .bind = bind_elements,
          .validate = validate_numbers,
          .rules = {"elementwise.type", "elementwise.shape"},
          .operand = "y",
          .testfloat = {testfloat, {"x", "y"}},
          .can_trap = true,
          .is_monotone = true};
}

OpDefinition divide() {
  OpDefinition op = binary("divide", "div", bind_binary<std::divides<>>);
  op.combinations = repeated(types_where(is_arithmetic), 2);
  op.validate = validate_divide;
  return op;
}

bool is_mixed(const Cell& cell) { return cell.types[0] != cell.types[1]; }

OpDefinition multiply() {
  OpDefinition op = binary("multiply", "mul", bind_multiply);
  op.combinations = joined(op.combinations, {{Type::f16, Type::f32}, {Type::f32, Type::f16}});
  op.parameters[0].single_in = [](const Cell& c) { return is_mixed(c) && c.types[0] == Type::f32; };
  op.parameters[1].single_in = [](const Cell& c) { return is_mixed(c) && c.types[1] == Type::f32; };
  op.parameters[2].type = [](const Cell& c) { return is_mixed(c) ? Type::f16 : c.types[0]; };
  op.parameters.push_back(tolerance_parameter(is_mixed));
  op.policies = with_storing({&kMultiplier});
  op.validate = validate_multiply;
  return op;
}

}  // namespace

Definitions define_binary() {
  return {binary("add", "add", bind_binary<std::plus<>>),
          binary("subtract", "sub", bind_binary<std::minus<>>), multiply(), divide()};
}

}  // namespace tilecheck::reference::ops
