#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

Real tolerance_of(const Step& step) { return nearest(step.constant("tolerance"), Type::f64); }

// Zero, NaN and the infinities all make the comparison false.
bool within(const Real& s, const Real& tolerance) {
  return abs(nearest(s, Type::f16) - s) < abs(s) * tolerance;
}

void validate_check_accuracy(const Operands& operands) {
  operands.require(operands.type("x") == Type::f32, "check_accuracy.type", "x", "f32");
  operands.require(operands.type("out") == Type::boolean, "check_accuracy.type", "out", "bool");
  operands.require_same_shape("check_accuracy.shape", "out", "x");
  operands.require_valid_tolerance();
}

Element bind_check_accuracy(const Call& call, Arithmetic& m) {
  return [&x = call.input("x"), &m, tolerance = tolerance_of(call.step)](int64_t i) -> Bits {
    const Real s = m.read(x, i);
    m.note("h(x)", nearest(s, Type::f16));
    return within(s, tolerance) ? 1 : 0;
  };
}

}  // namespace

bool is_accurate(const Real& s, const Step& step) { return within(s, tolerance_of(step)); }

bool scalar_matters(Departure departure, const Cell& cell) {
  const Parameter* tolerance = definition_of(cell.op).find(kToleranceName);
  return is_among(departure, {Precision::f16, Precision::bf16}) ||
         (departure.precision() == Precision::exact && tolerance != nullptr &&
          tolerance->matters_in(cell));
}

std::string scalar_phrase(const Wording& wording) {
  return site_phrase(wording, wording.departure.policy->subject, "not narrowed");
}

Definitions define_check_accuracy() {
  return {{.name = "check_accuracy",
           .parameters = {{"x", Role::element}, {"out", Role::output}, tolerance_parameter()},
           .typed = {"x", "out"},
           .combinations = {{Type::f32, Type::boolean}},
           .policies = {&kFlushInputs},
           .bind = bind_check_accuracy,
           .validate = validate_check_accuracy,
           .rules = {"check_accuracy.type", "check_accuracy.shape", "tolerance.range"}}};
}

}  // namespace tilecheck::reference::ops
