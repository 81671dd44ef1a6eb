#include "properties/laws/observation.h"

#include <algorithm>
#include <cmath>

#include "properties/support/fitting.h"
#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::properties {

bool is_element_wise(Op op) {
  return computes_elements(op) &&
         std::ranges::count(definition_of(op).parameters, Role::whole, &Parameter::role) == 0;
}

Call elements_of(const Call& call, const std::vector<int64_t>& indices) {
  const Shape shape{std::ssize(indices)};
  Call part{call.step, {}, call.out, {shape, {1}}, call.behaviour, call.execution};
  for (const auto& [name, array] : call.inputs) {
    if (definition_of(call.step.op).parameter(name).role == Role::scalar) {
      part.inputs[name] = array;
      continue;
    }
    Array& chosen = part.inputs[name] = Array::zeros(array.encoding, shape);
    for (int64_t k = 0; k < shape[0]; ++k) chosen.set(k, array.get(indices[k]));
  }
  return part;
}

Observation part_of(const Observation& whole, const std::vector<int64_t>& indices) {
  std::vector<Bits> codes;
  for (const int64_t i : indices) codes.push_back(whole.actual.get(i));
  return {elements_of(whole.call, indices), Array::vector_of(whole.actual.encoding, codes)};
}

Call reshaped(Call call, const Shape& shape) {
  for (auto& [name, array] : call.inputs) {
    if (definition_of(call.step.op).parameter(name).role != Role::scalar) array.shape = shape;
  }
  call.written = {shape, row_major_strides(shape)};
  return call;
}

Case plain_case(const Call& call) {
  Case result{.program = {call.step}};
  Step& step = result.program.front();
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    const std::string name(parameter.name);
    if (name == "overflow" && call.behaviour.overflow != Overflow::ieee) {
      step.arguments[name] =
          std::string(kOverflowNames[static_cast<size_t>(call.behaviour.overflow)]);
    }
    if (!step.is_tensor(name)) continue;
    Array array = parameter.role == Role::output ? Array::zeros(call.out, call.written.shape)
                                                 : call.input(name);
    if (step.op == Op::multiply &&
        array.type() != call.out.type) {  // The scalar of a mixed product.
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
  const size_t written = plain.program.front().view(definition_of(call.step.op).written()).tensor;
  return Observation{call, std::move(outcome.tensors[written])};
}

std::optional<Real> exact_result(const Call& call, int64_t index) {
  Trace trace;
  Evaluator(call, {}, &trace).at(index);
  const auto found = std::ranges::find(trace, "result", &TraceEntry::label);
  return found == trace.end() ? std::nullopt : std::optional(found->value);
}

ErrorPoint error_at(const Observation& observation, int64_t index) {
  const Call& call = observation.call;
  const Real expected = decode(Evaluator(call).at(index), call.out);
  const Real actual = observation.actual.value(index);
  const bool has_x = is_element_wise(call.step.op) && call.step.has("x");
  ErrorPoint point{std::abs(to_double(has_x ? call.input("x").value(index) : expected)), NAN, index,
                   observation.actual.size()};
  if (!expected.is_finite() || !actual.is_finite()) return point;

  Real exact = expected;
  int quantum = 0;
  if (is_float(call.out.type)) {
    const Format& format = call.out.format();
    const int binade =
        expected.is_zero() ? format.min_exponent() : expected.binade() - call.out.scale;
    quantum = quantum_of(format, binade) + call.out.scale;
    const std::optional<Real> result = exact_result(call, index);
    if (result && to_float(*result, call.out).loss == Stored::Loss::none) exact = *result;
  }
  point.ulps = to_double((actual - exact) * Real::power_of_two(-quantum));
  return point;
}

}  // namespace tilecheck::properties
