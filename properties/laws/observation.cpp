#include "properties/laws/observation.h"

#include <algorithm>
#include <cmath>

#include "properties/support/fitting.h"
#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::properties {

using namespace reference;

Case plain_case(const Call& call) {
  Case result{.program = {call.step}};
  Step& step = result.program.front();
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    const std::string name(parameter.name);
    if (name == kOverflowName && call.behaviour.overflow != Overflow::ieee) {
      step.arguments[name] =
          std::string(kOverflowNames[static_cast<size_t>(call.behaviour.overflow)]);
    }
    if (!step.is_tensor(name)) continue;
    const auto written = std::ranges::find(call.results, name, &Result::name);
    Array array = parameter.role == Role::output
                      ? Array::zeros(written->encoding, written->placement.shape)
                      : call.input(name);
    if (parameter.is_single(call.cell())) {
      array.shape = {};
      array.bytes.resize(array.width());
    }
    step.arguments[name] = View{result.tensors.size()};
    result.tensors.push_back({name, std::move(array)});
  }
  return result;
}

std::optional<Observation> observe(Backend& backend, const Call& call, const Limits& limits) {
  if (!call.stretched.empty()) return std::nullopt;
  Case plain = plain_case(call);
  fit(plain, {.scalars = limits.scalars});
  Outcome outcome = backend.run(plain);
  const bool finished =
      outcome.status == Outcome::Status::ran || outcome.status == Outcome::Status::strayed;
  if (!finished || outcome.tensors.size() != plain.tensors.size()) return std::nullopt;
  const size_t written = plain.program.front().view(call.result().name).tensor;
  return Observation{call, std::move(outcome.tensors[written])};
}

ErrorPoint error_at(const Observation& observation, int64_t index) {
  const Call& call = observation.call;
  const Expected right = Evaluator(call).expected(index);
  const Real expected = decode(right.code, call.out());
  const Real actual = observation.actual.value(index);
  const std::string_view first = definition_of(call.step.op).parameters.front().name;
  const bool has_x = is_element_wise(call.step.op) && call.inputs.contains(first);
  ErrorPoint point{std::abs(to_double(has_x ? call.input(first).value(index) : expected)), NAN,
                   index, observation.actual.size()};
  if (!expected.is_finite() || !actual.is_finite()) return point;

  Real exact = expected;
  int quantum = 0;
  if (is_float(call.out().type)) {
    const Format& format = call.out().format();
    const int binade =
        expected.is_zero() ? format.min_exponent() : expected.binade() - call.out().scale;
    quantum = quantum_of(format, binade) + call.out().scale;
    const std::optional<Real>& result = right.exact;
    if (result && to_float(*result, call.out()).loss == Stored::Loss::none) exact = *result;
  }
  point.ulps = to_double((actual - exact) * Real::power_of_two(-quantum));
  return point;
}

}  // namespace tilecheck::properties
