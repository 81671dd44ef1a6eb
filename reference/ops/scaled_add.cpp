#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

constexpr auto kForms = std::to_array<std::string_view>({"add", "subtract", "x_minus_ax_plus_by"});

void validate_scaled_add(const Operands& operands) {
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

bool selection_applies(const Call& call) {
  const Type x = call.input("x").type();
  const Type y = call.input("y").type();
  if (call.step.is_tensor("a") || call.step.is_tensor("b")) return x == Type::f16 && y == Type::f16;
  return x == Type::f16 || (!call.step.has("a") && x == Type::f32 && y == Type::f16);
}

struct Scales {
  Real a;
  Real b;
};

Scales float_scales(const Call& call, Arithmetic& m) {
  const Real a = nearest(call.scalar("a"), Type::f32);
  const Real b = nearest(call.scalar("b"), Type::f32);
  const bool selected = selection_applies(call) && is_accurate(b, call.step) &&
                        (!call.step.has("a") || is_accurate(a, call.step));
  const auto narrowed = [&](const Real& scale, Precision precision, std::string_view name) {
    m.note(name, scale);
    if (precision == Precision::specified && selected) precision = Precision::f16;
    return m.round(m.operand(scale, {Type::f32}), precision, name);
  };
  return {call.step.has("a") ? narrowed(a, m.model().a, "scale a") : a,
          narrowed(b, m.model().b, "scale b")};
}

Real product(const Real& scale, const Real& value, Precision precision, std::string_view label,
             Arithmetic& m) {
  // -0 is the one term that changes no sum.
  if (m.model().zero_scale == Model::ZeroScale::skips && scale.is_zero()) return Real::zero(true);
  return m.round(scale * value, precision, label);
}

[[gnu::noinline]] Real x_minus_ax_plus_by(const Real& x, const Real& a, const Real& by,
                                          Arithmetic& m) {
  const Model& model = m.model();
  const auto partial = [&](const Real& sum) {
    const Precision usual = m.type_of(model.via) ? model.via : Precision::output;
    return m.round(sum, model.steps == Precision::specified ? usual : model.steps, "first sum");
  };
  const auto times_x = [&](const Real& scale) { return product(scale, x, model.ax, "a*x", m); };
  switch (model.grouping) {
    case Model::Grouping::x_minus_ax_first:
      return partial(x + times_x(-a)) + by;
    case Model::Grouping::products_first:
      return partial(times_x(-a) + by) + x;
    case Model::Grouping::one_minus_a_first:
      return times_x(partial(Real::of(1) - a)) + by;
    case Model::Grouping::none:
      break;
  }
  return x + times_x(-a) + by;
}

Element bind_scaled_add(const Call& call, Arithmetic& m) {
  const Array& xs = call.input("x");
  const Array& ys = call.input("y");
  const bool integer = is_integer(xs.type());
  Scales scales = integer ? Scales{call.scalar("a"), call.scalar("b")} : float_scales(call, m);
  if (call.step.choice("form") == "subtract") scales.b = -scales.b;
  const bool third_form = call.step.choice("form") == "x_minus_ax_plus_by";

  if (integer) {
    if (third_form) scales.a = Real::of(1) - scales.a;
    return [&xs, &ys, scales](int64_t i) {
      return wrap(scales.a * xs.value(i) + scales.b * ys.value(i), xs.type());
    };
  }

  Precision y_precision = m.model().y;
  const int y_bits = ys.encoding.format().bits;
  if (y_precision == Precision::specified && y_bits >= 32 && ys.type() != Type::f32) {
    y_precision = Precision::f32;
  }
  const Encoding y_as_used{y_precision == Precision::exact ? Type::f64 : Type::f32};
  return [&xs, &ys, &m, scales, third_form, y_precision, y_as_used,
          has_a = call.step.has("a")](int64_t i) {
    const Real x = m.read(xs, i);
    const Real y = m.operand(m.round(m.read(ys, i), y_precision, "y"), y_as_used);
    const Real by = product(m.operand(scales.b, {Type::f32}), y, m.model().by, "b*y", m);
    if (!has_a) return m.store(x + by, i);
    const Real a = m.operand(scales.a, {Type::f32});
    if (third_form) return m.store(x_minus_ax_plus_by(Real(x), Real(a), Real(by), m), i);
    return m.store(product(a, x, m.model().ax, "a*x", m) + by, i);
  };
}

}  // namespace

OpDefinition scaled_add() {
  return {.name = "scaled_add",
          .parameters = {{"x", Role::updated},
                         {"y", Role::element},
                         {"b", Role::scalar},
                         {"a", Role::scalar, true, Constant::of(1)},
                         {"form", Role::choice, true, std::string("add"), kForms},
                         tolerance_parameter(),
                         overflow_parameter()},
          .typed = {"x", "y"},
          .policies = with_rounding_policies(
              {"a", "b", "y", "ax", "by", "steps", "grouping", "zero_scale"}),
          .validate = validate_scaled_add,
          .bind = bind_scaled_add,
          .can_trap = true,
          .can_be_stochastic = true};
}

}  // namespace tilecheck::reference::ops
