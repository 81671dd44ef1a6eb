#include "reference/evaluator.h"

namespace tilecheck::reference {

Array Evaluator::all() {
  Array out = Array::zeros(call_.out, call_.written.shape);
  for (int64_t i = 0, size = out.size(); i < size; ++i) out.set(i, at(i));
  return out;
}

bool Evaluator::accepts(int64_t index, Bits actual, int64_t ulps) {
  const Bits expected = at(index);
  if (expected == actual) return true;
  const Type type = call_.out.type;
  if (actual > format_of(type).mask()) return false;
  const Latitude& latitude = arithmetic_.latitude();
  if (latitude.anything) return true;
  if (!is_float(type) || definition_of(call_.step.op).moves_bits) return false;

  const Real wanted = decode(expected, call_.out);
  const Real got = decode(actual, call_.out);
  if (wanted.is_nan() || got.is_nan()) return wanted.is_nan() && got.is_nan();
  if (latitude.either_zero && got.is_zero()) return true;
  if (latitude.interval) {
    const auto stored = [&](const Real& end) {
      return decode(to_float(end, call_.out, call_.behaviour.overflow).bits, call_.out);
    };
    if (!(got < stored(latitude.interval->first)) && !(stored(latitude.interval->second) < got)) {
      return true;
    }
  }
  if (ulps == 0 || !wanted.is_finite() || !got.is_finite()) return false;
  return !(Real::of(ulps) <
           abs(Real::of(ordinal(expected, type)) - Real::of(ordinal(actual, type))));
}

}  // namespace tilecheck::reference
