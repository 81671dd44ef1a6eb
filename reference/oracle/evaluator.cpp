#include "reference/oracle/evaluator.h"

namespace tilecheck::reference {
namespace {

/// The one input that differs from element to element, if there is just one.
const Array* only_varying_input(const Call& call) {
  const Array* found = nullptr;
  for (const auto& [name, array] : call.inputs) {
    const Role role = definition_of(call.step.op).parameter(name).role;
    if (role == Role::scalar) continue;
    if (role != Role::element || found != nullptr) return nullptr;
    found = &array;
  }
  return found;
}

}  // namespace

Array Evaluator::all() {
  Array out = Array::zeros(call_.out(), call_.written().shape);
  const int64_t size = out.size();
  const Array* key =
      size > 512 && !call_.behaviour.stochastic ? only_varying_input(call_) : nullptr;
  if (key == nullptr || key->width() > 2) {
    for (int64_t i = 0; i < size; ++i) out.set(i, at(i));
    return out;
  }
  // The result is a function of one short code, so each is worked out once.
  std::vector<uint32_t> first_seen(size_t{1} << (8 * key->width()));
  for (int64_t i = 0; i < size; ++i) {
    uint32_t& after = first_seen[key->get(i)];
    out.set(i, after != 0 ? out.get(after - 1) : at(i));
    if (after == 0) after = i + 1;
  }
  return out;
}

bool Evaluator::leaves_open(int64_t index) {
  const Latitude latitude = expected(index).allowed;
  return latitude.anything || (latitude.interval && !(Real() < latitude.interval->first) &&
                               !(latitude.interval->second < Real()));
}

bool Evaluator::accepts(int64_t index, Bits actual, int64_t ulps) {
  if (ulps > 0) arithmetic_.be_lenient();
  const Expected right = is_loose_ || ulps > 0 ? expected(index) : Expected{at(index)};
  if (right.code == actual) return true;
  const Type type = call_.out().type;
  if (actual > format_of(type).mask()) return false;
  const Latitude& latitude = right.allowed;
  if (latitude.anything) return true;
  if (!is_float(type) || definition_of(call_.step.op).moves_bits) return false;

  const Real wanted = decode(right.code, call_.out());
  const Real got = decode(actual, call_.out());
  if (wanted.is_nan() && got.is_nan()) return true;
  if (got.is_nan() ? latitude.nan : latitude.either_zero && got.is_zero()) return true;
  if (latitude.interval) {
    // An end that overflows may be stored as NaN, which leaves that side open.
    const auto stored = [&](const Real& end) {
      return decode(to_float(end, call_.out(), call_.behaviour.overflow).bits, call_.out());
    };
    const Real low = stored(latitude.interval->first);
    const Real high = stored(latitude.interval->second);
    if (got.is_nan() ? low.is_nan() || high.is_nan() : !(got < low) && !(high < got)) return true;
  }
  if (ulps == 0 || latitude.is_settled || !wanted.is_finite() || !got.is_finite()) return false;
  return !(Real::of(ulps) <
           abs(Real::of(ordinal(right.code, type)) - Real::of(ordinal(actual, type))));
}

}  // namespace tilecheck::reference
