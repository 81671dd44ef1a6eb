#include "properties/laws/compare.h"

#include <numeric>

#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

Shown shown(std::string_view name, const Array& array, int64_t i) {
  const bool is_code = array.get(i) <= array.encoding.format().mask();
  return {std::string(name), bits_text(array.get(i), array.type()),
          is_code ? number_text(array.value(i)) : "not a code of this type"};
}

}  // namespace

std::vector<int64_t> differences(const Array& expected, const Array& actual,
                                 const Array* computed) {
  std::vector<int64_t> wrong;
  if (expected.bytes == actual.bytes) return wrong;
  const Format& format = expected.encoding.format();
  for (int64_t i = 0, size = expected.size(); i < size; ++i) {
    if (expected.get(i) == actual.get(i)) continue;
    const bool open = computed == nullptr || computed->get(i) != 0;
    if (!open || !format.is_nan(expected.get(i)) || !format.is_nan(actual.get(i)))
      wrong.push_back(i);
  }
  return wrong;
}

std::vector<int64_t> rejected(const Observation& observation, const Terms& terms,
                              std::vector<int64_t> suspects) {
  const auto accept = [&](const std::vector<Model>& models, int64_t ulps) {
    for (const Model& model : models) {
      if (suspects.empty()) break;
      Evaluator evaluator(observation.call, model);
      std::erase_if(suspects, [&](int64_t i) {
        return evaluator.accepts(i, observation.actual.get(i), ulps);
      });
    }
  };
  accept(terms.excused, 0);
  accept(terms.models, terms.ulps);
  return suspects;
}

std::vector<int64_t> rejected(const Observation& observation, const Terms& terms) {
  std::vector<int64_t> all(observation.actual.size());
  std::iota(all.begin(), all.end(), 0);
  return rejected(observation, terms, std::move(all));
}

Mismatch mismatch_in(std::string name, const Array& expected, const Array& actual,
                     const std::vector<int64_t>& wrong) {
  return {.tensor = std::move(name),
          .index = wrong.front(),
          .shape = actual.shape,
          .wrong = std::ssize(wrong),
          .expected = shown("expected", expected, wrong.front()),
          .actual = shown("actual", actual, wrong.front())};
}

std::vector<Shown> inputs_at(const Call& call, int64_t index) {
  std::vector<Shown> inputs;
  for (const Parameter& parameter : definition_of(call.step.op).parameters) {
    const std::string name(parameter.name);
    if (!call.step.has(name) || parameter.role == Role::output) continue;
    const Argument& argument = call.step.arguments.at(name);
    if (const auto* constant = std::get_if<Constant>(&argument)) {
      const bool is_hex = constant->text.find('x') != std::string::npos;
      inputs.push_back({name, "", is_hex ? number_text(constant->value) : constant->text});
    } else if (const auto* choice = std::get_if<std::string>(&argument)) {
      inputs.push_back({name, "", *choice});
    } else if (const auto* flag = std::get_if<bool>(&argument)) {
      inputs.push_back({name, "", *flag ? "true" : "false"});
    } else if (parameter.role != Role::whole && parameter.role != Role::scalar &&
               call.input(name).shape == call.written().shape) {
      inputs.push_back(shown(name, call.input(name), index));
    } else if (const Array& input = call.input(name); input.size() == 1 || input.is_uniform()) {
      inputs.push_back(shown(name, input, 0));
      if (input.size() > 1) inputs.back().value += ", " + std::to_string(input.size()) + " times";
    } else {
      inputs.push_back({name, "", std::to_string(input.size()) + " elements"});
    }
  }
  return inputs;
}

Mismatch mismatch_in(const Observation& observation, const Array& expected,
                     const std::vector<int64_t>& wrong) {
  const Call& call = observation.call;
  Mismatch mismatch =
      mismatch_in(std::string(call.result().name), expected, observation.actual, wrong);
  mismatch.inputs = inputs_at(call, wrong.front());
  if (const auto exact = Evaluator(call).expected(wrong.front()).exact)
    mismatch.exact = number_text(*exact);
  return mismatch;
}

}  // namespace tilecheck::properties
