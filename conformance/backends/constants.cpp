#include "conformance/backends/constants.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

/// Rounding this to a narrower float gives what rounding the value itself would.
Real to_odd_f64(const Real& value) {
  const Bits code = to_float(value, {Type::f64}, Overflow::ieee, Rounding::toward_zero).bits;
  const bool inexact = abs(decode(code, {Type::f64})) < abs(value);
  return decode(code | (inexact ? 1 : 0), {Type::f64});
}

}  // namespace

PortableConstant portable_constant(const Step& step, const Parameter& parameter, Type first) {
  const Real& written = step.constant(parameter.name);
  if (parameter.name == "tolerance") return {nearest(written, Type::f64)};
  if (!is_float(first)) return {written, true};
  if (parameter.role == Role::scalar) return {nearest(written, Type::f32)};
  return {first == Type::f64 ? nearest(written, Type::f64) : to_odd_f64(written)};
}

}  // namespace tilecheck::conformance
