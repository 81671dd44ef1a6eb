#include <algorithm>

#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

void validate_clamp(const Operands& operands) {
  operands.require(is_number(operands.type("out")), "elementwise.type", "out",
                   "f32, f16, bf16 or an integer");
  operands.require_same_type("elementwise.type", {"x", "lo", "hi"}, "out");
  operands.require_broadcast({"x", "lo", "hi"});
}

Real clamped(Real r, const Real& lo, const Real& hi, const Model& model) {
  if (model.nan_bound == Model::NanBound::propagates && (lo.is_nan() || hi.is_nan())) {
    return Real::nan();
  }
  if (r.is_nan() && model.clamp_nan == Model::ClampNan::lo) r = lo.is_nan() ? hi : lo;
  if (r.is_nan() && model.clamp_nan == Model::ClampNan::hi) r = hi.is_nan() ? lo : hi;
  if (r < lo) r = lo;
  if (hi < r) r = hi;
  return model.crossed_bounds == Model::Crossed::lo && r < lo ? lo : r;
}

bool has_both_zeros(std::initializer_list<Real> values) {
  const auto has_zero = [&](bool negative) {
    return std::ranges::any_of(
        values, [&](const Real& v) { return v.is_zero() && v.negative == negative; });
  };
  return has_zero(false) && has_zero(true);
}

Element bind_clamp(const Call& call, Arithmetic& m) {
  return [&m, &x = call.input("x"), &lo = call.input("lo"), &hi = call.input("hi")](int64_t i) {
    const Real r = clamped(m.read(x, i), m.read(lo, i), m.read(hi, i), m.model());
    if (is_integer(x.type())) return wrap(r, x.type());
    m.note("result", r);
    m.latitude().either_zero =
        r.is_zero() && (m.model().zero_sign == Model::ZeroSign::any ||
                        (m.model().zero_tie == Model::ZeroTie::either &&
                         has_both_zeros({m.read(x, i), m.read(lo, i), m.read(hi, i)})));
    const bool drops_sign = r.is_zero() && m.model().zero_sign == Model::ZeroSign::positive;
    return drops_sign ? 0 : to_float(r, x.encoding).bits;
  };
}

}  // namespace

OpDefinition clamp() {
  return {.name = "clamp",
          .parameters = {{"x", Role::element},
                         {"lo", Role::element},
                         {"hi", Role::element},
                         {"out", Role::output}},
          .typed = {"out"},
          .policies = {"clamp_nan", "nan_bound", "zero_tie", "crossed_bounds", "flush_inputs",
                       "zero_sign"},
          .validate = validate_clamp,
          .bind = bind_clamp};
}

}  // namespace tilecheck::reference::ops
