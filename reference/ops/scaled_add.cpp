// scaled_add, in the order of its section of docs/semantics.md. The constants that start with k
// name the places where a kernel may round, and change nothing here.
#include "reference/ops/scaled_add_policies.h"

namespace tilecheck::reference::ops {
namespace scaled_add {
namespace {

constexpr auto kForms = std::to_array<std::string_view>({"add", "subtract", "x_minus_ax_plus_by"});

struct Scales {
  Real a;
  Real b;
};

/// The table of tolerance selection.
bool selection_applies(const Call& call) {
  const Type x = call.type_of("x");
  const Type y = call.type_of("y");
  if (call.step.is_tensor("a") || call.step.is_tensor("b")) return x == Type::f16 && y == Type::f16;
  if (call.step.has("a")) return x == Type::f16;
  return x == Type::f16 || (x == Type::f32 && y == Type::f16);
}

/// The scales are cast to f32. Where selection applies and all are accurate, each becomes an f16.
Scales float_scales(const Call& call, Arithmetic& m) {
  const auto in_f32 = [&](const char* name) { return nearest(call.scalar(name), Type::f32); };
  const bool has_a = call.step.has("a");
  const bool selected = selection_applies(call) && is_accurate(in_f32("b"), call.step) &&
                        (!has_a || is_accurate(in_f32("a"), call.step));
  const auto scale = [&](const char* name, const Policy& site) {
    m.note(site.label, in_f32(name));
    return m.scalar(site, in_f32(name), half_if(selected));
  };
  return {has_a ? scale("a", kA) : Real::of(1), scale("b", kB)};
}

/// Float x: y is cast to f32, and the terms of the form are added exactly.
Element float_sum(const Call& call, const Scales& s, Arithmetic& m) {
  const Array& xs = call.input("x");
  const Array& ys = call.input("y");
  const auto to_f32 = exceeds_f32(ys.type()) ? std::optional(Type::f32) : std::nullopt;
  const bool has_a = call.step.has("a");
  const bool three_terms = call.step.choice("form") == "x_minus_ax_plus_by";
  const bool regroups = m.model().value_of(kGrouping) != 0;
  return [=, &xs, &ys, &m](int64_t i) {
    const Real x = m.read(xs, i);
    const Real y = m.converted(kY, m.read(ys, i), to_f32);
    const Real by = term(kBy, s.b, y, m);
    if (!has_a) return x + by;
    if (!three_terms) return term(kAx, s.a, x, m) + by;
    return regroups ? regrouped(Real(x), s.a, Real(by), m) : x + term(kAx, -s.a, x, m) + by;
  };
}

/// Integer x: the same sum, modulo 2^bits.
Element integer_sum(const Call& call, Scales s) {
  if (call.step.choice("form") == "x_minus_ax_plus_by") s.a = Real::of(1) - s.a;
  return [&xs = call.input("x"), &ys = call.input("y"), s](int64_t i) {
    return wrap(s.a * xs.value(i) + s.b * ys.value(i), xs.type());
  };
}

Element bind(const Call& call, Arithmetic& m) {
  const bool integer = is_integer(call.type_of("x"));
  Scales s = integer ? Scales{call.scalar("a"), call.scalar("b")} : float_scales(call, m);
  if (call.step.choice("form") == "subtract") s.b = -s.b;
  return integer ? integer_sum(call, std::move(s)) : float_sum(call, s, m);
}

void validate(const Operands& operands) {
  const Step& step = operands.step();
  operands.require(is_number(operands.type("x")), "scaled_add.type", "x",
                   "f32, f16, bf16 or an integer");
  operands.require_same_shape("scaled_add.shape", "y", "x");
  operands.require(step.has("a") || step.choice("form") != "x_minus_ax_plus_by",
                   "scaled_add.needs_a", "a", "a scale, in this form");
  for (const char* scale : {"b", "a"}) {
    operands.require(!step.is_tensor(scale) || operands.size(scale) == 1, "scaled_add.scale_size",
                     scale, "one element");
  }
  if (is_integer(operands.type("x"))) {
    for (const char* name : {"y", "b", "a"}) {
      operands.require(!step.is_tensor(name) || !is_float(operands.type(name)),
                       "scaled_add.integer_operand", name,
                       "an integer or bool, as x is an integer");
    }
    for (const char* scale : {"b", "a"}) {
      operands.require(step.is_tensor(scale) || exact_integer(step.constant(scale), Type::i64) ||
                           exact_integer(step.constant(scale), Type::u64),
                       "scaled_add.integer_constant", scale, "a whole number that fits i64 or u64");
    }
  }
  operands.require_valid_tolerance();
}

bool may_select(const Cell& cell) {
  return cell.types[0] == Type::f16 || cell.types == Types{Type::f32, Type::f16};
}

bool a_is_one(const Step& step) {
  return !step.is_tensor("a") && (step.constant("a") - Real::of(1)).is_zero();
}

OpDefinition definition() {
  return {
      .name = "scaled_add",
      .parameters = {{"x", Role::updated},
                     {"y", Role::element},
                     {"b", Role::scalar},
                     {"a", Role::scalar, true, Constant::of(1)},
                     {"form", Role::choice, true, std::string("add"), kForms},
                     tolerance_parameter(may_select),
                     overflow_parameter()},
      .typed = {"x", "y"},
      .combinations =
          joined(pairs(types_where(is_arithmetic), types_where()),
                 pairs(types_where(is_integer), types_where([](Type t) { return !is_float(t); }))),
      .policies = with_storing({&kA, &kB, &kY, &kAx, &kBy, &kFirstSum, &kGrouping, &kZeroScale}),
      .bind = bind,
      .validate = validate,
      .rules = {"scaled_add.type", "scaled_add.shape", "scaled_add.needs_a",
                "scaled_add.scale_size", "scaled_add.integer_operand",
                "scaled_add.integer_constant", "tolerance.range"},
      .operand = "y",
      .conditions = {{"a_is_one", a_is_one}},
      .testfloat = {"mulAdd", {"b", "y", "x"}},
      .can_trap = true,
      .can_be_stochastic = true,
      .is_monotone = true};
}

}  // namespace
}  // namespace scaled_add

Definitions define_scaled_add() { return {scaled_add::definition()}; }

}  // namespace tilecheck::reference::ops
